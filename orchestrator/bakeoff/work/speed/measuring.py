"""Timing a model while nothing else of ours runs."""

import secrets
import sys
from dataclasses import dataclass
from time import monotonic, process_time

import psutil

from bakeoff.records.errors import OutsideError
from bakeoff.records.events import Probed, Served, Timed
from bakeoff.records.sample import Message, Sample
from bakeoff.scoring.probes import MIN_PROBES, is_steady
from bakeoff.serving.entrant_job import EntrantJob
from bakeoff.serving.served_model import ServedModel
from bakeoff.serving.thinker_options import as_thinker
from bakeoff.work.answers.token_caps import GROWTH, MOST_FOR_THINKING

PROBE_TOKENS = 128
WARMUP_TOKENS = 8
MAX_PROBES = 12
# Beside Quality's interval, the little that later probes add is not worth the wait.
MAX_PROBING_S, MAX_PROBING_BEFORE_A_SUITE_S = 10, 5
MAX_FAILURES = 2

_INVITATION = (
    "Write a long, detailed essay on how a small harbour town changed over three hundred years. "
    "Describe its fishing, its trade, its railway, its schools and its festivals, giving each a "
    "full paragraph, and then discuss at length what the next century may bring."
)


def nonce() -> str:
    """Starts a timed prompt, so that no cache has seen it. Digits always cost the same tokens."""
    return f"{secrets.randbelow(9 * 10**7) + 10**7}."


async def probe(job: EntrantJob) -> None:
    """For a model that has just been loaded."""
    label, model = job.label, job.model
    job.show("probing", "warming up")
    warmup = await _ask(job, WARMUP_TOKENS)
    await model.read_memory()
    await job.journal.record(
        Served(entrant=label, purpose="probes", serving=model.serving),
        Probed(entrant=label, warmup=True, sample=warmup),
    )
    before = await _Counters.read(model)
    samples: list[Sample] = []
    failures, last, cap = 0, warmup, PROBE_TOKENS
    deadline = before.clock + (MAX_PROBING_BEFORE_A_SUITE_S if job.run.cases else MAX_PROBING_S)
    while not _enough(samples, deadline):
        # After a crash the server loads the model again, which must not be timed.
        rewarm = last.failure is not None
        if last.failure:
            failures += 1
            if failures > MAX_FAILURES or await model.is_lost(last.failure):
                raise OutsideError(await model.explain(last.failure.message))
        job.show("probing", f"probe {len(samples) + 1}")
        last = await _ask(job, WARMUP_TOKENS if rewarm else cap)
        # Some servers send nothing until the thinking is over.
        unseen = last.finish == "length" and not (rewarm or last.text or last.thinking)
        if needs_room := unseen and cap < MOST_FOR_THINKING:
            cap *= GROWTH
        was_paused = last.total_ms is None and not (last.failure or unseen)
        skipped = rewarm or needs_room or was_paused
        await job.journal.record(Probed(entrant=label, warmup=skipped, sample=last))
        if not skipped and not last.failure:
            samples.append(last)
    if all(sample.ttft_ms is None for sample in samples):
        raise OutsideError("It wrote nothing in reply to any probe; check its chat template.")
    conditions = _conditions(job, before, await _Counters.read(model))
    await job.journal.record(*([as_thinker(job.state)] if job.state.is_thinker else []), conditions)


async def shows_thinking(job: EntrantJob) -> bool:
    """Asks something so easy that any thinking will end, and its closing tag be seen."""
    question = Message(role="user", content="Reply with just one word: ready.")
    request = job.model.request([question], job.run.plan.thinking_tokens + WARMUP_TOKENS)
    sample = await job.model.client.chat(request.model_copy(update={"progress_from": PROBE_TOKENS}))
    return bool(sample.thinking_tokens)


def _enough(samples: list[Sample], deadline: float) -> bool:
    if len(samples) < MIN_PROBES:
        return False
    return len(samples) >= MAX_PROBES or monotonic() > deadline or is_steady(samples)


async def _ask(job: EntrantJob, max_tokens: int) -> Sample:
    message = Message(role="user", content=f"{nonce()} {_INVITATION}")
    return await job.chat(job.model.request([message], max_tokens))


@dataclass(frozen=True)
class _Counters:
    clock: float
    other_cpu_s: float | None
    swapped_bytes: int | None

    @classmethod
    async def read(cls, model: ServedModel) -> "_Counters":
        server_s = await model.server.cpu_seconds()
        times = psutil.cpu_times()
        # Elsewhere these counters are always 0, or count every file that is paged in.
        swap = psutil.swap_memory() if sys.platform == "linux" else None
        others = times.user + times.system + getattr(times, "nice", 0) - process_time()
        return cls(
            monotonic(),
            None if server_s is None else others - server_s,
            swap.sin + swap.sout if swap else None,
        )


def _conditions(job: EntrantJob, before: _Counters, after: _Counters) -> Timed:
    if not job.model.serving.local:
        return Timed(entrant=job.label)
    other_cores = None
    if before.other_cpu_s is not None and after.other_cpu_s is not None:
        other_cores = max(after.other_cpu_s - before.other_cpu_s, 0) / (after.clock - before.clock)
    swapped = None
    if before.swapped_bytes is not None and after.swapped_bytes is not None:
        swapped = after.swapped_bytes - before.swapped_bytes
    busy = [gpu.utilization for gpu in job.resources.idle.gpus if gpu.utilization is not None]
    return Timed(
        entrant=job.label,
        other_cpu_cores=other_cores,
        gpu_busy_before=max(busy, default=None),
        swapped_bytes=swapped,
        host_memory_share=psutil.virtual_memory().percent / 100,
    )
