"""From one row to the fields of its case."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from string import ascii_uppercase

from pydantic import JsonValue

from bakeoff_judge.errors import InputError
from bakeoff_judge.importers import expectations, promptfoo, prompts
from bakeoff_judge.importers.columns import IDENTIFIER, NAMES, REQUEST_FIELDS, plain
from bakeoff_judge.importers.contents import Contents, unpacked
from bakeoff_judge.importers.documents import parse_json
from bakeoff_judge.importers.keys import MISSING, KeyColumn
from bakeoff_judge.importers.layout import Layout
from bakeoff_judge.importers.limits import Budget
from bakeoff_judge.importers.multiple_choice import (
    ASK_FOR_LETTER,
    OptionKeys,
    Options,
    read_options,
)
from bakeoff_judge.importers.source import Fields, Row, as_text, at, mappings, quoted
from bakeoff_judge.importers.template import Template
from bakeoff_judge.importers.workbook import GUESSED_DATE, UNSAVED_FORMULA

SPREADSHEET_ERROR = re.compile(r"#(N/A|NV|NAME\?|(DIV/0|VALUE|REF|NUM|NULL|SPILL|ERROR|WERT)!)")
GROUPED_DIGITS = re.compile(r"\d\d?[,.'\s]\d{3}")
TOTALS = ("total", "totals", "grand total", "sum")
DAMAGED_CELLS = {
    UNSAVED_FORMULA: "a formula with no saved result; open the file in a spreadsheet and save it",
    GUESSED_DATE: "a date with no year or day, which is what a spreadsheet makes of 1/2 or 3-5; "
    "format the column as text and type it again",
}
JSON_FIELDS = ("checks", *REQUEST_FIELDS)
TEXT_FIELDS = [
    field for field in NAMES if field not in ("expected", "accepted", "cites", *JSON_FIELDS)
]


class RowReader:
    """Holds the little that a row needs to know about the rest of its file."""

    def __init__(
        self, rows: Sequence[tuple[Row, Layout]], template: Template | None, contents: Contents
    ) -> None:
        self._template, self._contents, self._budget = template, contents, Budget()
        cells: defaultdict[str | None, list[JsonValue]] = defaultdict(list)
        choices: list[tuple[Options, JsonValue]] = []
        self._may_abstain = False
        for row, layout in rows:
            key = _cell(row, layout, "expected")
            if options := read_options(row.fields, layout.options):
                choices.append((options, _only(key)))
            elif layout.before and expectations.says_no_answer(key):
                self._may_abstain = True
            cells[None].append(key)
            for name in layout.fields:
                cells[name].append(row.fields[name])
        self._keys = {name: KeyColumn(values) for name, values in cells.items()}
        self._option_keys = OptionKeys(choices)
        self._labels: dict[tuple[str, str], list[str]] = {}

    def read(self, row: Row, layout: Layout) -> Fields:
        _refuse_damaged_cells(row.fields, layout)
        texts = _texts(row, layout)
        case: Fields = {
            field: value
            for field in JSON_FIELDS
            if (value := _json(field, _cell(row, layout, field))) is not None
        }
        options = read_options(row.fields, layout.options)
        asked = self._asked(row, layout, texts.pop("prompt", ""), options)
        setup = texts.pop("setup", "")
        prompt = prompts.with_passages(asked, row.fields, layout)
        if not asked and "messages" in case and (options or prompt):
            raise InputError("its passage or options need a question; end with the user's message")
        # A ticket may be all subject, but a passage is no question.
        prompt = prompt if asked or layout.is_bare_text else ""
        question = prompts.joined(texts["system"], prompt)
        if not expectations.MAKES_TABLES.search(setup):
            prompt, setup = prompt and prompts.joined(setup, prompt), _setup(row, layout)
        elif prompt and not expectations.MAKES_TABLES.search(question):
            prompt = prompts.joined("\n".join(expectations.MAKES_TABLES.findall(setup)), prompt)
        if layout.fields:
            key, ask = self._fields_key(row, layout, question)
        elif options and len(options.texts) > 1:
            key, ask = self._option_key(row, layout, options)
        else:
            key, ask = self._key(row, layout, prompt, setup)
            is_told = texts["system"] or "messages" in case
            if not is_told and (labels := self._unstated_labels(layout)):
                texts["system"] = prompts.ask_for_label(layout.columns["expected"], labels)
        if asked.lower() in TOTALS and isinstance(key.get("expected"), int | float | dict):
            raise InputError("it looks like a row of totals, not a prompt; remove it")
        prompt = prompt and promptfoo.surround(prompts.joined(prompt, ask), row.fields)
        self._budget.spend(characters=len(prompt) - len(asked))
        if prompt and (messages := mappings(case.get("messages"))):
            case["messages"] = [*messages[:-1], messages[-1] | {"content": prompt}]
        checks = [*_list(key.get("checks")), *_list(case.get("checks"))]
        if rubric := texts.pop("rubric"):
            checks.append({"type": "rubric", "value": rubric})
        case["checks"] = checks + promptfoo.checks(row.fields)
        return key | case | {f: text for f, text in texts.items() if text} | {"prompt": prompt}

    def _asked(self, row: Row, layout: Layout, prompt: str, options: Options | None) -> str:
        listed = str(options or "")
        if self._template:
            fields = row.fields
            if options and plain(layout.options[0]) in self._template.variables:
                # The template says where they go, unless it reaches into them.
                is_whole = plain(layout.options[0]) not in self._template.nested
                fields, listed = fields | ({layout.options[0]: listed} if is_whole else {}), ""
            prompt = self._template.fill(fields).strip()
        return prompt and prompts.joined(prompt, listed)

    def _key(self, row: Row, layout: Layout, prompt: str, setup: str) -> tuple[Fields, str]:
        """The key's part of the case, and what the model must be told for it to be fair."""
        key, column = _cell(row, layout, "expected"), layout.columns.get("expected", "")
        if query := expectations.query_key(key, column, setup):
            return query, "" if "sql" in prompt.lower() else "Reply with one SQLite query."
        # Every row is told, or being told would give the answer away.
        ask = prompts.MAY_ABSTAIN if self._may_abstain and layout.before else ""
        answers = expectations.accepted_answers(key, column, prompt)
        if (more := _cell(row, layout, "accepted")) not in (None, ""):
            name = layout.columns["accepted"]
            answers = (answers or _list(unpacked(key))) + (
                expectations.accepted_answers(more, name, "") or [more]
            )
        stated = {"expected": key} if answers is None else expectations.one_of(answers)
        if "expected" in stated:
            stated["expected"] = self._keys[None].read(stated["expected"], prompt, row.semicolons)
        if "cites" in layout.columns:
            cited = _cell(row, layout, "cites")
            stated["checks"] = _list(stated.get("checks")) + expectations.citing(cited, stated)
            ask = ask if "cite" in prompt.lower() else f"{prompts.ASK_TO_CITE} {ask}".strip()
        return stated, ask

    def _option_key(self, row: Row, layout: Layout, options: Options) -> tuple[Fields, str]:
        key = _only(_cell(row, layout, "expected"))
        ask = ASK_FOR_LETTER if options.is_lettered else "Answer with one of the options."
        if not as_text(key).strip():
            return {}, ask
        is_typed = isinstance(row.fields[layout.options[0]], list | dict)
        position = self._option_keys.position(options, key, is_typed)
        names = ascii_uppercase if options.is_lettered else options.texts
        return {"expected": names[position]}, ask

    def _fields_key(self, row: Row, layout: Layout, question: str) -> tuple[Fields, str]:
        values: Fields = {}
        for name in layout.fields:
            text = as_text(cell := row.fields[name]).strip()
            if text.lower() in ("", *MISSING):
                values[name] = None
            elif IDENTIFIER.search(name) and not isinstance(cell, list | dict):
                values[name] = text
            else:
                with at(quoted(name)):
                    value = self._keys[name].read(cell, question, row.semicolons, name)
                values[name] = value == "true" if value in ("true", "false") else value
        labels = {name: self._label_set(name, layout) for name in layout.fields}
        return {"expected": values}, prompts.ask_for_fields(labels, question)

    def _unstated_labels(self, layout: Layout) -> list[str]:
        key = layout.columns.get("expected")
        return self._label_set(key, layout) if key and layout.is_bare_text else []

    def _label_set(self, key: str, layout: Layout) -> list[str]:
        prompt = layout.columns.get("prompt", "")
        if (key, prompt) not in self._labels:
            cells = self._contents.cells
            self._labels[key, prompt] = expectations.label_set(cells(key), cells(prompt))
        return self._labels[key, prompt]


