"""Prompts made from a row's columns, with `{{column}}` where a value goes."""

import re

from pydantic import JsonValue

from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.columns import listed, plain
from bakeoff_judge.importers.documents import parse_json
from bakeoff_judge.importers.limits import Budget
from bakeoff_judge.importers.source import Fields, as_text, quoted

VARIABLE = re.compile(r"\{\{([^{}]*)\}\}")


class Template:
    def __init__(self, text: str, budget: Budget | None = None) -> None:
        self.text = text
        self.budget = budget or Budget()
        names = VARIABLE.findall(text)
        if not names:
            raise InputError("the template uses no column; put {{column}} where its value goes")
        if "{%" in text or any("|" in name for name in names):
            raise InputError("the template has a filter or {% tag %}; use only {{column}}")
        self.variables = {plain(name.partition(".")[0]) for name in names}
        self.nested = {plain(name.partition(".")[0]) for name in names if "." in name}

    def fill(self, fields: Fields) -> str:
        values = {plain(name): value for name, value in fields.items()}
        parsed = {name: _parsed(values[name]) for name in self.nested & values.keys()}

        def substitute(variable: re.Match[str]) -> str:
            name, *path = variable[1].strip().split(".")
            if plain(name) not in values:
                raise InputError(
                    f"the template's {quoted(variable[0])} is not among the columns "
                    f"{listed(fields)}; use one of them"
                )
            text = as_text(_follow((parsed if path else values)[plain(name)], path, variable[0]))
            self.budget.spend(1, len(text))
            return text

        self.budget.spend(characters=len(self.text))
        return VARIABLE.sub(substitute, self.text)


def _parsed(value: JsonValue) -> JsonValue:
    return parse_json(value) if isinstance(value, str) and value.startswith("{") else value


def _follow(value: JsonValue, path: list[str], variable: str) -> JsonValue:
    for key in path:
        if not isinstance(value, dict) or key not in value:
            raise InputError(f"it has no value for the template's {quoted(variable)}; add one")
        value = value[key]
    return value
