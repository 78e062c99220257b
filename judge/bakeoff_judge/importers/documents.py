"""JSON, JSON Lines and YAML to plain data, within the limits."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any, NoReturn

from pydantic import JsonValue

from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.limits import Budget, check_nesting
from bakeoff_judge.importers.source import Fields, at, quoted

JSON_STRUCTURE = re.compile(r'"(?:[^"\\]++|\\.)*+"?|([\[{])|([\]}])|(,)', re.DOTALL)
ESCAPED_SURROGATE = re.compile(r"\\ud[89a-f]", re.IGNORECASE)
YAML_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,99})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")
YAML_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}


def parse_json(text: str, budget: Budget | None = None) -> JsonValue:
    _measure_json(text, budget or Budget())
    try:
        value: JsonValue = json.loads(
            text, object_pairs_hook=_mapping, parse_float=_finite, parse_constant=_finite
        )
        if ESCAPED_SURROGATE.search(text):
            json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        _refuse_json(text, error)
    except UnicodeError:
        raise InputError("a \\u escape holds half of a character; remove it") from None
    except ValueError:
        raise InputError("a number has thousands of digits; put it in quotes") from None
    return value


def parse_json_lines(text: str) -> Iterator[tuple[str, JsonValue]]:
    budget = Budget()
    for number, line in numbered_lines(text):
        with at(place := f"line {number}"):
            value = parse_json(line, budget)
        yield place, value


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank. Only a newline ends one: U+2028 is legal inside JSON text."""
    number, counted = 1, 0
    for line in re.finditer(r"\S.*", text):
        number += text.count("\n", counted, line.start())
        counted = line.start()
        yield number, line[0].rstrip()


def parse_yaml(text: str) -> JsonValue:
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        documents = _YamlReader(yaml.parse(text, loader)).documents()
    except yaml.MarkedYAMLError as error:
        number = error.problem_mark.line if error.problem_mark else 0
        line = "".join(text.split("\n", number + 1)[number : number + 1])
        remedy = _yaml_remedy(line, error.problem or "")
        raise InputError(f"line {number + 1}: not valid YAML ({error.problem}); {remedy}") from None
    except yaml.YAMLError:
        raise InputError("it holds a control character, which YAML forbids; remove it") from None
    return documents[0] if len(documents) == 1 else documents


def _yaml_remedy(line: str, problem: str) -> str:
    if "nesting" in problem:
        return "flatten it"
    if line.lstrip(" ").startswith("\t"):
        return "indent with spaces, not tabs"
    if line.startswith("```"):
        return "remove the code fence"
    return "check the indentation, and put text that holds ': ' or starts with a symbol in quotes"


class _YamlReader:
    """Builds data straight from the parser's events.

    PyYAML's own loader expands merge keys before any limit could apply, and follows YAML 1.1,
    where `no` is false, `007` is 7 and `1:30` is 90. Here those stay text.
    """

    def __init__(self, events: Iterator[Any]) -> None:
        self.events = events
        self.budget = Budget()
        self.anchors: dict[str, tuple[JsonValue, int, int, int]] = {}
        self.deepest = 0

    def documents(self) -> list[JsonValue]:
        starts = (event for event in self.events if _kind(event) == "DocumentStart")
        values = (self._value(next(self.events), 0) for _ in starts)
        return [value for value in values if value is not None]

    def _value(self, event: Any, depth: int) -> JsonValue:
        if _kind(event) == "Alias":
            if event.anchor not in self.anchors:
                raise InputError(
                    f"line {event.start_mark.line + 1}: *{event.anchor[:40]} names no earlier "
                    "anchor; put text that starts with * in quotes"
                )
            value, values, characters, height = self.anchors[event.anchor]
            self.budget.spend(values, characters)
            self._reach(depth + height)
            return value
        values, characters, deepest = self.budget.values, self.budget.characters, self.deepest
        self.deepest = 0
        self._reach(depth)
        value = self._build(event, depth)
        if event.anchor:
            self.anchors[event.anchor] = (
                value,
                self.budget.values - values,
                self.budget.characters - characters,
                self.deepest - depth,
            )
        self._reach(deepest)
        return value

    def _reach(self, depth: int) -> None:
        check_nesting(depth)
        self.deepest = max(self.deepest, depth)

    def _build(self, event: Any, depth: int) -> JsonValue:
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise InputError(
                f"line {event.start_mark.line + 1}: the YAML tag {quoted(event.tag)} is not "
                "read; remove it, or put text that starts with ! in quotes"
            )
        self.budget.spend(1, len(getattr(event, "value", "")))
        if _kind(event) == "Scalar":
            return event.value if event.style or event.tag else _plain_scalar(event.value)
        if _kind(event) == "SequenceStart":
            return [self._value(item, depth + 1) for item in self._until_end()]
        pairs = [
            (self._value(key, depth + 1), self._value(next(self.events), depth + 1))
            for key in self._until_end()
        ]
        with at(f"line {event.start_mark.line + 1}"):
            return _merged(_mapping(pairs))

    def _until_end(self) -> Iterator[Any]:
        while not _kind(event := next(self.events)).endswith("End"):
            yield event


def _kind(event: object) -> str:
    return type(event).__name__.removesuffix("Event")


def _plain_scalar(text: str) -> JsonValue:
    if YAML_NUMBER.fullmatch(text):
        return int(text) if text.lstrip("-").isdigit() else float(text)
    return YAML_WORDS.get(text.lower(), text)


def _merged(fields: Fields) -> Fields:
    bases = fields.pop("<<", [])
    for base in bases if isinstance(bases, list) else [bases]:
        if not isinstance(base, dict):
            raise InputError("<< merges something that is not a mapping; point it at one")
        fields = base | fields
    return fields


def _mapping(pairs: Iterable[tuple[JsonValue, JsonValue]]) -> Fields:
    fields: Fields = {}
    for key, value in pairs:
        if isinstance(key, list | dict):
            raise InputError("a key is not text; put text that starts with {{ in quotes")
        name = key if isinstance(key, str) else json.dumps(key)
        if name in fields:
            raise InputError(f"the key {quoted(name)} appears twice in one entry; keep one")
        fields[name] = value
    return fields


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise InputError(f"{quoted(text)} is not a JSON number; write null for a missing value")
    return number


def _measure_json(text: str, budget: Budget) -> None:
    depth = 0
    budget.spend(1)
    for token in JSON_STRUCTURE.finditer(text):
        budget.spend(token.lastindex != 2)
        if token[1]:
            check_nesting(depth := depth + 1)
        elif token[2]:
            depth -= 1


def _refuse_json(text: str, error: json.JSONDecodeError) -> NoReturn:
    before, after = text[: error.pos].rstrip(), text[error.pos :]
    remedy = f"mend it near {quoted(after or before[-40:])}"
    if after.startswith("```"):
        remedy = "remove the code fence"
    elif after.startswith(("//", "/*", "#")):
        remedy = "remove the comment"
    elif re.match(r",\s*([\]}]|$)", before[-1:] + after) or re.match(r",\s*([\]}]|$)", after):
        remedy = "remove the trailing comma"
    where = f"line {error.lineno}: " if "\n" in text else ""
    raise InputError(f"{where}not valid JSON ({error.msg.removesuffix(' at')}); {remedy}") from None
