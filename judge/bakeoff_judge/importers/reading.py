"""Suites, answers and documents from a file's name and bytes. Only InputError comes out."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import PureWindowsPath

from pydantic import JsonValue

from bakeoff_judge.checks.limits import MAX_CASES
from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.cases import build_suite
from bakeoff_judge.importers.column_choice import ColumnChoice
from bakeoff_judge.importers.columns import field_of, listed, plain
from bakeoff_judge.importers.contents import unpacked
from bakeoff_judge.importers.documents import (
    numbered_lines,
    parse_json,
    parse_json_lines,
    parse_yaml,
)
from bakeoff_judge.importers.limits import MAX_COLUMNS, MAX_SUITE_BYTES, Budget
from bakeoff_judge.importers.parquet import parquet_rows
from bakeoff_judge.importers.promptfoo_config import config_rows, is_config
from bakeoff_judge.importers.source import Fields, Row, as_text, at, decode, mapping, quoted
from bakeoff_judge.importers.tables import delimited_rows, is_table
from bakeoff_judge.importers.values import plain_value
from bakeoff_judge.importers.wishes import Wishes
from bakeoff_judge.importers.workbook import workbook_rows
from bakeoff_judge.messages import Message
from bakeoff_judge.suite import Suite

__all__ = [
    "MAX_SUITE_BYTES",
    "SUFFIXES",
    "ColumnChoice",
    "answers_from_rows",
    "read_answers",
    "read_columns",
    "read_document",
    "read_suite",
    "suite_from_rows",
]

JSON = (".json", ".jsonl", ".ndjson")
YAML = (".yaml", ".yml")
SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", *JSON, *YAML, ".txt")
CASE_LISTS = (
    "cases",
    "examples",
    "tests",
    "prompts",
    "questions",
    "data",
    "items",
    "answers",
    "rows",
    "logs",
    "requests",
)
ANSWER_NAMES = ("answer", "response", "output", "completion")
NOT_DATA = ("canary", "description", "built_in", "hash", "ignored_columns", "left_out", "parts")
COPIED_FIELDS = ("context", "setup", "tools", "response_format")
SHARED_FIELDS = ("system", "category", "max_tokens", *COPIED_FIELDS)


def read_suite(
    filename: str, data: bytes, columns: ColumnChoice | str | None = None, keys: bytes = b""
) -> Suite:
    """Text in place of `columns` is a template, such as `Translate: {{text}}`.

    `keys` is the file of the same name in BFCL's folder of keys.
    """
    wishes = Wishes.of(columns)
    with _reading(filename, data) as path:
        about: Fields = {}
        rows = _rows(path.suffix.lower(), data, wishes.names, about)
        if keys.strip():
            rows = chain(rows, _rows(".json", keys, set(), {}))
        name = about.pop("name", None)
        suite = build_suite(as_text(name).strip() or path.stem, rows, wishes)
        ignored = (key for key in about if key not in NOT_DATA)
        return suite.model_copy(update={"ignored_columns": (*suite.ignored_columns, *ignored)})


def read_columns(filename: str, data: bytes) -> list[str]:
    """The names to choose from, even in a file that cannot be read without a choice."""
    with _reading(filename, data) as path:
        rows = islice(_rows(path.suffix.lower(), data, set(), {}), 100)
        return list(dict.fromkeys(name for row in rows for name in row.fields))[:MAX_COLUMNS]


def suite_from_rows(
    rows: Iterable[object], columns: ColumnChoice | str | None = None, name: str = "rows"
) -> Suite:
    """Each row is a prompt or a mapping, as a data frame's `to_dict("records")` gives."""
    wishes = Wishes.of(columns)
    with at(name):
        return build_suite(name, _plain_rows(rows), wishes)


def _plain_rows(rows: Iterable[object]) -> Iterator[Row]:
    budget = Budget()
    for number, row in enumerate(rows, 1):
        with at(place := f"row {number}"):
            entry = plain_value(row, budget)
        if not isinstance(entry, dict) or any(cell not in (None, "") for cell in entry.values()):
            yield _row(place, entry)


def read_answers(
    filename: str, data: bytes, id_column: str | None = None
) -> dict[str, str | Message]:
    """Each answer by its case's id, from rows with an id and an answer, in any suite format."""
    with _reading(filename, data) as path:
        return _answers(_rows(path.suffix.lower(), data, {"id", "answer"}, {}), id_column)


def answers_from_rows(rows: Iterable[object]) -> dict[str, str | Message]:
    with at("answers"):
        return _answers(_plain_rows(rows))


def _answers(rows: Iterable[Row], id_column: str | None = None) -> dict[str, str | Message]:
    answers: dict[str, str | Message] = {}
    for row in rows:
        with at(row.place):
            case_id, answer = _answer(row.fields, id_column)
            if case_id in answers:
                raise InputError(f"case {quoted(case_id)} is answered twice; keep one answer")
            if len(answers) == MAX_CASES:
                raise InputError(f"there are more than {MAX_CASES:,} answers; split the file")
        answers[case_id] = answer
    if not answers:
        raise InputError('it holds no answers; write {"id": "1", "answer": "…"} on each line')
    return answers


