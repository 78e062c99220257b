"""Requests and replies of OpenAI's chat and Responses APIs, in the chat API's one spelling."""

import json
from collections import defaultdict

from pydantic import JsonValue

from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.contents import unpacked
from bakeoff_judge.importers.documents import numbered_lines
from bakeoff_judge.importers.source import Fields, LeftOut, as_text, mapping, mappings
from bakeoff_judge.messages import MAX_MESSAGES

_ROLES = {
    "human": "user",
    "developer": "system",
    **dict.fromkeys(("gpt", "chatgpt", "ai", "model", "bot"), "assistant"),
    **dict.fromkeys(("observation", "function"), "tool"),
}
_MEDIA = ("image", "audio", "file", "video")


def is_conversation(value: JsonValue) -> bool:
    first = mapping(value[0]) if isinstance(value, list) and value else {}
    return "role" in first or {"from", "value"} <= first.keys()


def messages_of(turns: JsonValue) -> list[Fields]:
    """Calls and their results get ids where they have none, since servers demand them."""
    if isinstance(turns, list) and len(turns) > MAX_MESSAGES:
        raise InputError(f"it has more than {MAX_MESSAGES:,} messages; shorten the conversation")
    messages: list[Fields] = []
    unanswered: list[JsonValue] = []
    for turn in turns if isinstance(turns, list) else [turns]:
        message = _message(turn if isinstance(turn, dict) else {"role": "user", "content": turn})
        if message is None:
            continue
        calls = mappings(message.get("tool_calls"))
        # The Responses API lists each of a turn's calls as an item of its own.
        if calls and mapping(turn).get("type") == "function_call" and _ends_with_reply(messages):
            message = messages.pop()
            calls = [*mappings(message.get("tool_calls")), *calls]
        if calls:
            calls = [
                call | {"id": call.get("id") or f"call_{len(messages)}_{n}"}
                for n, call in enumerate(calls)
            ]
            message, unanswered = message | {"tool_calls": [*calls]}, [c["id"] for c in calls][::-1]
        if message["role"] == "tool" and unanswered:
            message["tool_call_id"] = message.get("tool_call_id") or unanswered.pop()
        messages.append(message)
    return messages


def _ends_with_reply(messages: list[Fields]) -> bool:
    return bool(messages) and messages[-1]["role"] == "assistant"


def _message(turn: Fields) -> Fields | None:
    kind = as_text(turn.get("role") or turn.get("from") or turn.get("type")).lower()
    content = turn.get("content", turn.get("value"))
    if kind == "reasoning":
        return None
    if kind == "function_call_output":
        return {"role": "tool", "content": turn.get("output"), "tool_call_id": turn.get("call_id")}
    if kind == "function_call":
        called = unpacked(turn["value"]) if "value" in turn else turn
        calls = mappings(called) or [mapping(called)]
        return {
            "role": "assistant",
            "tool_calls": [{"id": call.get("call_id"), "function": call} for call in calls],
        }
    if any(word in as_text(part.get("type")) for part in mappings(content) for word in _MEDIA):
        raise LeftOut("it holds an image, a sound or a file")
    message = turn | {"role": _ROLES.get(kind, kind), "content": content or turn.get("refusal")}
    if turn.get("function_call") and not turn.get("tool_calls"):
        message["tool_calls"] = [{"function": turn["function_call"]}]
    return message


def request_settings(request: Fields) -> Fields:
    """The tools and the response format, under a case's names."""
    listed = unpacked(request.get("tools") or request.get("functions"))
    tools: list[JsonValue] = [t if "function" in t else {"function": t} for t in mappings(listed)]
    if any(tool.get("type", "function") != "function" for tool in mappings(listed)):
        raise LeftOut("it offers a tool that only its provider runs, such as web search")
    stated = unpacked(request.get("response_format")) or mapping(request.get("text")).get("format")
    if "schema" in (flat := mapping(stated)) and flat.get("type") == "json_schema":
        named: Fields = {name: value for name, value in flat.items() if name != "type"}
        stated = {"type": "json_schema", "json_schema": named}
    return {
        "tools": None if request.get("tool_choice") == "none" else tools or listed or None,
        "response_format": None if mapping(stated).get("type") == "text" else stated or None,
    }


def reply_of(response: JsonValue) -> Fields | None:
    """The assistant's message in a response, whole or streamed."""
    if isinstance(response, str) and response.startswith("data:"):
        response = [unpacked(line.removeprefix("data:")) for _, line in numbered_lines(response)]
    body = mapping(response)
    if chunks := [chunk for chunk in mappings(response) if "choices" in chunk]:
        return _assembled(chunks)
    if choices := mappings(body.get("choices")):
        response = choices[0].get("message") or choices[0].get("text")
    elif body.keys() & {"message", "output"}:
        response = mapping(body.get("message")) or body.get("output")
    if isinstance(response, dict):
        response = {"role": "assistant"} | response
    if isinstance(response, str):
        return {"role": "assistant", "content": response}
    replies = [m for m in messages_of(response or []) if m["role"] == "assistant"]
    return replies[-1] if replies else None


def _assembled(chunks: list[Fields]) -> Fields:
    text: list[str] = []
    calls: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for choice in (choice for chunk in chunks for choice in mappings(chunk["choices"])):
        delta = {} if choice.get("index") else mapping(choice.get("delta"))
        text.append(_piece(delta.get("content")))
        for call in mappings(delta.get("tool_calls")):
            for name, piece in mapping(call.get("function")).items():
                calls[as_text(call.get("index"))][name].append(_piece(piece))
    return {
        "role": "assistant",
        "content": "".join(text),
        "tool_calls": [
            {"function": {name: "".join(pieces) for name, pieces in call.items()}}
            for call in calls.values()
        ],
    }


def _piece(value: JsonValue) -> str:
    return value if isinstance(value, str) else json.dumps(value) if value else ""
