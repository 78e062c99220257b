"""The sweep's part of a report: each entrant's steps, and the context to use."""

from bakeoff.records.report import EntrantReport, Report
from bakeoff.records.run import Run
from bakeoff.scoring.assessment import entrant_status
from bakeoff.scoring.recommendation import with_ending
from bakeoff.work.context.usable import context_sweep


def with_sweeps(report: Report, run: Run) -> Report:
    entrants = tuple(_with_sweep(entrant, run) for entrant in report.entrants)
    sweeps = sorted(
        ((entrant.sweep, entrant.name) for entrant in entrants if entrant.sweep),
        key=lambda each: -(each[0].usable_ctx or 0),
    )
    sentences = [sweep.sentence for sweep, _ in sweeps] or ["No length has been measured."]
    advice = report.recommendation.model_copy(
        update={
            "sentence": with_ending(sentences[0], run),
            "outcome": "context" if sweeps else "nothing",
            "pick": sweeps[0][1] if sweeps and sweeps[0][0].usable_ctx else None,
            "incomplete": run.status != "done",
            "details": tuple(sentences[1:]),
        }
    )
    return report.model_copy(update={"entrants": entrants, "recommendation": advice})


def _with_sweep(entrant: EntrantReport, run: Run) -> EntrantReport:
    state = run.entrants[entrant.name]
    sweep = context_sweep(run, state)
    finished = bool(sweep and sweep.complete) and run.status in ("done", "incomplete")
    status = entrant_status(run, state, finished=finished)
    return entrant.model_copy(update={"sweep": sweep, "status": status})
