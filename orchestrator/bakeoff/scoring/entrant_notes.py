"""A sentence on each thing that bears on how an entrant's figures are read."""

from collections.abc import Iterator

from bakeoff.records import figures
from bakeoff.records.run import EntrantState
from bakeoff.scoring.assessment import Assessment
from bakeoff.scoring.probes import known_median


def refused_prompts(state: EntrantState) -> list[str]:
    """Why, for each one that would only be refused again."""
    failures = (answer.sample.failure for answer in state.answers.values())
    return [failure.message for failure in failures if failure and failure.is_about_prompt]


def entrant_notes(entrant: Assessment) -> Iterator[str]:
    name, state, counts = entrant.name, entrant.state, entrant.report.counts
    if state.failed:
        yield f"{name} failed: {state.failed.rstrip('.')}."
    elif state.dropped:
        yield f"{name} was dropped: {state.dropped.rstrip('.')}."
    elif not entrant.run.is_open and entrant.graded < entrant.gradable:
        yield (
            f"{name} has no grade for {entrant.gradable - entrant.graded:,} of "
            f"{figures.counted(entrant.gradable, 'case')}; its Quality leaves those out."
        )
    if entrant.unsure and not entrant.run.is_open:
        most = figures.points(entrant.quality_if_right(entrant.unsure))
        yield (
            f"{name} gave {figures.counted(len(entrant.unsure), 'answer')} that the checks cannot "
            f"read for sure. Each counts as not right, so its Quality may be as high as {most}."
        )
    if refused := refused_prompts(state):
        yield f"{name} could not answer {figures.counted(len(refused), 'case')}. {refused[0]}"
    yield from _serving_notes(entrant)
    if state.timings > 1:
        yield f"{name} was slower than in the baseline, so it was timed again; that timing stands."
    if counts.reused:
        yield f"{name} had {figures.counted(counts.reused, 'answer')} reused from earlier runs."
    if counts.too_slow:
        yield f"{name} had {figures.counted(counts.too_slow, 'answer')} too slow for its verdict."
    if not entrant.local:
        yield f"{name} ran on another machine: its fit uses the middle tier and leaves out memory."
    if entrant.run.plan.needs.max_memory_bytes and state.timed and not entrant.report.memory_bytes:
        yield f"{name} has no memory reading, so your memory limit was not checked for it."


def _serving_notes(entrant: Assessment) -> Iterator[str]:
    name, probed, answering = entrant.name, entrant.state.serving, entrant.state.answer_serving
    if not (probed and answering):
        return
    if (answering.options.num_ctx or 0) > (probed.options.num_ctx or 0):
        yield (
            f"{name} needed a context of {answering.options.num_ctx:,} for its answers; "
            f"its speed and memory were measured at {probed.options.num_ctx:,}."
        )
    crowded = known_median(a.sample.total_ms for a in entrant.answers.values() if not a.alone)
    if entrant.run.plan.slots and answering.slots > 1 and crowded:
        yield (
            f"{name}'s wait is for one user at a time. With {answering.slots} requests at once, "
            f"a reply took {figures.milliseconds(crowded)}."
        )
