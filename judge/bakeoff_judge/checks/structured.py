"""JSON and CSV in a reply. Each check returns what it found wrong, or None."""

import csv
import json
import re
from collections.abc import Iterator
from typing import Any, NoReturn

from bakeoff_judge.checks.limits import require_bounded
from bakeoff_judge.checks.prose import fenced_blocks, unfence
from bakeoff_judge.checks.spec import CsvCheck, JsonCheck, quote, shorten

_OPENING = re.compile(r"\{|\[(?! ?(?!true|false|null)[A-Za-z])")
_JSON_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|[{}\[\]]')


def parse_json(text: str) -> Any:
    """Raises ValueError for all that is not strict JSON within the limits."""

    def refuse(constant: str) -> NoReturn:
        raise ValueError(f"{constant} is not JSON")

    try:
        return require_bounded(json.loads(text, parse_constant=refuse))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def grade_json(check: JsonCheck, answer: str) -> str | None:
    texts = _json_texts(answer, check.alone)
    if not texts:
        return f"no JSON in {quote(answer.strip())}"
    # The answer is the last of the large ones: "[1]" in the prose is not it, nor is a draft.
    largest = max(map(len, texts))
    text = [text for text in texts if 2 * len(text) >= largest][-1]
    try:
        value = parse_json(text)
    except ValueError as error:
        return f"invalid JSON ({error}) in {quote(text.strip())}"
    if check.value is not None and (difference := _difference(check.value, value, "$")):
        return difference
    if check.json_schema is None:
        return None
    from bakeoff_judge.checks.schema import schema_problem

    return schema_problem(check.json_schema, value)


def _json_texts(answer: str, alone: bool) -> list[str]:
    whole = unfence(answer)
    if alone or re.fullmatch(r'"[^\n]*"|[-\d.]+|true|false|null', whole):
        return [whole]
    blocks = [
        block
        for language, block in fenced_blocks(answer)
        if language == "json" or (not language and block.lstrip().startswith(("{", "[")))
    ]
    return blocks or list(_bracketed(answer))


def _bracketed(text: str) -> Iterator[str]:
    """Outermost brackets only, so that a valid part cannot stand in for a broken whole."""
    position = 0
    while opening := _OPENING.search(text, position):
        depth, position = 0, len(text)
        for token in _JSON_TOKEN.finditer(text, opening.start()):
            depth += (token[0] in "{[") - (token[0] in "}]")
            if not depth:
                position = token.end()
                break
        yield text[opening.start() : position]


def _difference(expected: Any, found: Any, path: str) -> str | None:
    if isinstance(expected, dict) and isinstance(found, dict):
        if missing := [key for key in expected if key not in found]:
            return f"no key {quote(*missing[:5])} at {path}"
        if extra := [key for key in found if key not in expected]:
            return f"the extra key {quote(*extra[:5])} at {path}"
        parts = [(value, found[key], f"{path}.{key}") for key, value in expected.items()]
    elif isinstance(expected, list) and isinstance(found, list):
        if len(expected) != len(found):
            return f"{len(found)} items at {path}, not {len(expected)}"
        parts = [(value, found[i], f"{path}[{i}]") for i, value in enumerate(expected)]
    elif expected == found and isinstance(expected, bool) == isinstance(found, bool):
        return None
    else:
        return f"{shorten(json.dumps(found, ensure_ascii=False))} at {path}"
    return next(filter(None, (_difference(*part) for part in parts)), None)


def grade_csv(check: CsvCheck, answer: str) -> str | None:
    try:
        table = _table(answer, check.delimiter)
    except csv.Error as error:
        return f"invalid CSV ({error})"
    if not table or (len(table[0]) == 1 and not (check.header or check.columns or check.value)):
        return f"no CSV in {quote(answer.strip())}"
    width = check.columns or len(check.header or table[0])
    if check.header:
        if [cell.casefold() for cell in table[0]] != [cell.casefold() for cell in check.header]:
            return f"the header {quote(check.delimiter.join(table[0]))}"
        table = table[1:]
    for row in table:
        if len(row) != width:
            return f"{len(row)} cells, not {width}, in {quote(check.delimiter.join(row))}"
    rows = check.rows if check.value is None else len(check.value)
    if rows is not None and len(table) != rows:
        return f"{len(table)} rows"
    for row, expected in zip(table, check.value or (), strict=False):
        if list(map(_cell, row)) != list(map(_cell, expected)):
            return f"the row {quote(check.delimiter.join(row))}"
    return None


def _cell(text: str) -> str:
    """2.50 and 2.5 are the same cell."""
    return text.rstrip("0").rstrip(".") if re.fullmatch(r"-?\d+\.\d+", text) else text


def _table(answer: str, delimiter: str) -> list[list[str]]:
    blocks = [
        block
        for language, block in fenced_blocks(answer)
        if language in ("", "csv", "tsv", "text", "plaintext")
    ]
    if blocks:
        lines = blocks[-1].splitlines()
    else:
        paragraphs = [part.splitlines() for part in re.split(r"\n[ \r]{0,9}\n", answer)]
        lines = max(paragraphs, key=lambda part: sum(delimiter in line for line in part))
        lines = lines[1:] if lines and lines[0].rstrip().endswith(":") else lines
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    table = [[cell.strip() for cell in row] for row in reader if any(map(str.strip, row))]
    is_prose = len(table) == 1 and not blocks and lines[-1].rstrip().endswith((".", "!", "?"))
    return [] if is_prose else table
