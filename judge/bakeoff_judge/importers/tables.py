"""Rows from a grid of cells, and grids from CSV and TSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from pydantic import JsonValue

from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.columns import field_of, is_promptfoo, plain
from bakeoff_judge.importers.limits import MAX_COLUMNS, MAX_SUITE_BYTES, MAX_VALUES, Budget
from bakeoff_judge.importers.source import Row, as_text, at, quoted

Line = tuple[int, Sequence[JsonValue]]

SEPARATORS = "\t,;|"
HEADER_WITHIN = 30
WHOLE_NUMBER = re.compile(r"\d+|[1-9]\d{0,2}(,\d{3})+")
FIGURE = re.compile(r"-?\d[\d.,\s]*(E[-+]\d+)?")


def delimited_rows(text: str, variables: set[str]) -> Iterator[Row]:
    if sum(map(text.count, SEPARATORS + "\n")) > 4 * MAX_VALUES:
        raise InputError(f"it holds more than {MAX_VALUES:,} values or cells; split it")
    if text.startswith("```"):
        raise InputError("row 1 is a code fence; remove it, and the one at the end")
    separators = SEPARATORS
    if stated := re.match(r'"?sep=([\t,;|:^~])"?[\t,;]*\n', text, re.IGNORECASE):
        separators, text = stated[1], text[stated.end() :]
    separator = max(separators, key=lambda each: _fit(text, each, variables))
    # Programs other than spreadsheets write TSV with no quoting, so a quote there may be text.
    quoting = separator != "\t" or _is_well_quoted(text)
    return table_rows(_lines(text, separator, quoting), variables, semicolons=separator == ";")


def table_rows(
    lines: Iterable[Line], variables: set[str], sheet: str = "", semicolons: bool = False
) -> Iterator[Row]:
    filled = _filled(lines)
    top = list(islice(filled, HEADER_WITHIN))
    if not top:
        return
    start = _header_index(top, variables)
    header = top[start][1]
    if not _names_prompt(header, variables) and _is_four_options_and_letter(top):
        start, header = -1, ["question", "A", "B", "C", "D", "answer"]
    elif not _names_prompt(header, variables) and _is_question_and_number(top):
        start, header = -1, ["question", "answer"]
        if not semicolons and all(WHOLE_NUMBER.fullmatch(as_text(c[1])) for _, c in top):
            top, filled = list(map(_ungrouped, top)), map(_ungrouped, filled)
    with at(f"{sheet}row {top[max(start, 0)][0]}"):
        names = _column_names(header)
    for number, cells in chain(top[start + 1 :], filled):
        place = f"{sheet}row {number}"
        if len(cells) > len(names):
            raise InputError(
                f"{place} has {len(cells)} cells but the header has {len(names)}; put text that "
                "holds the separator in double quotes, or give every column a name"
            )
        if list(cells) != list(header):
            padded = chain(cells, [None] * (len(names) - len(cells)))
            fields = {name: cell for name, cell in zip(names, padded, strict=True) if name}
            if stray := [c for name, c in zip(names, cells, strict=False) if not name and c != ""]:
                fields["(no name)"] = stray[0]
            yield Row(place, fields, semicolons)


def has_header(lines: Iterable[Line], variables: set[str]) -> bool:
    return any(
        _names_prompt(cells, variables) for _, cells in islice(_filled(lines), HEADER_WITHIN)
    )


def is_table(text: str, variables: set[str]) -> bool:
    """Excel's "Unicode Text" is TSV under the name .txt."""
    named, _, _, columns = _fit(text, "\t", variables)
    return named and columns > 1


def _header_index(top: Sequence[Line], variables: set[str]) -> int:
    rows = [cells for _, cells in top]
    named = [index for index, cells in enumerate(rows) if _names_prompt(cells, variables)]
    if not named:
        return max(range(len(rows)), key=lambda i: (_known(rows[i], variables), len(rows[i])))
    # A title or a row of group names may use a known name too, but only just above the header.
    nearby = [index for index in named if index <= named[0] + 2]
    return max(nearby, key=lambda i: (_known(rows[i], variables), "prompt" in map(plain, rows[i])))


def _names_prompt(cells: Sequence[JsonValue], variables: set[str]) -> bool:
    cells = cells[:MAX_COLUMNS]
    if variables:
        return variables <= set(map(plain, cells))
    return any(field_of(cell) in ("prompt", "messages") or is_promptfoo(cell) for cell in cells)


def _known(cells: Sequence[JsonValue], variables: set[str]) -> int:
    return sum(
        bool(field_of(cell)) or is_promptfoo(cell) or plain(cell) in variables
        for cell in cells[:MAX_COLUMNS]
    )


def _is_question_and_number(lines: Sequence[Line]) -> bool:
    """MGSM's layout, which has no header."""
    return all(len(cells) == 2 and FIGURE.fullmatch(as_text(cells[1])) for _, cells in lines)


def _is_four_options_and_letter(lines: Sequence[Line]) -> bool:
    """MMLU's layout, which has no header."""
    return all(len(cells) == 6 and cells[5] in ("A", "B", "C", "D") for _, cells in lines)


def _ungrouped(line: Line) -> Line:
    """MGSM writes 2,125 for 2125 in every language."""
    number, cells = line
    key = as_text(cells[-1])
    return (number, [*cells[:-1], key.replace(",", "")]) if WHOLE_NUMBER.fullmatch(key) else line


def _column_names(header: Sequence[JsonValue]) -> list[str]:
    if len(header) > MAX_COLUMNS:
        raise InputError(f"it has more than {MAX_COLUMNS} columns; remove some")
    names = [as_text(cell) for cell in header]
    for index, name in enumerate(names):
        if name in names[:index] and is_promptfoo(name):
            names[index] += str(index)
        elif name in names[:index] and name:
            raise InputError(f"two columns are named {quoted(name)}; rename one")
    return names


def _filled(lines: Iterable[Line]) -> Iterator[Line]:
    """The rows that hold something, with text trimmed and no empty cells at the end."""
    for number, raw in lines:
        cells = ["" if c is None else c.strip() if isinstance(c, str) else c for c in raw]
        while cells and cells[-1] == "":
            cells.pop()
        if cells:
            yield number, cells


def _fit(text: str, separator: str, variables: set[str]) -> tuple[bool, int, bool, int]:
    """How well the top of the file reads with this separator. A tab wins ties, so that a file of
    one column keeps its commas."""
    top: list[Line] = []
    with suppress(InputError):
        for line in islice(_filled(_lines(text, separator, strict=False)), HEADER_WITHIN):
            top.append(line)
    if not top:
        return False, 0, False, 0
    header = top[_header_index(top, variables)][1]
    named = _names_prompt(header, variables)
    return named, _known(header, variables), not named and _is_question_and_number(top), len(header)


def _is_well_quoted(text: str) -> bool:
    try:
        return all(_lines(text, "\t"))
    except InputError:
        return False


def _lines(text: str, separator: str, quoting: bool = True, strict: bool = True) -> Iterator[Line]:
    csv.field_size_limit(MAX_SUITE_BYTES)
    reader = csv.reader(
        io.StringIO(text),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=strict,
    )
    budget, number = Budget(), 0
    try:
        for number, cells in enumerate(reader, 1):
            budget.spend(len(cells) or 1)
            yield number, cells
    except csv.Error:
        raise InputError(
            f'row {number + 1}: a cell starts with " but does not end with one; put the whole '
            'cell in quotes and write each " inside it twice'
        ) from None
