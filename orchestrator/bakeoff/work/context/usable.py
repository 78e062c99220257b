"""From a sweep's steps to the largest context at which the model is fast and right."""

from collections.abc import Sequence
from itertools import dropwhile, takewhile

from bakeoff.records import figures
from bakeoff.records.events import Stepped
from bakeoff.records.plan import Plan, Sweep
from bakeoff.records.report import ContextStep, ContextSweep
from bakeoff.records.run import EntrantState, Run
from bakeoff.scoring import statistics
from bakeoff.scoring.formulas import Tier, tier_of
from bakeoff.scoring.memory_use import gpu_share, is_on_gpu, memory_bytes

MIN_RECALL = 0.75


def context_sweep(run: Run, state: EntrantState) -> ContextSweep | None:
    plan, tier = run.plan, tier_of(run.machine, state.serving)
    if not plan.sweep or not state.steps:
        return None
    taken = [state.steps[ctx] for ctx in sorted(state.steps)]
    slow = {step.ctx: _too_slow(step, taken[0], plan, plan.sweep, tier) for step in taken}
    problems = {step.ctx: slow[step.ctx] or _forgetful(step) for step in taken}
    fast = list(takewhile(lambda step: not slow[step.ctx] and is_measured(step), taken))
    # A pass beyond a length that surely failed is luck; a miss before any pass is not about length.
    series = list(takewhile(_may_recall, dropwhile(lambda step: not _may_recall(step), fast)))
    proven = [
        step.ctx
        for count, step in enumerate(series, 1)
        if not problems[step.ctx] and recall_verdict(series[:count])
    ]
    usable = max(proven, default=None)
    unmeasured = [step for step in taken if not is_measured(step)]
    if usable is None:
        sentence = _no_advice(state.label, taken[0], problems[taken[0].ctx], fast, unmeasured)
    else:
        beyond = next((step for step in taken if step.ctx > usable), None)
        limit = "nothing longer was tried"
        if beyond:
            limit = f"at {beyond.ctx:,} {problems[beyond.ctx] or 'its recall is in doubt'}"
        sentence = (
            f"{state.label} is fast and right up to num_ctx {usable} at least, but {limit}."
            if beyond in unmeasured
            else f"Use num_ctx {usable} with {state.label}: "
            f"it is still fast and right there, and {limit}."
        )
    return ContextSweep(
        steps=tuple(_step(step, problems[step.ctx]) for step in taken),
        usable_ctx=usable,
        complete=not unmeasured,
        sentence=sentence,
    )


def is_measured(step: Stepped) -> bool:
    """Running out of memory is what a length can do to a model; any other failure says nothing."""
    return step.out_of_memory if step.sample.failure else step.recalled is not None


def recall_verdict(steps: Sequence[Stepped]) -> bool | None:
    """Whether recall over these steps is surely over the bar, or surely under; else None."""
    recalled, planted = _tally(steps)
    z = (recalled - MIN_RECALL * planted) / (MIN_RECALL * (1 - MIN_RECALL) * max(planted, 1)) ** 0.5
    return z > 0 if statistics.two_sided_p(z) <= 2 * statistics.ALPHA else None


def _may_recall(step: Stepped) -> bool:
    return recall_verdict([step]) is not False


def _tally(steps: Sequence[Stepped]) -> tuple[int, int]:
    return sum(step.recalled or 0 for step in steps), sum(step.planted for step in steps)


def _no_advice(
    name: str,
    first: Stepped,
    problem: str | None,
    fast: Sequence[Stepped],
    unmeasured: Sequence[Stepped],
) -> str:
    if not fast:
        outcome = "was measured" if first in unmeasured else "is fast and right"
        return f"{name} {outcome} at no length tried: at {first.ctx:,} tokens {problem}."
    recalled, planted = _tally(fast)
    facts = (
        f"it recalled {recalled} of {figures.counted(planted, 'fact')} up to num_ctx "
        f"{fast[-1].ctx}, where it is still fast"
    )
    if recalled < MIN_RECALL * planted:
        return f"Recall is unreliable at every length with {name}: {facts}."
    return f"There is too little evidence to advise a context for {name}: {facts}."


def _step(step: Stepped, problem: str | None) -> ContextStep:
    sample = step.sample
    ttft_ms = None if sample.failure else sample.ttft_ms
    prompt_tokens = sample.prompt_tokens
    return ContextStep(
        ctx=step.ctx,
        prompt_tokens=prompt_tokens,
        prefill_tps=prompt_tokens / ttft_ms * 1000 if prompt_tokens and ttft_ms else None,
        tps=sample.tps,
        ttft_ms=ttft_ms,
        memory_bytes=memory_bytes(step.residency, step.memory),
        gpu_share=gpu_share(step.residency),
        planted=step.planted,
        recall=_recall(step),
        problem=problem,
    )


def _recall(step: Stepped) -> float | None:
    if step.sample.failure or step.recalled is None or not step.planted:
        return None
    return step.recalled / step.planted


def _forgetful(step: Stepped) -> str | None:
    recall = _recall(step)
    if recall is None:
        return "its recall could not be measured"
    if recall < MIN_RECALL:
        return f"it recalled {step.recalled} of {figures.counted(step.planted, 'fact')}"
    return None


def _too_slow(step: Stepped, first: Stepped, plan: Plan, sweep: Sweep, tier: Tier) -> str | None:
    sample = step.sample
    share = gpu_share(step.residency)
    size, most = memory_bytes(step.residency, step.memory), plan.needs.max_memory_bytes
    if step.out_of_memory:
        return "it did not fit in memory"
    if sample.failure:
        return f"the request failed ({sample.failure.message.rstrip('.')})"
    if sample.ttft_ms and sample.ttft_ms > sweep.max_wait_s * 1000:
        return f"the first token took {figures.milliseconds(sample.ttft_ms)}"
    if sample.tps and sample.tps < (plan.needs.min_tps or tier.min_tps):
        return f"it slowed to {figures.rate(sample.tps)}"
    if share is not None and is_on_gpu(first.residency) and not is_on_gpu(step.residency):
        return f"only {figures.percent(share)} of it fitted on the GPU"
    if size and most and size > most:
        return f"it took {figures.size(size)} of memory"
    return None
