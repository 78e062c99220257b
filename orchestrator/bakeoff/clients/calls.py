"""Tool calls on the wire: how each format is sent them, and how a stream's pieces become calls."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bakeoff.clients.wire import WireError, storable
from bakeoff.records.sample import Request
from bakeoff_judge.messages import FunctionCall, Message, ToolCall

# How the parsers of Ollama, llama-server and hosts complain of what a model wrote as a call.
_UNREADABLE = re.compile(
    r"pars\w+ (?:\w+ )?tool.?call|tool.?call pars|invalid tool call|tool.use.failed"
    r"|failed to call a function|failed to parse (?:XML|JSON|input at pos)|XML syntax error"
    r"|expected element type <|does not match the expected \S+ format|empty function name",
    re.IGNORECASE,
)


@dataclass(slots=True)
class CallPiece:
    """A whole call, or a part of the one with this index."""

    index: int | None
    id: str
    name: str
    arguments: str


def joined(pieces: Sequence[CallPiece]) -> tuple[ToolCall, ...]:
    calls: list[list[CallPiece]] = []
    latest: dict[int | None, list[CallPiece]] = {}
    for piece in pieces:
        parts = latest.get(piece.index)
        if parts is None or _starts_another(parts[0], piece):
            calls.append(parts := [])
            latest[piece.index] = parts
        parts.append(piece)
    return tuple(
        ToolCall(
            id=storable(parts[0].id),
            function=FunctionCall(
                name=storable(next((part.name for part in parts if part.name), "")),
                arguments=storable("".join(part.arguments for part in parts)) or "{}",
            ),
        )
        for parts in calls
    )


def _starts_another(first: CallPiece, piece: CallPiece) -> bool:
    """Some servers give every call the same index or none, and some repeat the name and id."""
    return bool(piece.name and first.name) and not (piece.id and piece.id == first.id)


def malformed(problem: str) -> ToolCall:
    return ToolCall(function=FunctionCall(name="", arguments=problem))


def is_about_a_call(error: WireError) -> bool:
    """Whether the server is well, and could not read what the model wrote."""
    return error.kind in ("crashed", "refused") and bool(_UNREADABLE.search(str(error)))


def tools_of(request: Request) -> list[dict[str, Any]] | None:
    return [tool.model_dump(exclude_none=True) for tool in request.tools] or None


def ollama_messages(messages: Sequence[Message]) -> list[dict[str, Any]]:
    sent = []
    names: dict[str | None, str] = {}
    for message in messages:
        fields = _fields(message, as_text=False)
        names |= {call.id: call.function.name for call in message.tool_calls}
        if message.tool_call_id in names:
            fields["tool_name"] = names[message.tool_call_id]
        sent.append(fields | ({"thinking": message.thinking} if message.thinking else {}))
    return sent


def openai_messages(messages: Sequence[Message], *, with_thinking: bool) -> list[dict[str, Any]]:
    # llama-server reads the first of these; vLLM and Ollama read the second.
    names = ("reasoning_content", "reasoning") if with_thinking else ()
    return [
        _fields(message, as_text=True)
        | {name: message.thinking for name in names if message.thinking}
        for message in messages
    ]


def _fields(message: Message, *, as_text: bool) -> dict[str, Any]:
    fields: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.tool_calls:
        fields["tool_calls"] = [_call(call, as_text) for call in message.tool_calls]
    if message.tool_call_id:
        fields["tool_call_id"] = message.tool_call_id
    return fields


def _call(call: ToolCall, as_text: bool) -> dict[str, Any]:
    """Servers refuse a history that holds arguments which are not a JSON object."""
    text = call.function.arguments
    try:
        arguments = {**json.loads(text)}
    except (ValueError, TypeError, RecursionError):
        text, arguments = "{}", {}
    function = {"name": call.function.name, "arguments": text if as_text else arguments}
    return {"id": call.id, "type": "function", "function": function}
