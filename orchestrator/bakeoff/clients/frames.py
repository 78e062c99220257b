"""What reading a chat stream has in common between the wire formats."""

import json
import math
from collections.abc import Callable
from typing import Any

from bakeoff.clients.calls import CallPiece, is_about_a_call
from bakeoff.clients.pauses import PauseWatch
from bakeoff.clients.protocol import OnText
from bakeoff.clients.stopwatch import Frame, LoopError, Stopwatch
from bakeoff.clients.wire import Wire, WireError, storable
from bakeoff.records.sample import Request, Sample
from bakeoff_judge.grades import Token

_SSE_OTHER = (b":", b"event:", b"id:", b"retry:")
# Ollama's words for a reply that it ended because the model was stuck on one token.
_GAVE_UP = "token repeat limit reached"


async def time_chat(
    wire: Wire,
    path: str,
    body: object,
    to_frame: Callable[[dict[str, Any]], Frame],
    request: Request,
    on_text: OnText | None,
) -> tuple[Sample, WireError | None]:
    stopwatch = Stopwatch(request, on_text)

    def on_line(line: bytes, ms: float) -> None:
        if (message := read_line(wire, line)) is not None:
            with wire.parsing():
                frame = to_frame(message)
            stopwatch.add(ms, frame)

    error = None
    try:
        with PauseWatch() as watch:
            await wire.lines(path, body, on_line)
    except LoopError:
        pass
    except WireError as raised:
        if _GAVE_UP in str(raised):
            stopwatch.looped = True
        elif request.tools and is_about_a_call(raised):
            stopwatch.end_on_unreadable_call(str(raised).partition(": ")[2])
        # A connection that drops or hangs after the last frame has lost nothing of the answer.
        elif not (stopwatch.finished and raised.kind in ("cut", "stalled")):
            error = raised
    if watch.paused and error and error.kind == "stalled":
        error = WireError("cut", "The machine slept, or bakeoff was stopped, during the reply.")
    sample = stopwatch.sample(error.failure if error else None)
    return sample.untimed() if watch.paused else sample, error


def read_line(wire: Wire, line: bytes) -> dict[str, Any] | None:
    """One line of NDJSON or of server-sent events; None where it carries nothing."""
    if line.startswith(b"error:"):
        raise wire.complaint(line.removeprefix(b"error:").decode(errors="replace"))
    line = line.removeprefix(b"data:").lstrip()
    if line in (b"", b"[DONE]") or line.startswith(_SSE_OTHER):
        return None
    with wire.parsing():
        message: dict[str, Any] = json.loads(line.decode(errors="replace"))
        if message.get("error") or message.get("object") == "error":
            raise wire.complaint(message)
    return message


def text_of(value: object) -> str:
    if not isinstance(value, str | None):
        raise TypeError
    return value or ""


def call_pieces(calls: list[dict[str, Any]] | None) -> tuple[CallPiece, ...]:
    """Ollama sends whole calls with an object for arguments; the others send text, bit by bit."""
    pieces = []
    for call in calls or ():
        function = call.get("function") or {}
        arguments = function.get("arguments")
        if not isinstance(arguments, str | None):
            arguments = json.dumps(arguments, ensure_ascii=False)
        index = count_of(call.get("index", function.get("index")))
        name = text_of(function.get("name"))
        pieces.append(CallPiece(index, text_of(call.get("id")), name, arguments or ""))
    return tuple(pieces)


def count_of(value: object) -> int | None:
    return int(value) if isinstance(value, int | float) and 0 <= value < 2**53 else None


def rate_of(tokens: int | None, seconds: float | None) -> float | None:
    """A server's duration leaves out the first token, which its count includes."""
    return (tokens - 1) / seconds if tokens and tokens > 1 and seconds and seconds > 1e-9 else None


def token_choices(entries: list[dict[str, Any]] | None) -> tuple[Token, ...]:
    choices = []
    for entry in entries or ():
        alternatives: dict[str, float] = {}
        for option in (*(entry.get("top_logprobs") or ()), entry):
            logprob = option.get("logprob")
            if logprob is not None and math.isfinite(logprob):
                alternatives.setdefault(storable(option["token"]), logprob)
        choices.append(Token(token=storable(entry["token"]), alternatives=alternatives))
    return tuple(choices)
