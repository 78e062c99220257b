"""`json`: strict JSON, by its value, its fields and its schema."""

import json
import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field

from bakeoff_judge.checks.base import BaseCheck, Finding, Json, Reply, quote, shorten
from bakeoff_judge.checks.limits import MAX_FIELDS, require_bounded, require_schema
from bakeoff_judge.checks.reading.fields import MISSING, Path, alike, leaves, plain_name
from bakeoff_judge.checks.reading.json_text import follows_a_program, json_texts, parse_json
from bakeoff_judge.checks.reading.lazy import lazy
from bakeoff_judge.checks.running.schema import schema_problem

Schema = Annotated[dict[str, Any], BeforeValidator(require_bounded), AfterValidator(require_schema)]
_ASKS_FOR_CODE = lazy(r"\b(?:python|javascript|function|script|program)\b", re.I)


class JsonCheck(BaseCheck):
    """Valid JSON; equal to `value` and fitting `json_schema` where they are given."""

    type: Literal["json"] = "json"
    value: Json = None
    json_schema: Schema | None = Field(None, validation_alias=AliasChoices("json_schema", "schema"))
    alone: bool = Field(False, description="No prose around it. A code fence is always allowed.")
    by_field: bool = Field(
        False, description="Each field of an object earns its share, in any spelling of its value."
    )

    @property
    def demand(self) -> str:
        demand = "valid JSON"
        if self.value is not None:
            demand = f"JSON equal to {shorten(json.dumps(self.value, ensure_ascii=False), 160)}"
            demand += ", field by field" * (self.by_field and len(self._wanted) > 1)
        if self.json_schema is not None:
            demand += " that fits the schema"
        return demand + ", with no prose around it" * self.alone

    @property
    def _wanted(self) -> dict[Path, Any]:
        return dict(leaves(self.value)) if isinstance(self.value, dict) else {}

    def missed(self, found: str) -> Finding:
        return Finding(found, fields=_named(dict.fromkeys(self._wanted, False)))

    def examine(self, reply: Reply) -> Finding:
        texts = json_texts(reply.text, self.alone)
        if not texts:
            return self.missed(f"no JSON in {quote(reply.text.strip())}")
        # The answer is the last of the large ones: "[1]" in the prose is not it, nor is a draft.
        largest = max(map(len, texts))
        text = [text for text in texts if 2 * len(text) >= largest][-1]
        if follows_a_program(reply.text, text) and not _ASKS_FOR_CODE.search(reply.question):
            return self.missed("a program, with JSON only as its example")
        try:
            value = parse_json(text)
        except ValueError as error:
            return self.missed(f"invalid JSON ({error}) in {quote(text.strip())}")
        finding = self._compared(value, reply.question)
        if self.json_schema is None or (finding.problem and not finding.credit):
            return finding
        unfit = schema_problem(self.json_schema, value)
        return Finding(unfit, fields=finding.fields) if unfit else finding

    def _compared(self, value: Any, question: str) -> Finding:
        wanted = self._wanted
        if not wanted or not isinstance(value, dict):
            problem = None if self.value is None else _difference(self.value, value, "$")
            return self.missed(problem) if problem else Finding(None)
        if not self.by_field:
            given = dict(leaves(value))
            right = {p: not _difference(v, given.get(p, MISSING), "") for p, v in wanted.items()}
            return Finding(_difference(self.value, value, "$"), fields=_named(right))
        found = {_plain(path): (path, inner) for path, inner in leaves(value)}
        right, problems = {}, []
        for path, expected in wanted.items():
            _, inner = found.pop(_plain(path), (path, MISSING))
            right[path] = alike(expected, inner, question)
            if not right[path]:
                name = ".".join(path)
                problems.append(
                    f"no {name}" if inner is MISSING else f"{_shown(inner)} at $.{name}"
                )
        # A prompt may ask for more fields than are graded.
        asked = plain_name(question)
        extra = [
            ".".join(path)
            for path, inner in list(found.values())[:MAX_FIELDS]
            if plain_name(path[0]) not in asked and not alike(None, inner, "")
        ]
        if extra:
            problems.append(f"the extra key {quote(*extra[:5])}")
        credit = sum(right.values()) / (len(right) + bool(extra))
        return Finding(" and ".join(problems[:10]) or None, credit, _named(right))


def _plain(path: Path) -> Path:
    return tuple(map(plain_name, path))


def _named(right: dict[Path, bool]) -> dict[str, bool] | None:
    named = {shorten(".".join(path)): is_right for path, is_right in right.items()}
    return named if 0 < len(named) <= MAX_FIELDS else None


def _shown(value: Any) -> str:
    return "nothing" if value is MISSING else shorten(json.dumps(value, ensure_ascii=False))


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
        return f"{_shown(found)} at {path}"
    return next(filter(None, (_difference(*part) for part in parts)), None)
