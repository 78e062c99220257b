"""Rows from an Excel workbook, with each cell as its author saw it."""

import datetime
import io
import math
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from pydantic import JsonValue

from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.limits import MAX_UNPACKED_BYTES, MAX_XML_TAGS, Budget
from bakeoff_judge.importers.source import Row, quoted
from bakeoff_judge.importers.tables import Line, has_header, table_rows

UNSAVED_FORMULA = "#FORMULA!"
GUESSED_DATE = "#DATE!"


def workbook_rows(data: bytes, variables: set[str]) -> Iterator[Row]:
    """Every visible sheet that has a header is read."""
    try:
        _require_bounded(data)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")
            sheets = _sheets(data)
    except InputError:
        raise
    except Exception:  # noqa: BLE001 - openpyxl lets out whatever its zip and XML parsers raise
        raise InputError(
            "it is not a readable Excel workbook; remove any password, and save it as .xlsx or CSV"
        ) from None
    titles = [title for title, lines in sheets.items() if has_header(lines, variables)]
    for title in titles or [title for title, lines in sheets.items() if lines][:1]:
        sheet = f"sheet {quoted(title)}, " if len(sheets) > 1 else ""
        yield from table_rows(sheets[title], variables, sheet)


def _require_bounded(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        # zipfile stops at a part's declared size, but only deflate unpacks in bounded steps.
        if any(p.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for p in parts):
            raise zipfile.BadZipFile
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            raise InputError(f"it unpacks to more than {MAX_UNPACKED_BYTES:,} bytes; split it")
        tags = 0
        for part in parts:
            with archive.open(part) as stream:
                while block := stream.read(1 << 20):
                    tags += block.count(b"<")
        if tags > MAX_XML_TAGS:
            raise InputError(f"it holds more than {MAX_XML_TAGS:,} XML tags; save it as CSV")


def _sheets(data: bytes) -> dict[str, list[Line]]:
    from openpyxl import load_workbook

    # A formula with no saved result looks like an empty cell, unless formulas are read as well.
    results, formulas = (
        load_workbook(io.BytesIO(data), read_only=True, data_only=data_only, keep_links=False)
        for data_only in (True, False)
    )
    budget = Budget()
    return {
        sheet.title: list(_lines(sheet, formulas[sheet.title], budget))
        for sheet in results.worksheets
        if sheet.sheet_state == "visible"
    }


def _lines(results: Any, formulas: Any, budget: Budget) -> Iterator[Line]:
    # The size that a sheet declares may be too small, or a million empty rows.
    results.reset_dimensions()
    formulas.reset_dimensions()
    merged = _merged_downwards(results)
    above: dict[int, tuple[int, JsonValue]] = {}
    for number, (row, written) in enumerate(zip(results.rows, formulas.values, strict=True), 1):
        budget.spend(len(row) or 1)
        if not row:
            continue
        cells = [_cell(cell, formula) for cell, formula in zip(row, written, strict=True)]
        if all(cell is None for cell in cells):
            continue
        above = {column: span for column, span in above.items() if number <= span[0]}
        for column, (_, value) in above.items():
            cells += [None] * (column + 1 - len(cells))
            cells[column] = value
        for column, cell in enumerate(cells):
            if last := merged.get((number, column)):
                above[column] = last, cell
        texts = (cell for cell in cells if isinstance(cell, str))
        budget.spend(len(cells) - len(row), sum(map(len, texts)))
        yield number, cells


def _merged_downwards(sheet: Any) -> dict[tuple[int, int], int]:
    """The last row that each merged cell covers, by its first row and its column from 0."""
    from openpyxl.utils import column_index_from_string

    # openpyxl lists merged cells only when it holds the whole sheet in memory.
    with sheet._get_source() as source:
        ranges = re.findall(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"', source.read())
    return {
        (int(first), column_index_from_string(column.decode()) - 1): int(last)
        for column, first, last in ranges
    }


def _cell(cell: Any, written: object) -> JsonValue:
    from openpyxl.utils.escape import unescape

    value = cell.value
    if value is None:
        return None if written is None or cell.data_type == "str" else UNSAVED_FORMULA
    if isinstance(value, str):
        return unescape(value).replace("\r\n", "\n")
    if isinstance(value, bool):
        return value
    shown = re.sub(r'"[^"]*"|\\.|\[[^\]]*\]', "", cell.number_format).lower()
    if isinstance(value, int | float):
        return _number(value, shown)
    if isinstance(value, datetime.datetime):
        if "y" not in shown or "d" not in shown:
            return GUESSED_DATE
        return value.isoformat(" ", "minutes").removesuffix(" 00:00")
    if isinstance(value, datetime.time):
        return value.isoformat("seconds" if value.second else "minutes")
    return str(value)


def _number(value: float, shown: str) -> JsonValue:
    if not math.isfinite(value):
        return "#NUM!"
    # Excel keeps 15 digits; the rest is binary noise, as in 0.30000000000000004.
    if "%" in shown:
        return f"{value * 100:.15g}%"
    value = float(f"{value:.15g}")
    if not value.is_integer():
        return value
    return str(int(value)).zfill(len(shown)) if re.fullmatch("00+", shown) else int(value)
