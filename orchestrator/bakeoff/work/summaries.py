"""What lists and the leaderboard keep of a run. It can always be made again from the events."""

from collections.abc import Sequence

from bakeoff.records.events import Event, Starred
from bakeoff.records.history import (
    Board,
    EntrantSummary,
    Result,
    RunSummary,
    hardware_name,
    model_key,
)
from bakeoff.records.plan import Weights
from bakeoff.records.report import EntrantReport, Report
from bakeoff.records.run import Run
from bakeoff.scoring.formulas import verdict
from bakeoff.store.summaries import Derived
from bakeoff.work.kinds import kind_of
from bakeoff.work.report import build_report

REMOTE_HARDWARE = "Unknown (a remote endpoint)"


def _result(
    report: Report, entrant: EntrantReport, board: Board, hardware: str, imported: bool
) -> Result:
    serving = entrant.serving
    unranked = None
    if entrant.rank is None:
        unranked = entrant.reason or "It was not measured."
    elif entrant.counts.cases < board.cases:
        unranked = f"It was asked only {entrant.counts.cases} of the {board.cases} cases."
    grades = {"quality", "quality_interval", "score", "score_interval"}
    points = None if unranked else entrant.global_score
    return Result(
        **entrant.model_dump(include={"name", "tps", "ttft_ms", "memory_bytes"}),
        **dict.fromkeys(grades) if unranked else entrant.model_dump(include=grades),
        verdict=None if points is None else verdict(points),
        run_id=report.id,
        created_at=report.created,
        imported=imported,
        board=board,
        hardware=REMOTE_HARDWARE if serving and not serving.local else hardware,
        model=model_key(entrant.model),
        quantization=serving.model.quantization if serving else None,
        warnings=tuple(warning.message for warning in entrant.warnings),
        unranked=unranked,
    )


def _summary(run: Run, report: Report | None, imported: bool) -> RunSummary:
    unmeasured = tuple(
        EntrantSummary(name=state.label, model=state.entrant.model, index=state.index)
        for state in run.entrants.values()
    )
    return RunSummary(
        id=run.id,
        status=run.status,
        created_at=run.planned.at,
        imported=imported,
        suite=run.suite.name if run.suite else None,
        sweep=run.plan.sweep is not None,
        hardware=hardware_name(run.machine) if run.machine else None,
        winner=report.recommendation.pick if report else None,
        sentence=report.recommendation.sentence if report else None,
        entrants=EntrantSummary.all_of(report) if report else unmeasured,
    )


def derive(events: Sequence[Event], *, imported: bool, ranked: bool) -> Derived:
    run = Run.from_events(events)
    report = None if run.is_open else build_report(events)
    summary = _summary(run, report, imported)
    work = kind_of(run.plan).name(run)
    words = [run.id, run.status, work, summary.hardware or "", "imported" if imported else ""]
    words += [word for entrant in summary.entrants for word in (entrant.name, entrant.model)]
    results = None
    if report and not (ranked and isinstance(events[-1], Starred)):
        results = _results(run, events, report, imported)
    return Derived(summary, " ".join(dict.fromkeys(words)).casefold(), report, results)


def _results(run: Run, events: Sequence[Event], report: Report, imported: bool) -> list[Result]:
    if report.machine is None:
        return []
    hardware = hardware_name(report.machine)
    # One person's stars and weights would make a result incomparable with anyone else's.
    unstarred = [event for event in events if not isinstance(event, Starred)]
    if len(unstarred) < len(events) or report.weights != Weights():
        report = build_report(unstarred, Weights())
    if not (board := kind_of(run.plan).board(run, report)):
        return []
    measured = [each for each in report.entrants if not run.plan.entrants[each.index].logged]
    return [_result(report, entrant, board, hardware, imported) for entrant in measured]
