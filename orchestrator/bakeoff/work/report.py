"""The one function from a run's events to its report."""

from collections.abc import Sequence

from bakeoff.records.events import Event
from bakeoff.records.plan import Weights
from bakeoff.records.report import Report
from bakeoff.records.run import Run
from bakeoff.scoring.entrant_notes import entrant_notes
from bakeoff.scoring.hashes import fingerprint, run_hash
from bakeoff.scoring.standings import Standings
from bakeoff.work.answers.suite_picks import suite_picks
from bakeoff.work.kinds import kind_of


def build_report(events: Sequence[Event], weights: Weights | None = None) -> Report:
    """`weights` replace the plan's, and make the pick go by Score."""
    run = Run.from_events(events)
    kind = kind_of(run.plan)
    pick = "score" if weights else run.plan.pick
    weights = weights or run.plan.weights
    standings = Standings(run, weights, pick, kind.ranks_entrants)
    entrants = standings.entrants
    local = [entrant for entrant in standings.measured if entrant.local]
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
        ranked_by=standings.measure,
        entrants=standings.best_first(),
        recommendation=standings.recommendation(),
        reference=standings.reference.name if standings.reference else None,
        suites=tuple(suite_picks(standings)),
        judge=None,
        not_judged_again=None,
        notes=tuple(notes),
        warnings=(),
    )
    return kind.add_to_report(shared, run, entrants)
