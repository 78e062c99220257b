"""Rows that hold a conversation: logged requests, batch files, fine-tuning sets and ShareGPT."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from pydantic import JsonValue

from bakeoff_judge.checks.limits import MAX_CHECKS, walk
from bakeoff_judge.checks.reading.options import letter_of, truth_of
from bakeoff_judge.checks.reading.thinking import strip_thinking
from bakeoff_judge.checks.shorthand import check_for
from bakeoff_judge.checks.spec import ChoiceCheck, JsonCheck, NumberCheck
from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.columns import GRADING_FIELDS, RANKS, field_of, plain
from bakeoff_judge.importers.contents import unpacked
from bakeoff_judge.importers.expectations import is_short
from bakeoff_judge.importers.limits import Budget
from bakeoff_judge.importers.logged_requests import (
    is_conversation,
    messages_of,
    reply_of,
    request_settings,
)
from bakeoff_judge.importers.source import Fields, LeftOut, Row, as_text, mapping, mappings
from bakeoff_judge.importers.wishes import Wishes
from bakeoff_judge.messages import Message

REQUESTS = ("request", "requestbody", "req", "body", "kwargs", "input", "inputs")
RESPONSES = (
    "response",
    "responsebody",
    "res",
    "output",
    "outputs",
    "completion",
    "preferredoutput",
)
TURNS = ("messages", "conversations", "conversation", "input", "prompt")
SETTINGS = ("tools", "functions", "toolchoice", "responseformat", "paralleltoolcalls", "model")
ENVELOPE = {"choices", "output", "role", "error"}
# Of a log's many columns, those that someone added for us. A proxy's `target` is no key.
OURS = {(field, 0) for field in ("id", "category", *GRADING_FIELDS)}


def with_batch_replies(rows: Iterable[Row]) -> Iterator[Row]:
    """A batch's requests and its results come as two files, which the user joins end to end."""
    requests: list[Row] = []
    results: dict[str, Row] = {}
    for row in rows:
        if "custom_id" not in row.fields:
            yield row
        elif "response" in row.fields and not any(plain(n) in REQUESTS + TURNS for n in row.fields):
            results[as_text(row.fields["custom_id"])] = row
        else:
            requests.append(row)
    if results and not requests:
        raise InputError(
            "it holds a batch's results but not its requests; put the lines of both in one file"
        )
    for row in requests:
        result = results.pop(as_text(row.fields["custom_id"]), None)
        reply = {"response": result.fields["response"]} if result else {}
        yield replace(row, fields=row.fields | reply)


def translate(fields: Fields, wishes: Wishes, budget: Budget) -> list[Fields] | None:
    """One entry for each reply to ask for. None for a row that holds no conversation."""
    names = {plain(name): name for name in fields}
    chosen = plain(wishes.columns.get("prompt", ""))
    found = None if wishes.template else _find_request(fields, names, chosen)
    if found is None:
        return None
    column, request = found
    unnamed = (names[name] for name in RESPONSES if name in names.keys() - wishes.names)
    response = next(unnamed, None)
    if response or not is_conversation(unpacked(fields[column])):
        rest = {name: value for name, value in fields.items() if RANKS.get(plain(name)) in OURS}
    else:
        rest = {n: v for n, v in fields.items() if n != column and plain(n) not in SETTINGS}
    is_graded = bool(wishes.fields or "expected" in wishes.columns) or any(
        field_of(name) in GRADING_FIELDS and value not in (None, "", [])
        for name, value in rest.items()
    )
    if fields.get("custom_id"):
        rest = {n: v for n, v in rest.items() if field_of(n) != "id"} | {"id": fields["custom_id"]}
    messages = _history(request)
    settings = request_settings(request)
    if response:
        reply, model = _response(fields[response])
        model = model or request.get("model") or fields.get("model")
        turns = [_turn(messages, reply, model, settings, is_graded)]
    elif messages[-1]["role"] == "assistant":
        ends = _reply_positions(messages)[-1 if is_graded else 0 :]
        turns = []
        for end in ends:
            budget.spend(end, len(as_text([[*messages[:end]], settings])))
            turns.append(_turn(messages[:end], messages[end], None, settings, is_graded))
    else:
        turns = [_asking(messages) | settings]
    if chosen:
        turns = [{column if n == "prompt" else n: v for n, v in turn.items()} for turn in turns]
    return [_numbered(rest, number) | turn for number, turn in enumerate(turns, 1)]


def _find_request(fields: Fields, names: dict[str, str], chosen: str) -> tuple[str, Fields] | None:
    for name in filter(names.__contains__, [chosen] if chosen else TURNS):
        if is_conversation(turns := unpacked(fields[names[name]])):
            return names[name], mapping(fields.get("model_parameters")) | fields | {
                "messages": turns
            }
    for name in filter(names.__contains__, [chosen] if chosen else REQUESTS):
        body = _body(fields[names[name]])
        if is_conversation(body.get("messages")) or is_conversation(body.get("input")):
            return names[name], body
        if "model" in body and ("input" in body or "prompt" in body):
            return names[name], body
    is_pair = "request" in fields and isinstance(fields.get("response"), dict)
    if is_pair and not isinstance(fields["request"], str) and not chosen:
        raise LeftOut("it is not a chat request")
    return None


