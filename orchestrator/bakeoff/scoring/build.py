"""The one function from a run's events to its report."""

from collections.abc import Iterator, Sequence

from bakeoff.records.events import Event
from bakeoff.records.plan import Weights
from bakeoff.scoring import figures
from bakeoff.scoring.cautions import judge_cautions
from bakeoff.scoring.entrants import Assessment
from bakeoff.scoring.formulas import MIN_GRADED
from bakeoff.scoring.grading import Grading
from bakeoff.scoring.hashes import fingerprint, run_hash
from bakeoff.scoring.judging import judge_report
from bakeoff.scoring.recommendation import recommend
from bakeoff.scoring.report import Measure, Report, SuiteSummary
from bakeoff.scoring.run import Run


def build_report(events: Sequence[Event], weights: Weights | None = None) -> Report:
    run = Run.from_events(events)
    weights = weights or run.plan.weights
    grading = Grading(run)
    entrants = [Assessment(run, state, grading, weights) for state in run.entrants.values()]
    measure = _measure(entrants)
    ranked = sorted(
        (entrant for entrant in entrants if not _why_unranked(entrant, measure)),
        key=lambda entrant: (bool(entrant.state.dropped), -getattr(entrant.report, measure)),
    )
    unranked = [entrant for entrant in entrants if entrant not in ranked]
    # One that was dropped before it had answered anything leaves nothing undone.
    missing = [entrant for entrant in unranked if not entrant.state.dropped]
    judge = judge_report(run, grading.judge_left_out)
    local = [entrant for entrant in entrants if entrant.local]
    return Report(
        id=run.id,
        status=run.status,
        reason=run.reason,
        hash=run_hash(events),
        fingerprint=fingerprint(run),
        version=run.planned.version,
        created=run.planned.at,
        duration_s=run.duration_s,
        plan=run.plan,
        suite=run.suite
        and SuiteSummary(
            name=run.suite.name,
            hash=run.planned.suite_hash,
            built_in=run.suite.built_in,
            cases=len(run.cases),
            checked=sum(group is not None for group in grading.groups),
        ),
        machine=run.machine,
        tier=local[0].tier.name if local and run.machine else None,
        mode=run.mode,
        weights=weights,
        ranked_by=measure,
        entrants=(
            *(each.report.model_copy(update={"rank": n}) for n, each in enumerate(ranked, 1)),
            *(
                each.report.model_copy(
                    update={"reason": each.report.reason or _why_unranked(each, measure)}
                )
                for each in unranked
            ),
        ),
        recommendation=recommend(run, ranked, missing, measure),
        judge=judge,
        notes=tuple(_notes(run, grading, entrants, measure)),
        warnings=tuple(judge_cautions(run, judge)),
    )


def _measure(entrants: Sequence[Assessment]) -> Measure:
    if not entrants[0].has_quality_due:
        return "tps"
    graded = [entrant.report for entrant in entrants if entrant.is_graded]
    return "quality" if graded and all(each.score is None for each in graded) else "score"


def _why_unranked(entrant: Assessment, measure: Measure) -> str | None:
    if entrant.run.plan.sweep and not entrant.state.timed:
        return "A context sweep ranks nothing."
    if not entrant.state.timed:
        return "It has not been timed."
    if measure != "tps" and not entrant.is_graded:
        return (
            f"Only {entrant.graded} of {figures.counted(entrant.gradable, 'case')} graded; "
            f"a rank needs {MIN_GRADED:.0%}."
        )
    return "Its speed is unknown." if getattr(entrant.report, measure) is None else None


def _notes(
    run: Run, grading: Grading, entrants: Sequence[Assessment], measure: Measure
) -> Iterator[str]:
    ended = not run.is_open
    if not run.suite and not run.plan.sweep:
        yield "No suite was answered, so there is no Quality or Score."
    if grading.left_out:
        yield from _judge_notes(run, grading)
    elif run.judge_failed:
        yield f"The judge failed: {run.judge_failed.rstrip('.')}."
    if measure == "quality":
        yield "No speed could be measured, so there is no Score and the ranking is by Quality."
    drawn = set().union(*(state.drawn for state in run.entrants.values()))
    if ended and run.rounds and len(drawn) < len(run.cases):
        yield f"The run stopped after {len(drawn):,} of {len(run.cases):,} cases, drawn at random."
    for entrant in entrants:
        yield from _entrant_notes(entrant, ended)
    if ended and any(run.unanswered(each.name) for each in entrants if not each.state.dropped):
        yield f"`bakeoff resume {run.id}` asks for what is missing."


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
        yield "Without a judge, an open case counts once every entrant's answer to it has stars."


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
    if counts.reused:
        yield f"{name} had {figures.counted(counts.reused, 'answer')} reused from earlier runs."
    if counts.too_slow:
        yield f"{name} had {figures.counted(counts.too_slow, 'answer')} too slow for its verdict."
    if not entrant.local:
        yield f"{name} ran on another machine: its fit uses the middle tier and leaves out memory."
    if entrant.run.plan.needs.max_memory_bytes and state.timed and not entrant.report.memory_bytes:
        yield f"{name} has no memory reading, so your memory limit was not checked for it."
