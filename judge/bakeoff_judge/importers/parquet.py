"""Rows from a Parquet file. A few bytes can stand for gigabytes, so each step is sized first."""

from collections.abc import Iterator
from typing import Any

from bakeoff_judge.checks.limits import MAX_CASES
from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.limits import MAX_COLUMNS, MAX_SUITE_BYTES, MAX_UNPACKED_BYTES, Budget
from bakeoff_judge.importers.source import quoted

_MAX_FOOTER_ITEMS = 100_000
_WRITTEN_OUT = {"PLAIN", "RLE", "BIT_PACKED", "DELTA_LENGTH_BYTE_ARRAY"}


def parquet_rows(data: bytes) -> Iterator[object]:
    import pyarrow  # type: ignore[import-untyped]
    from pyarrow import parquet

    try:
        source = pyarrow.BufferReader(data)
        metadata = parquet.ParquetFile(
            source, thrift_container_size_limit=_MAX_FOOTER_ITEMS
        ).metadata
        _require_bounded(metadata)
        # As dictionaries, repeated texts stay small until they have been counted.
        row_bytes = _row_bytes_outside_dictionaries(metadata)
        paths = {metadata.schema.column(n).path for n in range(metadata.num_columns)}
        file = parquet.ParquetFile(
            source, metadata=metadata, read_dictionary=list(paths - row_bytes.keys())
        )
        if (most := sum(row_bytes.values())) > MAX_UNPACKED_BYTES:
            raise InputError("its lists may expand too far; save it in the default encoding")
        budget, rows = Budget(), min(MAX_SUITE_BYTES // (most + 1) + 1, 1_000)
        for batch in file.iter_batches(batch_size=rows, use_threads=False):
            for name, column in zip(batch.schema.names, batch.columns, strict=True):
                budget.spend(characters=_characters(name, column))
            for row in batch.to_pylist():
                # pandas keeps its row numbers in a column.
                yield {n: v for n, v in row.items() if not n.startswith("__index_level_")}
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError, MemoryError):
        raise InputError("it is not a readable Parquet file; save or download it again") from None


def _require_bounded(metadata: Any) -> None:
    if max(metadata.num_rows, metadata.num_row_groups) > MAX_CASES:
        raise InputError(f"there are more than {MAX_CASES:,} cases; split the file")
    if metadata.num_columns > MAX_COLUMNS:
        raise InputError(f"it has more than {MAX_COLUMNS} columns; remove some")
    budget, unpacked = Budget(), 0
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for number in range(metadata.num_columns):
            chunk = group.column(number)
            budget.spend(chunk.num_values)
            width = metadata.schema.column(number).length
            unpacked += max(chunk.total_uncompressed_size, width * chunk.num_values)
            if unpacked > MAX_UNPACKED_BYTES:
                raise InputError(f"it unpacks to more than {MAX_UNPACKED_BYTES:,} bytes; split it")


def _row_bytes_outside_dictionaries(metadata: Any) -> dict[str, int]:
    """The most that one row can hold, in each column that Arrow cannot read as a dictionary."""
    most: dict[str, int] = {}
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for number in range(metadata.num_columns):
            chunk, leaf = group.column(number), metadata.schema.column(number)
            is_delta = any(name.endswith("BYTE_ARRAY") for name in chunk.encodings)
            if is_delta or leaf.logical_type.type == "JSON":
                can_repeat = leaf.max_repetition_level and not _WRITTEN_OUT.issuperset(
                    chunk.encodings
                )
                size = chunk.total_uncompressed_size * (chunk.num_values if can_repeat else 1)
                most[leaf.path] = max(most.get(leaf.path, 0), size)
    return most


def _characters(name: str, column: Any) -> int:
    from pyarrow import compute, types

    if types.is_struct(column.type):
        return sum(_characters(name, child) for child in column.flatten())
    if types.is_nested(column.type):
        return _characters(name, column.values)
    if not types.is_dictionary(column.type):
        return 0
    if types.is_binary(column.type.value_type) and column.null_count < len(column):
        raise InputError(f"{quoted(name)} holds images or other bytes; only text can be sent")
    if not types.is_string(column.type.value_type):
        return 0
    lengths = compute.utf8_length(column.dictionary).take(column.indices)
    return int(compute.sum(lengths).as_py() or 0)
