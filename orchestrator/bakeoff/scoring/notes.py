"""A sentence on each thing that a run skipped, or that bears on how its figures are read."""

from collections.abc import Iterator, Sequence

from bakeoff.records import figures
from bakeoff.records.report import Measure
from bakeoff.records.run import Run
from bakeoff.scoring.entrants import Assessment
from bakeoff.scoring.formulas import MIN_GRADED
from bakeoff.scoring.grading import Grading
from bakeoff.scoring.judge_standing import not_judged_again
from bakeoff.scoring.probes import known_median


def notes(
    run: Run, grading: Grading, entrants: Sequence[Assessment], measure: Measure
) -> Iterator[str]:
    ended = not run.is_open
    if not run.suite and not run.plan.sweep:
        yield "No suite was answered, so there is no Quality or Score."
    if grading.left_out:
        yield from _judge_notes(run, grading)
    elif run.judge_failed:
        yield f"The judge failed: {run.judge_failed.rstrip('.')}."
    if setback := not_judged_again(run):
        yield setback
    if measure == "quality":
        yield "No speed could be measured, so there is no Score and the ranking is by Quality."
    drawn = set().union(*(state.drawn for state in run.entrants.values()))
    if ended and run.rounds and len(drawn) < len(run.cases):
        asked, cases = len(drawn) // run.plan.repeat, grading.suite_size
        yield f"The run stopped after {asked:,} of {cases:,} cases, drawn at random."
    if run.suite and run.plan.repeat > 1:
        yield f"Each case was asked {run.plan.repeat} times, and counts once, by its mean grade."
        if not any(s.serving and s.serving.options.temperature for s in run.entrants.values()):
            yield "At temperature 0 repeats differ little; enter a model with @temp= to vary them."
    for entrant in entrants:
        yield from _entrant_notes(entrant, ended)
    if ended and any(_can_be_resumed(each) for each in entrants):
        yield f"`bakeoff resume {run.id}` asks for what is missing."


def _can_be_resumed(entrant: Assessment) -> bool:
    if sweep := entrant.report.sweep:
        return not sweep.complete
    unanswered = len(entrant.run.unanswered(entrant.name))
    return not entrant.state.dropped and unanswered > len(_refused_prompts(entrant))


def _refused_prompts(entrant: Assessment) -> list[str]:
    """Why, for each one that would only be refused again."""
    failures = (answer.sample.failure for answer in entrant.state.answers.values())
    return [failure.message for failure in failures if failure and failure.is_about_prompt]


def _judge_notes(run: Run, grading: Grading) -> Iterator[str]:
    left_out = figures.counted(len(grading.left_out), "open case")
    checked = any(group is not None for group in grading.groups)
    starred = len(grading.left_out) < grading.groups.count(None)
    basis = " and ".join(name for name, used in (("Checks", checked), ("stars", starred)) if used)
    effect = f"Quality is {basis} alone" if basis else "There is no Quality"
    yield f"{effect}, with {left_out} left out: {grading.judge_left_out}."
    if not run.is_open:
        yield f"`bakeoff judge {run.id} --judge MODEL` grades the open cases."
    if any(grading.left_out & state.stars.keys() for state in run.entrants.values()):
        enough = "" if checked else f", and Quality needs {MIN_GRADED:.0%} of the cases"
        yield (
            "Without a judge, an open case counts once every entrant's answer to it has "
            f"stars{enough}."
        )


def _entrant_notes(entrant: Assessment, ended: bool) -> Iterator[str]:
    name, state, counts = entrant.name, entrant.state, entrant.report.counts
    if state.failed:
        yield f"{name} failed: {state.failed.rstrip('.')}."
    elif state.dropped:
        yield f"{name} was dropped: {state.dropped.rstrip('.')}."
    elif ended and entrant.graded < entrant.gradable:
        yield (
            f"{name} has no grade for {entrant.gradable - entrant.graded:,} of "
            f"{figures.counted(entrant.gradable, 'case')}; its Quality leaves those out."
        )
    if refused := _refused_prompts(entrant):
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
