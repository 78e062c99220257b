"""A conversation and its tools, in the shapes of OpenAI's chat API."""

import json
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, JsonValue, field_validator

from bakeoff_judge.checks.base import Label
from bakeoff_judge.checks.kinds.tool_call import Arguments
from bakeoff_judge.checks.limits import MAX_PROMPT_CHARS, require_bounded
from bakeoff_judge.record import Record

MAX_MESSAGES = 1_000
MAX_TOOLS = 128
MAX_TOOL_RESULTS = 20


def _as_json_text(value: object) -> object:
    if isinstance(value, dict | list):
        return json.dumps(require_bounded(value), ensure_ascii=False, default=str)
    return value


JsonObject = Annotated[dict[str, JsonValue], BeforeValidator(require_bounded)]
JsonText = Annotated[str, BeforeValidator(_as_json_text)]


class _Logged(Record):
    """Logs hold more than a model is shown, such as `refusal`, `index` and `annotations`."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)


class FunctionCall(_Logged):
    name: str = Field(description="Empty where the server could not read the call.")
    arguments: JsonText = Field("{}", description="As written, so perhaps not valid JSON.")


class ToolCall(_Logged):
    id: str = ""
    type: Literal["function"] = "function"
    function: FunctionCall

    def __str__(self) -> str:
        return f"{self.function.name or 'a malformed call '}({self.function.arguments})"


class Message(_Logged):
    role: Literal["system", "user", "assistant", "tool"]
    content: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = Field(None, description="The call that a tool's message answers.")
    thinking: str = Field("", description="What led to its calls; sent back with their results.")

    @field_validator("role", mode="before")
    @classmethod
    def _one_name_for_system(cls, role: object) -> object:
        return "system" if role == "developer" else role

    @field_validator("content", mode="before")
    @classmethod
    def _join_parts(cls, content: object) -> object:
        if not isinstance(content, list):
            return "" if content is None else _as_json_text(content)
        texts = [part.get("text") if isinstance(part, dict) else part for part in content]
        if not all(isinstance(text, str) for text in texts):
            raise ValueError("a message holds an image, a sound or a file; leave only its text")
        return "\n".join(map(str, texts))

    @field_validator("tool_calls", mode="before")
    @classmethod
    def _null_is_none(cls, calls: object) -> object:
        return calls or ()

    @property
    def text(self) -> str:
        """For a reader: its content and calls, or a tool's result."""
        if self.role == "tool":
            return f"Result: {self.content}"
        return "\n".join(filter(None, [self.content, *(f"Call: {c}" for c in self.tool_calls)]))


def as_text(messages: Iterable[Message]) -> str:
    return "\n".join(message.text for message in messages)


class LoggedReply(Message):
    """What a case was answered when it was logged, so that nobody need ask for it again."""

    role: Literal["assistant"] = "assistant"
    model: Label | None = Field(None, description="The model that gave it, if the log says.")


class Function(_Logged):
    name: Label
    description: str | None = Field(None, max_length=MAX_PROMPT_CHARS)
    parameters: JsonObject | None = Field(None, description="A JSON Schema of its arguments.")
    strict: bool | None = None


class Tool(_Logged):
    type: Literal["function"] = "function"
    function: Function


class ToolResult(Record):
    """What a tool returns, once, to a call with this name and these arguments."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: Label
    arguments: Arguments | None = Field(None, description="As in a check. Left out: any.")
    content: JsonText = Field(max_length=MAX_PROMPT_CHARS)


def _require_format(stated: dict[str, Any]) -> dict[str, Any]:
    if stated.get("type") not in ("text", "json_object", "json_schema"):
        raise ValueError("its type must be text, json_object or json_schema")
    named = stated.get("json_schema")
    has_schema = isinstance(named, dict) and isinstance(named.get("schema"), dict)
    if stated["type"] == "json_schema" and not has_schema:
        raise ValueError('it needs "json_schema": {"name": ..., "schema": {...}}')
    return stated


ResponseFormat = Annotated[JsonObject, AfterValidator(_require_format)]
