"""`json`: strict JSON, by its value and its schema."""

import json
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field

from bakeoff_judge.checks.base import BaseCheck, Json, Reply, quote, shorten
from bakeoff_judge.checks.limits import require_bounded, require_schema
from bakeoff_judge.checks.reading.json_text import json_texts, parse_json
from bakeoff_judge.checks.running.schema import schema_problem

Schema = Annotated[dict[str, Any], BeforeValidator(require_bounded), AfterValidator(require_schema)]


class JsonCheck(BaseCheck):
    """Valid JSON; equal to `value` and fitting `json_schema` where they are given."""

    type: Literal["json"] = "json"
    value: Json = None
    json_schema: Schema | None = Field(None, validation_alias=AliasChoices("json_schema", "schema"))
    alone: bool = Field(False, description="No prose around it. A code fence is always allowed.")

    @property
    def demand(self) -> str:
        demand = "valid JSON"
        if self.value is not None:
            demand = f"JSON equal to {shorten(json.dumps(self.value, ensure_ascii=False), 160)}"
        if self.json_schema is not None:
            demand += " that fits the schema"
        return demand + ", with no prose around it" * self.alone

    def problem(self, reply: Reply) -> str | None:
        texts = json_texts(reply.text, self.alone)
        if not texts:
            return f"no JSON in {quote(reply.text.strip())}"
        # The answer is the last of the large ones: "[1]" in the prose is not it, nor is a draft.
        largest = max(map(len, texts))
        text = [text for text in texts if 2 * len(text) >= largest][-1]
        try:
            value = parse_json(text)
        except ValueError as error:
            return f"invalid JSON ({error}) in {quote(text.strip())}"
        if self.value is not None and (difference := _difference(self.value, value, "$")):
            return difference
        if self.json_schema is None:
            return None
        return schema_problem(self.json_schema, value)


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
