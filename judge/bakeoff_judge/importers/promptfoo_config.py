"""promptfoo's own configuration: a case for each of its prompts with each of its tests."""

from collections.abc import Iterator
from itertools import product

from pydantic import JsonValue

from bakeoff_judge.checks.limits import MAX_CHECKS
from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.contents import unpacked
from bakeoff_judge.importers.limits import Budget
from bakeoff_judge.importers.logged_requests import is_conversation
from bakeoff_judge.importers.promptfoo import assertion_check, unsupported
from bakeoff_judge.importers.source import Fields, Row, as_text, at, mapping, mappings, quoted
from bakeoff_judge.importers.template import VARIABLE, Template

# Each changes what an assertion is applied to, or how many must pass.
_NOT_FOLLOWED = ("threshold", "transform", "postprocess", "transformVars")


def is_config(document: JsonValue) -> bool:
    config = mapping(document)
    return {"prompts", "tests"} <= config.keys() and (
        "providers" in config
        or any(t.keys() & {"vars", "assert"} for t in mappings(config["tests"]))
    )


def config_rows(config: Fields) -> Iterator[Row]:
    prompts, budget = _listed(config["prompts"]), Budget()
    default = mapping(_inline(config.get("defaultTest")))
    for number, stated in enumerate(_listed(config["tests"]), 1):
        place = f"test {number}"
        with at(place):
            test = mapping(_inline(stated))
            variables = mapping(default.get("vars")) | mapping(_inline(test.get("vars")))
            options = mapping(default.get("options")) | mapping(test.get("options"))
            assertions = [*mappings(default.get("assert")), *mappings(test.get("assert"))]
            altered = [name for name in _NOT_FOLLOWED if name in default | test | options]
            if len(assertions) > MAX_CHECKS:
                raise InputError(f"it has more than {MAX_CHECKS} assertions; remove some")
            for values in _combinations(variables):
                budget.spend(len(values) + len(assertions) * len(prompts))
                checks: list[JsonValue] = [_check(each, values, budget) for each in assertions]
                for position, prompt in enumerate(prompts, 1):
                    label = mapping(prompt).get("label") or f"prompt {position}"
                    fields: Fields = {
                        **_prompt(prompt, values, budget),
                        "category": label if len(prompts) > 1 else None,
                        "checks": [*map(unsupported, altered)] or checks,
                        "__prefix": options.get("prefix"),
                        "__suffix": options.get("suffix"),
                    }
                    yield Row(place, fields)


def _listed(value: JsonValue) -> list[JsonValue]:
    return value if isinstance(value, list) else [value]


def _inline(value: JsonValue) -> JsonValue:
    if isinstance(value, str) and value.startswith("file://"):
        raise InputError(f"it refers to {quoted(value)}, and no other file is read; paste it in")
    return value


def _combinations(variables: Fields) -> Iterator[Fields]:
    """A variable that lists texts stands for each of them in turn."""
    choices = [
        value if isinstance(value, list) and value and isinstance(value[0], str) else [value]
        for value in variables.values()
    ]
    for values in product(*choices):
        yield dict(zip(variables, map(_inline, values), strict=True))


def _prompt(prompt: JsonValue, values: Fields, budget: Budget) -> Fields:
    stated = unpacked(_inline(mapping(prompt).get("raw") or mapping(prompt).get("id") or prompt))
    if is_conversation(stated):
        return {"messages": _filled(stated, values, budget)}
    if "{{" not in (text := as_text(stated)) and text.endswith((".txt", ".json", ".md", ".py")):
        _inline(f"file://{text}")
    return {"prompt": _filled(text, values, budget)}


def _filled(value: JsonValue, values: Fields, budget: Budget) -> JsonValue:
    budget.spend(1)
    if isinstance(value, list):
        return [_filled(item, values, budget) for item in value]
    if isinstance(value, dict):
        return {name: _filled(item, values, budget) for name, item in value.items()}
    if isinstance(value, str) and VARIABLE.search(value):
        return Template(value, budget).fill(values)
    budget.spend(characters=len(as_text(value)))
    return value


def _check(assertion: Fields, values: Fields, budget: Budget) -> Fields:
    name = as_text(assertion.get("type"))
    kind = name.removeprefix("not-")
    if "transform" in assertion or not assertion_check(kind, assertion.get("value"), kind != name):
        return unsupported(name)
    value = _filled(assertion.get("value"), values, budget)
    return assertion_check(kind, value, kind != name) or unsupported(name)
