"""The one function from a run's events to its report."""

from collections.abc import Sequence

from bakeoff.records import figures
from bakeoff.records.events import Event
from bakeoff.records.plan import Weights
from bakeoff.records.report import Measure, Report, SuiteSummary
from bakeoff.records.run import Run
from bakeoff.scoring.cautions import judge_cautions
from bakeoff.scoring.entrants import Assessment
from bakeoff.scoring.formulas import MIN_GRADED
from bakeoff.scoring.grading import Grading
from bakeoff.scoring.hashes import fingerprint, run_hash
from bakeoff.scoring.judge_standing import judge_report, not_judged_again
from bakeoff.scoring.notes import notes
from bakeoff.scoring.recommendation import recommend


def build_report(events: Sequence[Event], weights: Weights | None = None) -> Report:
    """`weights` replace the plan's, and make the pick go by Score."""
    run = Run.from_events(events)
    pick = "score" if weights else run.plan.pick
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
            cases=len(run.suite.cases),
            checked=sum(bool(case.checks) for case in run.suite.cases),
        ),
        machine=run.machine,
        tier=local[0].tier.name if local and run.machine else None,
        mode=run.mode,
        weights=weights,
        ranked_by=measure,
        entrants=(
            *(each.report.model_copy(update={"rank": n}) for n, each in enumerate(ranked, 1)),
            *(
                each.report
                if each.report.reason or run.plan.sweep
                else each.report.model_copy(update={"reason": _why_unranked(each, measure)})
                for each in unranked
            ),
        ),
        recommendation=recommend(run, ranked, missing, measure, pick),
        judge=judge,
        not_judged_again=not_judged_again(run),
        notes=tuple(notes(run, grading, entrants, measure)),
        warnings=tuple(judge_cautions(run, judge)),
    )


def _measure(entrants: Sequence[Assessment]) -> Measure:
    if not entrants[0].has_quality_due:
        return "tps"
    graded = [entrant.report for entrant in entrants if entrant.is_graded]
    return "quality" if graded and all(each.score is None for each in graded) else "score"


def _why_unranked(entrant: Assessment, measure: Measure) -> str | None:
    if entrant.run.plan.sweep:
        return "A context sweep ranks nothing."
    if not entrant.state.timed:
        return "It has not been timed."
    if measure != "tps" and not entrant.is_graded:
        return (
            f"Only {entrant.graded} of {figures.counted(entrant.gradable, 'case')} graded; "
            f"a rank needs {MIN_GRADED:.0%}."
        )
    return "Its speed is unknown." if getattr(entrant.report, measure) is None else None
