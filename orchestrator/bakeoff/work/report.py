"""The one function from a run's events to its report."""

from collections.abc import Sequence

from bakeoff.records import figures
from bakeoff.records.events import Event
from bakeoff.records.plan import Weights
from bakeoff.records.report import Measure, Report
from bakeoff.records.run import Run
from bakeoff.scoring.assessment import Assessment
from bakeoff.scoring.entrant_notes import entrant_notes
from bakeoff.scoring.formulas import MIN_GRADED
from bakeoff.scoring.grading import Grading
from bakeoff.scoring.hashes import fingerprint, run_hash
from bakeoff.scoring.recommendation import recommend
from bakeoff.work.kinds import kind_of


def build_report(events: Sequence[Event], weights: Weights | None = None) -> Report:
    """`weights` replace the plan's, and make the pick go by Score."""
    run = Run.from_events(events)
    kind = kind_of(run.plan)
    pick = "score" if weights else run.plan.pick
    weights = weights or run.plan.weights
    grading = Grading(run)
    entrants = [Assessment(run, state, grading, weights) for state in run.entrants.values()]
    measure = _measure(entrants)
    why_not = {each: _why_unranked(each, measure) for each in entrants if kind.ranks_entrants}
    ranked = sorted(
        (entrant for entrant, why in why_not.items() if not why),
        key=lambda entrant: (bool(entrant.state.dropped), -getattr(entrant.report, measure)),
    )
    unranked = [entrant for entrant in entrants if entrant not in ranked]
    # One that was dropped before it had answered anything leaves nothing undone.
    missing = [entrant for entrant in unranked if not entrant.state.dropped]
    local = [entrant for entrant in entrants if entrant.local]
    notes = [note for entrant in entrants for note in entrant_notes(entrant)]
    if not run.is_open and any(kind.resuming_helps(run, each.state) for each in entrants):
        notes.append(f"`bakeoff resume {run.id}` asks for what is missing.")
    shared = Report(
        id=run.id,
        status=run.status,
        reason=run.reason,
        hash=run_hash(events),
        fingerprint=fingerprint(run),
        version=run.planned.version,
        created=run.planned.at,
        duration_s=run.duration_s,
        plan=run.plan,
        suite=None,
        machine=run.machine,
        tier=local[0].tier.name if local and run.machine else None,
        mode=run.mode,
        weights=weights,
        ranked_by=measure,
        entrants=(
            *(each.report.model_copy(update={"rank": n}) for n, each in enumerate(ranked, 1)),
            *(
                each.report.model_copy(update={"reason": each.report.reason or why_not.get(each)})
                for each in unranked
            ),
        ),
        recommendation=recommend(run, ranked, missing, measure, pick),
        judge=None,
        not_judged_again=None,
        notes=tuple(notes),
        warnings=(),
    )
    return kind.add_to_report(shared, run, entrants)


def _measure(entrants: Sequence[Assessment]) -> Measure:
    if not entrants[0].has_quality_due:
        return "tps"
    graded = [entrant.report for entrant in entrants if entrant.is_graded]
    return "quality" if graded and all(each.score is None for each in graded) else "score"


def _why_unranked(entrant: Assessment, measure: Measure) -> str | None:
    if not entrant.state.timed:
        return "It has not been timed."
    if measure != "tps" and not entrant.is_graded:
        return (
            f"Only {entrant.graded} of {figures.counted(entrant.gradable, 'case')} graded; "
            f"a rank needs {MIN_GRADED:.0%}."
        )
    return "Its speed is unknown." if getattr(entrant.report, measure) is None else None