def _cell(row: Row, layout: Layout, field: str) -> JsonValue:
    return row.fields[layout.columns[field]] if field in layout.columns else None


def _texts(row: Row, layout: Layout) -> dict[str, str]:
    texts = {}
    for field in TEXT_FIELDS:
        if isinstance(value := _cell(row, layout, field), list | dict):
            raise InputError(f"{field} must be text, not a list or mapping; put it in quotes")
        texts[field] = as_text(value).strip()
    category = unicodedata.normalize("NFKC", texts["category"])
    texts["category"] = " ".join(category.lower().split()).rstrip(".")
    if GROUPED_DIGITS.fullmatch(texts["max_tokens"]):
        texts["max_tokens"] = re.sub(r"\D", "", texts["max_tokens"])
    return texts


def _setup(row: Row, layout: Layout) -> str:
    passages = (as_text(row.fields[name]) for name in layout.before)
    return "\n".join(filter(expectations.MAKES_TABLES.search, passages))


def _json(field: str, value: JsonValue) -> JsonValue:
    if not isinstance(value, str):
        return value
    with at(field):
        return parse_json(value) if value.strip() else None


def _list(value: JsonValue) -> list[JsonValue]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _only(key: JsonValue) -> JsonValue:
    value = unpacked(key)
    key = value[0] if isinstance(value, list) and len(value) == 1 else key
    return int(key) if isinstance(key, float) and key.is_integer() else key


def _refuse_damaged_cells(fields: Fields, layout: Layout) -> None:
    for column, value in fields.items():
        if column in layout.ignored or not isinstance(value, str):
            continue
        if value in DAMAGED_CELLS:
            raise InputError(f"{quoted(column)} holds {DAMAGED_CELLS[value]}")
        if SPREADSHEET_ERROR.fullmatch(value):
            raise InputError(f"{quoted(column)} holds the spreadsheet error {value}; mend the cell")
