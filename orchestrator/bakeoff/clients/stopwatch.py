"""Turns the frames of a streamed reply, in either wire format, into a `Sample`."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from bakeoff.clients.loops import is_looping
from bakeoff.clients.protocol import OnText
from bakeoff.clients.thinking import CLOSE, OPEN, ThinkSplitter
from bakeoff.clients.wire import WireError, storable
from bakeoff.records.sample import Failure, Sample
from bakeoff_judge.grades import Token

MAX_ANSWER_CHARS = 1_000_000
# Chunks closer together than this were buffered on the way, not generated so.
_BURST_GAP_MS = 0.2
# Ollama gives up after 31 equal tokens, of which its parsers may hold a few back.
_REPEATS = 25
_TOLD = ("finish", "tokens", "thinking_tokens", "prompt_tokens", "server_tps", "prefill_ms")


@dataclass(slots=True)
class Frame:
    """One message of a stream. `tokens` counts the whole reply so far."""

    text: str = ""
    thinking: str = ""
    finish: Literal["stop", "length"] | None = None
    tokens: int | None = None
    thinking_tokens: int | None = None
    prompt_tokens: int | None = None
    server_tps: float | None = None
    prefill_ms: float | None = None
    logprobs: tuple[Token, ...] = ()


class _Chunk(NamedTuple):
    ms: float
    thinking: str
    text: str

    @property
    def size(self) -> int:
        return len(self.thinking) + len(self.text)


class LoopError(Exception):
    """Leaves a stream that has nothing new to give."""


class Stopwatch:
    """Does as little as it can while the reply streams, and the arithmetic afterwards."""

    def __init__(self, on_text: OnText | None = None, stop_loops: bool = False) -> None:
        self._on_text = on_text
        self._live = ThinkSplitter()
        self._chunks: list[_Chunk] = []
        self._said: list[str] | None = [] if stop_loops else None
        self._looped = False
        self._logprobs: list[Token] = []
        self._size = 0
        self._total_ms: float | None = None
        self._told = Frame()

    @property
    def finished(self) -> bool:
        return self._told.finish is not None

    def add(self, ms: float, frame: Frame) -> None:
        self._total_ms = ms
        for field in _TOLD:
            if (value := getattr(frame, field)) is not None:
                setattr(self._told, field, value)
        if not (frame.text or frame.thinking):
            return
        chunk = _Chunk(ms, frame.thinking, frame.text)
        self._size += chunk.size
        if self._size > MAX_ANSWER_CHARS:
            raise WireError("garbled", f"The reply passed {MAX_ANSWER_CHARS:,} characters.")
        self._chunks.append(chunk)
        self._logprobs += frame.logprobs
        if self._on_text:
            thinking, text = self._live.feed(frame.text)
            self._show(frame.thinking + thinking, text)
        if self._said is not None:
            self._said.append(frame.thinking + frame.text)
            if is_looping(self._said):
                self._looped = True
                raise LoopError

    def sample(self, failure: Failure | None = None) -> Sample:
        """The result, once the stream has ended: by itself, or by `failure`."""
        self._show(*self._live.flush())
        chunks, told = self._chunks, self._told
        finish: Literal["stop", "length", "repeat"] | None = None if failure else told.finish
        if not (failure or finish):
            if self._looped or _repeats(chunks):
                finish = "repeat"
            else:
                message = "The reply ended before its last frame; see the model server's log."
                failure = Failure(kind="cut", message=message)

        parts = _split(chunks)
        thinking = "".join(part.thinking for part in parts).strip()
        text = "".join(part.text for part in parts)
        thought = any(part.thinking for part in parts)
        answering = (part.ms for part in parts if (part.text.strip() if thought else part.text))
        tokens = told.tokens or len(chunks)
        thinking_tokens = told.thinking_tokens or None
        # Some servers count reasoning that they do not send; it came before the first chunk.
        sent = max(tokens - (0 if thinking else thinking_tokens or 0), 0)
        if thinking and not thinking_tokens:
            answer_chunks = sum(1 for part in parts if part.text)
            thinking_tokens = max(round(tokens * (1 - answer_chunks / len(chunks))), 1)
        window = _window(chunks, sent, finish == "stop") if finish in ("stop", "length") else None
        return Sample(
            text=storable(text.lstrip() if thought else text),
            thinking=storable(thinking),
            finish=finish,
            failure=failure,
            ttft_ms=chunks[0].ms if chunks else None,
            first_answer_ms=next(answering, None),
            total_ms=self._total_ms,
            window_ms=window[0] if window else None,
            window_tokens=window[1] if window else None,
            tokens=tokens if tokens or finish else None,
            thinking_tokens=thinking_tokens,
            prompt_tokens=told.prompt_tokens,
            estimated=bool(chunks) and not told.tokens,
            server_tps=None if failure else told.server_tps,
            prefill_ms=told.prefill_ms,
            logprobs=tuple(self._logprobs),
        )

    def _show(self, thinking: str, text: str) -> None:
        ms = self._total_ms or 0
        if self._on_text and thinking:
            self._on_text(storable(thinking), True, ms)
        if self._on_text and text:
            self._on_text(storable(text), False, ms)


def _repeats(chunks: list[_Chunk]) -> bool:
    last = {(chunk.thinking + chunk.text).strip() for chunk in chunks[-_REPEATS:]}
    return len(chunks) >= _REPEATS and len(last) == 1


def _split(chunks: list[_Chunk]) -> list[_Chunk]:
    """The chunks with inline thinking moved out of their text."""
    splitter = ThinkSplitter()
    before, closed, _ = "".join(chunk.text for chunk in chunks).partition(CLOSE)
    if closed and OPEN not in before and not any(chunk.thinking for chunk in chunks):
        splitter.feed(OPEN)  # Some chat templates put the opening tag in the prompt.
    if not closed and not before.lstrip().startswith(OPEN):
        return chunks
    parts = []
    for chunk in chunks:
        thinking, text = splitter.feed(chunk.text)
        parts.append(_Chunk(chunk.ms, chunk.thinking + thinking, text))
    return [*parts, _Chunk(chunks[-1].ms, *splitter.flush())]


def _window(chunks: list[_Chunk], tokens: int, stopped: bool) -> tuple[float, float] | None:
    """The milliseconds and tokens from the first arrival to the last; None for a burst."""
    count = len(chunks)
    lead = 1
    while lead < count and chunks[lead].ms - chunks[lead - 1].ms < _BURST_GAP_MS:
        lead += 1
    if lead >= count:
        return None
    # Most servers count the end-of-text token, which no chunk carries.
    if stopped and tokens > count and tokens % count:
        tokens -= 1
    later = (tokens - _tokens_in_first(chunks, tokens)) * (count - lead) / (count - 1)
    ms = chunks[-1].ms - chunks[lead - 1].ms
    return (ms, later) if later and ms >= later * _BURST_GAP_MS else None


def _tokens_in_first(chunks: list[_Chunk], tokens: int) -> float:
    """Servers give only the total, so take it as a usual chunk unless its length says otherwise."""
    count = len(chunks)
    if tokens <= count:
        return tokens / count
    per_char = tokens / sum(chunk.size for chunk in chunks)
    usual = round((tokens - chunks[-1].size * per_char) / (count - 1))
    by_length = chunks[0].size * per_char
    first = usual if 0.6 * usual < by_length < 1.5 * (usual + 1) else round(by_length)
    return min(max(first, 1), tokens - count + 1)
