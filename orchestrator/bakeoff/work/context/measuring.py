"""Stepping up the prompt length, to find how much context a model can really use."""

import random
import re
from dataclasses import dataclass

from bakeoff.records.errors import OutsideError
from bakeoff.records.events import Stepped
from bakeoff.records.plan import Sweep
from bakeoff.records.sample import Failure, Message, Sample
from bakeoff.serving.entrant_job import EntrantJob
from bakeoff.serving.served_model import stated_think
from bakeoff.work.context.usable import is_measured, recall_verdict
from bakeoff.work.speed.measuring import PROBE_TOKENS, WARMUP_TOKENS, nonce

FIRST_CTX = 512
UNKNOWN_TRAINED_CTX = 32_768
# Of the context that the reply leaves, what the prompt aims to fill.
FILL = 0.9
TRIES = 2
_RECALL_TOKENS = 32
_OUT_OF_MEMORY = re.compile(r"memory|\boom\b|alloc", re.I)

_ROOMS = (
    "cellar", "attic", "kitchen", "library", "garden",
    "garage", "pantry", "office", "studio", "chapel",
)  # fmt: skip
_WHO = ("A farmer", "The baker", "An old sailor", "The teacher", "A young painter", "The mayor")
_DID = ("walked past", "talked about", "sketched", "waited beside", "remembered", "swept")
_WHAT = ("the stone bridge", "the market", "a red barn", "the mill", "an orchard", "the quay")
_WHEN = ("at dawn", "after lunch", "in the rain", "before dusk", "on Sunday", "last spring")


@dataclass(frozen=True)
class _Haystack:
    text: str
    codes: dict[str, int]

    @classmethod
    def of(cls, characters: int, seed: int) -> "_Haystack":
        """Idle sentences, with a code planted at each of ten depths."""
        rng = random.Random(characters + seed)
        codes = dict(zip(_ROOMS, rng.sample(range(1000, 10_000), len(_ROOMS)), strict=True))
        lines = [f"{nonce()} Read these notes.\n\n"]
        written = 0
        for depth, fact in enumerate([*codes.items(), None]):
            while written < min((depth + 0.5) / len(codes), 1) * characters:
                lines.append(" ".join(map(rng.choice, (_WHO, _DID, _WHAT, _WHEN))) + ". ")
                written += len(lines[-1])
            if fact:
                lines.append(f"The door code of the {fact[0]} is {fact[1]}. ")
                written += len(lines[-1])
        return cls("".join(lines).rstrip() + "\n\n", codes)


async def sweep_context(job: EntrantJob) -> None:
    state, sweep = job.state, job.run.plan.work
    assert isinstance(sweep, Sweep)
    if not job.model.is_open:
        await job.model.open()
    trained = job.model.serving.model.trained_context
    top = min(sweep.max_ctx or trained or UNKNOWN_TRAINED_CTX, trained or 2**21)
    sizes = [size for power in range(13) if (size := FIRST_CTX << power) < top] + [top]
    tokens_per_character = 0.35
    for done, ctx in enumerate(sizes):
        job.journal.live.expect(job.label, done, len(sizes))
        job.show("probing", f"context {ctx:,}")
        characters = int((ctx - PROBE_TOKENS) * FILL / tokens_per_character)
        for _ in range(TRIES):
            if ctx in state.steps and is_measured(state.steps[ctx]):
                break
            if ctx in state.steps and (failure := state.steps[ctx].sample.failure):
                characters = characters * 2 // 3 if failure.kind == "too_long" else characters
            await job.journal.record(await _step(job, ctx, characters))
        sample = state.steps[ctx].sample
        if sample.failure:
            # A server that has gone away says nothing about this length; asking it raises.
            await job.model.client.version()
        if sample.failure or (sample.ttft_ms or 0) > sweep.max_wait_s * 1000:
            return
        if sample.prompt_tokens:
            tokens_per_character = sample.prompt_tokens / characters


async def _step(job: EntrantJob, ctx: int, characters: int) -> Stepped:
    haystack = _Haystack.of(characters, seed=1)
    try:
        await job.model.load(ctx=ctx)
    except OutsideError as error:
        timed = Sample(failure=Failure(kind="refused", message=str(error)))
    else:
        await _ask(job, f"{nonce()} Say hello.", WARMUP_TOKENS)
        story = f"{haystack.text}Write a long story based on these notes."
        timed = await _ask(job, story, PROBE_TOKENS)
    step = Stepped(entrant=job.label, ctx=ctx, sample=timed, planted=len(_ROOMS), recalled=None)
    if timed.failure:
        cause = f"{timed.failure.message} {await job.model.server.cause_of_death() or ''}"
        return step.model_copy(update={"out_of_memory": bool(_OUT_OF_MEMORY.search(cause))})
    await job.model.read_memory()
    serving, first = job.model.serving, await _recalled(job, haystack)
    found = {"recalled": first, "residency": serving.residency, "memory": serving.memory}
    step = step.model_copy(update=found)
    if first is None or recall_verdict([step]) is not None:
        return step
    # Neither surely good nor surely bad, so it is worth reading a second prompt of this length.
    more = await _recalled(job, _Haystack.of(characters, seed=2))
    both = {"planted": 2 * len(_ROOMS), "recalled": first + (more or 0)}
    return step if more is None else step.model_copy(update=both)


async def _recalled(job: EntrantJob, haystack: _Haystack) -> int | None:
    """The questions share their start, so the server's cache makes all but the first cheap."""
    recalled = 0
    for room, code in haystack.codes.items():
        question = f"{haystack.text}What is the door code of the {room}?"
        reply = await _ask(job, question, _RECALL_TOKENS, think=False)
        if reply.failure or (reply.thinking_tokens and not reply.text):
            return None
        recalled += set(re.findall(r"\b\d{4}\b", reply.text)) == {str(code)}
    return recalled


async def _ask(job: EntrantJob, prompt: str, max_tokens: int, *, think: bool = True) -> Sample:
    request = job.model.request([Message(role="user", content=prompt)], max_tokens)
    if request.think and not think:
        least = stated_think(False, job.model.serving.model)
        room = PROBE_TOKENS if least else max_tokens
        request = request.model_copy(update={"think": least, "max_tokens": room})
    return await job.chat(request)