def _body(value: JsonValue) -> Fields:
    outer = mapping(unpacked(value))
    return mapping(unpacked(outer.get("body") or outer.get("json"))) or outer


def _history(request: Fields) -> list[Fields]:
    if "embed" in as_text(request.get("model")):
        raise LeftOut("it is not a chat request")
    if request.get("previous_response_id"):
        raise LeftOut("its history is kept by its provider")
    turns = request.get("messages") or request.get("input") or request.get("prompt")
    messages = messages_of(turns)
    if not any(message["role"] == "user" for message in messages):
        raise LeftOut("none of its messages is the user's")
    system = request.get("instructions")
    return [{"role": "system", "content": system}, *messages] if system else messages


def _response(value: JsonValue) -> tuple[Fields, JsonValue]:
    response = unpacked(value)
    if "body" in (wrapper := mapping(response)):
        response = unpacked(wrapper["body"])
    # A reply that is logged as its bare text may be JSON.
    is_envelope = not isinstance(value, str) or any(
        entry.keys() & ENVELOPE for entry in mappings(response) or [mapping(response)]
    )
    reply = reply_of(response if is_envelope or wrapper.keys() & {"body"} else value)
    if reply is None or not _says_something(reply):
        raise LeftOut("it has no reply, as when a request fails")
    return reply, mapping(response).get("model")


def _says_something(message: Fields) -> bool:
    return bool(as_text(message.get("content")).strip() or message.get("tool_calls"))


def _reply_positions(messages: list[Fields]) -> list[int]:
    first = [message["role"] for message in messages].index("user")
    positions = [
        position
        for position, message in enumerate(messages)
        if position > first
        and message["role"] == "assistant" != messages[position - 1]["role"]
        and message.get("weight") != 0
        and _says_something(message)
    ]
    if not positions:
        raise LeftOut("it has no reply, as when a request fails")
    return positions


def _asking(messages: list[Fields]) -> Fields:
    last = Message.model_validate(messages[-1])
    if last.role == "assistant":
        raise LeftOut("it begins the reply for the model")
    return {"prompt": last.content if last.role == "user" else "", "messages": [*messages]}


def _turn(
    messages: list[Fields], logged: Fields, model: JsonValue, settings: Fields, is_graded: bool
) -> Fields:
    reply = Message.model_validate(logged)
    turn = _asking(messages) | settings
    turn["logged"] = reply.model_dump(mode="json") | {"model": model or None}
    if is_graded:
        return turn
    reply = reply.model_copy(update={"content": strip_thinking(reply.content).strip()})
    if reply.tool_calls:
        checks = _call_checks(reply, settings["tools"])
    else:
        told = (as_text(m.get("content")) for m in messages if m["role"] == "system")
        checks = _text_checks(reply.content, "\n\n".join([*told, as_text(turn["prompt"])]))
    return turn | {"reference": reply.text, "checks": checks}


def _call_checks(reply: Message, tools: JsonValue) -> list[JsonValue]:
    offered = [mapping(tool.get("function")).get("name") for tool in mappings(tools)]
    checks: list[JsonValue] = []
    for call in reply.tool_calls:
        arguments = unpacked(call.function.arguments or "{}")
        if call.function.name not in offered or not isinstance(arguments, dict):
            return []
        # No two models word a free text alike.
        fair: Fields = {n: v if _is_exact(v) else {"$any": True} for n, v in arguments.items()}
        checks.append({"type": "tool_call", "name": call.function.name, "arguments": fair})
    return checks if len(checks) <= MAX_CHECKS else []


def _text_checks(text: str, question: str) -> list[JsonValue]:
    """A check only where any other answer is a different answer, and not just other words."""
    with suppress(ValueError):
        check = check_for(text, question)
        if isinstance(check, ChoiceCheck):
            is_exact = bool(check.options or letter_of(text)) or truth_of(text) is not None
        else:
            is_exact = isinstance(check, JsonCheck | NumberCheck) and _is_exact(check.value)
        if check and is_exact:
            return [check.model_dump(mode="json")]
    return []


def _is_exact(value: JsonValue) -> bool:
    with suppress(ValueError):
        return all(is_short(item) for item in walk(value) if isinstance(item, str))
    return False


def _numbered(fields: Fields, turn: int) -> Fields:
    ids = [name for name, value in fields.items() if field_of(name) == "id" and as_text(value)]
    return fields | {name: f"{as_text(fields[name])}-{turn}" for name in ids if turn > 1}
