"""From the rows of any format to a suite."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from pydantic import JsonValue, ValidationError

from bakeoff_judge.checks.limits import MAX_CASES
from bakeoff_judge.errors import InputError
from bakeoff_judge.importers import benchmarks, promptfoo
from bakeoff_judge.importers.columns import Layout, find_layout
from bakeoff_judge.importers.documents import parse_json
from bakeoff_judge.importers.keys import KeyColumn
from bakeoff_judge.importers.limits import MAX_COLUMNS
from bakeoff_judge.importers.source import Fields, Row, as_text, at, quoted
from bakeoff_judge.importers.wishes import Wishes
from bakeoff_judge.importers.workbook import GUESSED_DATE, UNSAVED_FORMULA
from bakeoff_judge.suite import Case, Suite

SPREADSHEET_ERROR = re.compile(r"#(N/A|NV|NAME\?|(DIV/0|VALUE|REF|NUM|NULL|SPILL|ERROR|WERT)!)")
GROUPED_DIGITS = re.compile(r"\d\d?[,.'\s]\d{3}")
TOTALS = ("total", "totals", "grand total", "sum")
DAMAGED_CELLS = {
    UNSAVED_FORMULA: "a formula with no saved result; open the file in a spreadsheet and save it",
    GUESSED_DATE: "a date with no year or day, which is what a spreadsheet makes of 1/2 or 3-5; "
    "format the column as text and type it again",
}


def build_suite(name: str, rows: Iterable[Row], wishes: Wishes) -> Suite:
    laid_out = list(_laid_out(rows, wishes))
    if not laid_out:
        raise InputError("it holds no prompts; add one")
    keys = KeyColumn(_field(row, layout, "expected") for row, layout in laid_out)
    cases: list[Case] = []
    places: dict[str, str] = {}
    ignored: dict[str, None] = {}
    for row, layout in laid_out:
        with at(row.place), _explained():
            case = _case(row, layout, keys, wishes)
            if case.id in places:
                raise InputError(f"{places[case.id]} has the id {quoted(case.id)} too; change one")
        if case.id:
            places[case.id] = row.place
        cases.append(case)
        ignored |= dict.fromkeys([*layout.ignored, *promptfoo.ignored(row.fields)])
    with _explained():
        return Suite(name=name, cases=tuple(cases), ignored_columns=tuple(ignored))


def _laid_out(rows: Iterable[Row], wishes: Wishes) -> Iterator[tuple[Row, Layout]]:
    layouts: dict[tuple[str, ...], Layout] = {}
    seen: set[str] = set()
    count = 0
    for row in rows:
        with at(row.place):
            seen.update(row.fields)
            if len(seen) > MAX_COLUMNS:
                raise InputError(f"there are more than {MAX_COLUMNS} columns; remove some")
            for fields in benchmarks.translate(row.fields):
                if (count := count + 1) > MAX_CASES:
                    raise InputError(f"there are more than {MAX_CASES:,} cases; split the file")
                if (names := tuple(fields)) not in layouts:
                    layouts[names] = find_layout(
                        names,
                        wishes.template.variables if wishes.template else None,
                        wishes.columns,
                    )
                yield replace(row, fields=fields), layouts[names]


def _field(row: Row, layout: Layout, field: str) -> JsonValue:
    return row.fields[layout.columns[field]] if field in layout.columns else None


def _case(row: Row, layout: Layout, keys: KeyColumn, wishes: Wishes) -> Case:
    _refuse_damaged_cells(row.fields, layout)
    values = {field: row.fields[column] for field, column in layout.columns.items()}
    key, listed_checks = values.pop("expected", None), values.pop("checks", None)
    for field, value in values.items():
        if isinstance(value, list | dict):
            raise InputError(f"{field} must be text, not a list or mapping; put it in quotes")
    texts = {field: as_text(value).strip() for field, value in values.items()}
    template = wishes.template
    prompt = template.fill(row.fields).strip() if template else texts["prompt"]
    texts["prompt"] = prompt and promptfoo.surround(prompt, row.fields)
    category = unicodedata.normalize("NFKC", texts.get("category", ""))
    texts["category"] = " ".join(category.lower().split()).rstrip(".")
    if GROUPED_DIGITS.fullmatch(texts.get("max_tokens", "")):
        texts["max_tokens"] = re.sub(r"\D", "", texts["max_tokens"])
    expected = keys.read(key, prompt, row.semicolons)
    if prompt.lower() in TOTALS and isinstance(expected, int | float):
        raise InputError("it looks like a row of totals, not a prompt; remove it")
    checks = _checks(listed_checks) + promptfoo.checks(row.fields)
    stated = {field: text for field, text in texts.items() if text or field == "prompt"}
    return Case.model_validate({**stated, "expected": expected, "checks": checks})


def _checks(value: JsonValue) -> list[JsonValue]:
    if isinstance(value, str):
        with at("checks"):
            value = parse_json(value) if value.strip() else None
    return value if isinstance(value, list) else [] if value is None else [value]


def _refuse_damaged_cells(fields: Fields, layout: Layout) -> None:
    for column, value in fields.items():
        if column in layout.ignored or not isinstance(value, str):
            continue
        if value in DAMAGED_CELLS:
            raise InputError(f"{quoted(column)} holds {DAMAGED_CELLS[value]}")
        if SPREADSHEET_ERROR.fullmatch(value):
            raise InputError(f"{quoted(column)} holds the spreadsheet error {value}; mend the cell")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(part for part in first["loc"] if isinstance(part, str) and part != "cases")
        problem = first["msg"].removeprefix("Value error, ")
        if first["type"] == "union_tag_not_found":
            problem = 'a check needs a type, as in {"type": "number", "value": 42}'
        message = problem if not where or where in problem else f"{where}: {problem}"
        raise InputError(" ".join(message.split())[:500]) from None
