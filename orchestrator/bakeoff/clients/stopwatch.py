"""Turns the frames of a streamed reply, in either wire format, into a `Sample`."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, NamedTuple

from bakeoff.clients.calls import CallPiece, joined, malformed
from bakeoff.clients.loops import LEAST_EQUAL_CALLS, is_looping, makes_progress, words_of
from bakeoff.clients.protocol import OnText
from bakeoff.clients.thinking import ThinkSplitter
from bakeoff.clients.wire import WireError, storable
from bakeoff.records.sample import Failure, Request, Sample
from bakeoff_judge.checks.reading.thinking import MARKUP, opened_by_template
from bakeoff_judge.grades import Token
from bakeoff_judge.messages import ToolCall

MAX_ANSWER_CHARS = 1_000_000
# Chunks closer together than this were buffered on the way, not generated so.
_BURST_GAP_MS = 0.2
# Ollama gives up after 31 equal tokens, of which its parsers may hold a few back.
_REPEATS = 25
_CHUNKS_BETWEEN_LOOKS = 64
# So few unsent tokens are a control token or part of a character, not thinking.
_HELD_BACK = 4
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
    calls: tuple[CallPiece, ...] = ()


class _Chunk(NamedTuple):
    ms: float
    thinking: str
    text: str
    call: str = ""

    @property
    def size(self) -> int:
        return len(self.thinking) + len(self.text) + len(self.call)


class LoopError(Exception):
    """Leaves a stream that has nothing new to give."""


class Stopwatch:
    """Does as little as it can while the reply streams, and the arithmetic afterwards."""

    def __init__(self, request: Request, on_text: OnText | None = None) -> None:
        self._request = request
        self._prompt = "\n".join(message.content for message in request.messages)
        self._prompt_words = frozenset(words_of(self._prompt) if request.stop_loops else ())
        self._on_text = on_text
        self._live = ThinkSplitter()
        self._chunks: list[_Chunk] = []
        self._said: list[str] = []
        self._pieces: list[CallPiece] = []
        self._whole_calls: Counter[tuple[str, str]] = Counter()
        self._unreadable: str | None = None
        self.looped = False
        # Where a server counts as it goes, the tokens that it wrote before any that it sent.
        self._unsent = 0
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
        if not (frame.text or frame.thinking or frame.calls):
            if not (self._chunks or self.finished):
                self._unsent = self._told.tokens or 0
            return
        call = "".join(piece.name + piece.arguments or " " for piece in frame.calls)
        chunk = _Chunk(ms, frame.thinking, frame.text, call)
        self._size += chunk.size
        if self._size > MAX_ANSWER_CHARS:
            raise WireError("garbled", f"The reply passed {MAX_ANSWER_CHARS:,} characters.")
        self._chunks.append(chunk)
        self._logprobs += frame.logprobs
        self._pieces += frame.calls
        for piece in frame.calls:
            if piece.name and piece.arguments.endswith("}"):
                self._whole_calls[piece.name, piece.arguments] += 1
        if self._on_text:
            thinking, text = self._live.feed(frame.text)
            self._show(frame.thinking + thinking, text + call)
        self._said.append(frame.thinking + frame.text + call)
        if self._gets_nowhere():
            self.looped = True
            raise LoopError

    def end_on_unreadable_call(self, complaint: str) -> None:
        self._unreadable, self._told.finish = complaint, "stop"

    def sample(self, failure: Failure | None = None) -> Sample:
        """The result, once the stream has ended: by itself, or by `failure`."""
        self._show(*self._live.flush())
        chunks, told = self._chunks, self._told
        finish: Literal["stop", "length", "repeat"] | None = None if failure else told.finish
        if not (failure or finish):
            if self.looped or _repeats(chunks):
                finish = "repeat"
            else:
                message = "The reply ended before its last frame; see the model server's log."
                failure = Failure(kind="cut", message=message)

        parts = _split(chunks, self._prompt)
        thinking = "".join(part.thinking for part in parts).strip()
        text = "".join(part.text for part in parts)
        thought = any(part.thinking for part in parts)
        answering = (p.ms for p in parts if p.call or (p.text.strip() if thought else p.text))
        tokens = told.tokens or len(chunks)
        calls = self._calls(is_blank=finish == "stop" and not text.strip())
        # Nothing streams while a call is written, so the chunks show neither its pace nor its size.
        held_back = bool(self._whole_calls or (calls and not self._pieces))
        thinking_tokens = told.thinking_tokens or None
        # Some servers count reasoning that they do not send; it came before the first chunk.
        unsent = (0 if thinking else thinking_tokens) or self._unsent
        if finish == "length" and not (chunks or self._request.tools):
            unsent = tokens
        sent = max(tokens - unsent, 0)
        if not thinking:
            thinking_tokens = thinking_tokens or (unsent if unsent > _HELD_BACK else None)
        elif held_back:
            thinking_tokens = thinking_tokens or min(sum(1 for p in parts if p.thinking), tokens)
        elif not thinking_tokens:
            answer_chunks = sum(1 for part in parts if part.text or part.call)
            thinking_tokens = max(round(tokens * (1 - answer_chunks / len(chunks))), 1)
        timed = finish in ("stop", "length") and not held_back
        window = _window(chunks, sent, finish == "stop") if timed else None
        return Sample(
            text=storable(text.lstrip() if thought else text),
            thinking=storable(thinking),
            tool_calls=calls,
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

    def _calls(self, is_blank: bool) -> tuple[ToolCall, ...]:
        calls, told = joined(self._pieces), self._told
        if self._unreadable is not None:
            return (*calls, malformed(self._unreadable))
        # Ollama drops a call that it cannot read, or that names no tool on offer, without a word.
        dropped = (told.tokens or 0) - len(self._chunks) - (told.thinking_tokens or self._unsent)
        if self._request.tools and is_blank and not calls and dropped > _HELD_BACK:
            return (malformed(f"{dropped} tokens that the server could not read and dropped"),)
        return calls

    def _gets_nowhere(self) -> bool:
        said, start = self._said, self._request.progress_from
        if self._request.stop_loops and self._whole_calls:
            last = self._pieces[-1]
            if self._whole_calls[last.name, last.arguments] >= LEAST_EQUAL_CALLS:
                return True
        if self._request.stop_loops and is_looping(said, self._prompt_words):
            return True
        due = start is not None and len(said) > start and len(said) % _CHUNKS_BETWEEN_LOOKS == 0
        return due and not makes_progress("".join(said[-2000:]))

    def _show(self, thinking: str, text: str) -> None:
        ms = self._total_ms or 0
        if self._on_text and thinking:
            self._on_text(storable(thinking), True, ms)
        if self._on_text and text:
            self._on_text(storable(text), False, ms)


def _repeats(chunks: list[_Chunk]) -> bool:
    last = {(chunk.thinking + chunk.text + chunk.call).strip() for chunk in chunks[-_REPEATS:]}
    return len(chunks) >= _REPEATS and len(last) == 1


def _split(chunks: list[_Chunk], prompt: str) -> list[_Chunk]:
    """The chunks with inline thinking moved out of their text."""
    splitter = ThinkSplitter()
    whole = "".join(chunk.text for chunk in chunks)
    if not whole.lstrip().startswith(tuple(MARKUP)):
        opening = opened_by_template(whole, prompt)
        if not opening or any(chunk.thinking for chunk in chunks):
            return chunks
        splitter.feed(opening)
    parts = []
    for chunk in chunks:
        thinking, text = splitter.feed(chunk.text)
        parts.append(_Chunk(chunk.ms, chunk.thinking + thinking, text, chunk.call))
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
