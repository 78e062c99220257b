"""The user's files. Only the command line, Python and MCP name one; a server reads no path."""

import os
import secrets
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bakeoff.records.errors import InputError
from bakeoff_judge.categories import narrowed
from bakeoff_judge.importers.bfcl import KEYS_FOLDER
from bakeoff_judge.importers.reading import MAX_SUITE_BYTES, ColumnChoice, read_document, read_suite
from bakeoff_judge.importers.source import at, decode
from bakeoff_judge.suite import MAX_PARTS, Suite


def read_file(path: Path, limit: int) -> bytes:
    """One byte past `limit` at most, which is enough for the reader to refuse it."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def name_of(path: Path) -> str:
    """As text that can be stored: a file's name may be in any encoding."""
    try:
        return os.fsencode(path.name).decode()
    except UnicodeDecodeError:
        return os.fsencode(path.name).decode("latin-1")


def write_file(path: Path, content: bytes) -> None:
    """A file that is there stays as it is until its successor is whole."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # A pipe or a device.
        else:
            _replace(path.resolve(), content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another path.") from None


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f".bakeoff-{secrets.token_hex(4)}")
    file = draft.open("xb")
    try:
        with file:
            if path.exists():
                # A file that may not be written may not be replaced either.
                path.open("ab").close()
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_plan_file(path: Path, columns: ColumnChoice | None) -> dict[str, Any]:
    document = read_document(path.name, read_file(path, MAX_SUITE_BYTES))
    if not isinstance(document, dict):
        raise InputError(f"{path} is not a plan; it needs at least `entrants: [MODEL, ...]`.")
    fields: dict[str, Any] = dict(document)

    def located(suite: object) -> object:
        if not isinstance(suite, str):
            return suite
        beside = str(path.parent / suite)
        return beside if Path(_file_and_categories(beside)[0]).is_file() else suite

    if "suite" in fields:
        listed = fields["suite"] if isinstance(fields["suite"], list) else [fields["suite"]]
        fields["suite"] = one_or_several(list(map(located, listed)), columns)
    return fields


def one_or_several(suites: Sequence[Any], columns: ColumnChoice | None) -> Any:
    """A plan's `suite`, with its files read. `columns` are for the files among them."""
    if not 0 < len(suites) <= MAX_PARTS:
        raise InputError(f"A run takes 1 to {MAX_PARTS} suites, not {len(suites)}; mend the list.")
    has_file = any(isinstance(each, str) and _is_file_name(each) for each in suites)
    found = [
        named_or_read(each, None if has_file and not _is_file_name(each) else columns)
        if isinstance(each, str)
        else each
        for each in suites
    ]
    return found[0] if len(found) == 1 else found


def _is_file_name(name: str) -> bool:
    path = Path(_file_and_categories(name)[0])
    # "support v1.2" may be a saved suite's name.
    return path.is_file() or path.suffix[1:2].isalpha() or len(path.parts) > 1


def named_or_read(name: str, columns: ColumnChoice | str | None) -> str | Suite:
    """A file's suite, or else the name, for the store to resolve."""
    file, categories = _file_and_categories(name)
    path = Path(file)
    if not _is_file_name(name):
        if columns:
            raise InputError(f"A template or a column needs a file, and {name} is no file.")
        return name
    beside = path.parent / KEYS_FOLDER / path.name
    keys = read_file(beside, MAX_SUITE_BYTES) if beside.is_file() else b""
    suite = read_suite(name_of(path), read_file(path, MAX_SUITE_BYTES), columns, keys)
    return narrowed(suite, categories) if categories else suite


def _file_and_categories(name: str) -> tuple[str, str]:
    """`tickets.csv:billing`, unless a file has that whole name."""
    file, _, categories = name.rpartition(":")
    return (file, categories) if Path(file).is_file() and not Path(name).is_file() else (name, "")


def unused_parts(suite: object) -> list[str]:
    """What the user should know was in their files but is not in the suite."""
    if isinstance(suite, list):
        return [note for each in suite for note in unused_parts(each)]
    if not isinstance(suite, Suite):
        return []
    ignored = f"Ignored columns of {suite.name}: {', '.join(suite.ignored_columns)}."
    return [ignored] * bool(suite.ignored_columns) + list(suite.left_out)


def with_system_file(entrant: dict[str, str]) -> dict[str, str]:
    """`system=@FILE`, on the command line only: the server reads no path that a plan names."""
    if not entrant.get("system", "").startswith("@"):
        return entrant
    return entrant | {"system": read_text(Path(entrant["system"][1:]).expanduser()).strip()}


def read_text(path: Path) -> str:
    content = read_file(path, 10**6)
    with at(path.name):
        return decode(content)