def read_document(filename: str, data: bytes) -> JsonValue:
    """JSON or YAML as plain data. JSON Lines gives a list; a name not in JSON is read as YAML."""
    with _reading(filename, data) as path:
        text = decode(data)
        if path.suffix.lower() not in JSON:
            return parse_yaml(text)
        if _is_json_lines(text):
            return [value for _, value in parse_json_lines(text)]
        return parse_json(text)


@contextmanager
def _reading(filename: str, data: bytes) -> Iterator[PureWindowsPath]:
    # A browser on Windows may send either kind of slash, and this kind of path takes both.
    path = PureWindowsPath(filename)
    with at(" ".join(path.name.split())[:100] or "the file"):
        if len(data) > MAX_SUITE_BYTES:
            raise InputError(f"it is larger than {MAX_SUITE_BYTES:,} bytes; split it")
        if not data.strip():
            raise InputError("it is empty; save it again")
        yield path


def _rows(suffix: str, data: bytes, variables: set[str], about: Fields) -> Iterable[Row]:
    """`about` receives what a document says beside its list of cases."""
    if suffix not in SUFFIXES:
        raise InputError(f"its kind is not one that is read; save it as {', '.join(SUFFIXES)}")
    if suffix == ".xlsx":
        return workbook_rows(data, variables)
    if suffix == ".parquet":
        return _plain_rows(parquet_rows(data))
    text = decode(data)
    if suffix in JSON and _is_json_lines(text):
        return (_row(place, value) for place, value in parse_json_lines(text))
    if suffix in JSON + YAML:
        document = parse_json(text) if suffix in JSON else parse_yaml(text)
        if is_config(document):
            return config_rows(mapping(document))
        entries, shared = _entries(document, about)
        copied = as_text([shared.get(name) for name in COPIED_FIELDS])
        Budget().spend(characters=len(copied) * min(len(entries), MAX_CASES))
        return (_row(f"case {number}", entry, shared) for number, entry in enumerate(entries, 1))
    if suffix != ".txt" or is_table(text, variables):
        return delimited_rows(text, variables)
    return (Row(f"line {number}", {"prompt": line}) for number, line in numbered_lines(text))


def _is_json_lines(text: str) -> bool:
    """Judged by content, since each kind is often saved under the other's name."""
    lines = numbered_lines(text)
    (_, first), (_, second) = next(lines, (0, "")), next(lines, (0, ""))
    return bool(second) and bool(re.fullmatch(r'\{.*\},?|".*"', first))


def _entries(document: JsonValue, about: Fields) -> tuple[list[JsonValue], Fields]:
    if isinstance(document, list):
        return document, {}
    if isinstance(document, dict) and "prompt" not in map(field_of, _scalars(document)):
        for name in CASE_LISTS:
            for key, entries in document.items():
                if plain(key) == name and isinstance(entries, list):
                    about |= {other: value for other, value in document.items() if other != key}
                    return entries, {f: about.pop(f) for f in SHARED_FIELDS if f in about}
    if not isinstance(document, dict):
        raise InputError("it holds no list of cases; write one, as in [{'prompt': 'Hello'}]")
    return [document], {}


def _scalars(document: Fields) -> Iterator[str]:
    return (key for key, value in document.items() if not isinstance(value, list))


def _row(place: str, entry: JsonValue, shared: Fields | None = None) -> Row:
    if isinstance(entry, str):
        entry = {"prompt": entry}
    if not isinstance(entry, dict):
        raise InputError(f"{place} is {quoted(entry)}; write a prompt, or a mapping that has one")
    return Row(place, (shared or {}) | entry)


def _answer(fields: Fields, id_column: str | None) -> tuple[str, str | Message]:
    case_id = next((as_text(v).strip() for k, v in fields.items() if field_of(k) == "id"), "")
    columns = {plain(name): value for name, value in fields.items()}
    if id_column and plain(id_column) in columns:
        case_id = as_text(columns[plain(id_column)]).strip()
    name = next((name for name in ANSWER_NAMES if name in columns), None)
    answer, calls = columns.get(name or ""), unpacked(columns.get("toolcalls"))
    if isinstance(answer, dict) and answer.get("role") == "assistant" and "content" in answer:
        calls, answer = answer.get("tool_calls"), answer["content"]
    if not case_id or not (name or calls):
        raise InputError(f"it needs an 'id' and an 'answer', and has {listed(fields)}")
    text = answer if isinstance(answer, str) else as_text(answer)
    if not calls:
        return case_id, text
    try:
        return case_id, Message.model_validate(
            {"role": "assistant", "content": text, "tool_calls": calls}
        )
    except ValueError:
        raise InputError(
            'write its tool_calls as [{"function": {"name": ..., "arguments": ...}}]'
        ) from None
