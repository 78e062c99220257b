"""A context sweep: how long a prompt can get while the model stays fast and right."""

from itertools import dropwhile, takewhile

from bakeoff.records.events import Stepped
from bakeoff.records.plan import Plan, Sweep
from bakeoff.scoring import figures
from bakeoff.scoring.footprint import gpu_share, is_on_gpu, memory_bytes
from bakeoff.scoring.formulas import Tier
from bakeoff.scoring.report import ContextStep, ContextSweep
from bakeoff.scoring.run import EntrantState

MIN_RECALL = 0.75


def context_sweep(state: EntrantState, plan: Plan, tier: Tier) -> ContextSweep | None:
    if not plan.sweep or not state.steps:
        return None
    taken = [state.steps[ctx] for ctx in sorted(state.steps)]
    slow = [_too_slow(step, taken[0], plan, plan.sweep, tier) for step in taken]
    steps = [_step(step, why or _forgetful(step)) for step, why in zip(taken, slow, strict=True)]
    # A pass beyond a length that failed is luck; a miss before any pass is not about length.
    rest = list(dropwhile(lambda step: step.problem, steps))
    good = list(takewhile(lambda step: not step.problem, rest))
    if not good:
        fast = len(list(takewhile(lambda why: not why, slow)))
        consolation = f", though it stays fast up to num_ctx {steps[fast - 1].ctx}" if fast else ""
        sentence = (
            f"{state.label} is fast and right at no length tried{consolation}: "
            f"at {steps[0].ctx:,} tokens {steps[0].problem}."
        )
    else:
        beyond = rest[len(good) :]
        limit = (
            f"at {beyond[0].ctx:,} {beyond[0].problem}" if beyond else "nothing longer was tried"
        )
        sentence = (
            f"Use num_ctx {good[-1].ctx} with {state.label}: "
            f"it is still fast and right there, and {limit}."
        )
    return ContextSweep(
        steps=tuple(steps), usable_ctx=good[-1].ctx if good else None, sentence=sentence
    )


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
