"""What lists show of each run. Derived from its events, so it can always be rebuilt."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from datetime import tzinfo
from typing import Self

from pydantic import AwareDatetime, Field

from bakeoff import __version__
from bakeoff.records.events import Ended, Event, Starred, Status
from bakeoff.records.plan import Weights
from bakeoff.scoring.report import EntrantStatus, Report, Verdict
from bakeoff.scoring.run import Run
from bakeoff.store.connection import Connection
from bakeoff.store.counters import count_ending
from bakeoff.store.rankings import hardware_name, has_results, write_results
from bakeoff.store.searching import search_condition
from bakeoff_judge.record import Record


class EntrantSummary(Record):
    """Figures are null until the run has ended."""

    name: str
    model: str
    index: int = Field(description="Its place in the plan, for a stable colour.")
    status: EntrantStatus | None = None
    tps: float | None = None
    ttft_ms: float | None = None
    load_s: float | None = None
    memory_bytes: int | None = None
    quality: float | None = None
    score: float | None = None
    verdict: Verdict | None = None
    broken_limit: str | None = None

    @classmethod
    def all_of(cls, report: Report) -> tuple[Self, ...]:
        """A list has no room to say that a Quality is partial, so such a one is left out."""
        fields = set(cls.model_fields)
        return tuple(
            cls(**each.model_dump(include=fields if each.rank else fields - {"quality"}))
            for each in report.entrants
        )


class RunSummary(Record):
    id: str
    status: Status
    created_at: AwareDatetime
    imported: bool
    suite: str | None = Field(description="Null for speed only and for a context sweep.")
    sweep: bool
    hardware: str | None
    winner: str | None = Field(description="The entrant that the report recommends.")
    sentence: str | None = Field(description="The recommendation.")
    entrants: tuple[EntrantSummary, ...] = Field(description="Best first.")


async def write_summary(connection: Connection, events: Sequence[Event], imported: bool) -> None:
    """Called inside the transaction that changed the run."""
    await _write(connection, events, imported)
    if isinstance(events[-1], Ended) and not imported:
        await count_ending(connection, events)


async def restore_summaries(
    connection: Connection, events_of: Callable[[str], Awaitable[list[Event]]]
) -> None:
    """Summarise each run that lacks it; so emptying the table, as a migration may, rebuilds it."""
    for run_id, imported in await connection.rows(
        "SELECT id, imported FROM runs WHERE id NOT IN (SELECT run_id FROM summaries)"
    ):
        async with connection.transaction():
            await _write(connection, await events_of(run_id), bool(imported))


async def _write(connection: Connection, events: Sequence[Event], imported: bool) -> None:
    run = Run.from_events(events)
    report = None if run.is_open else await _report(events)
    summary = _summary(run, report, imported)
    work = summary.suite or ("context sweep" if summary.sweep else "speed only")
    words = [run.id, run.status, work, summary.hardware or "", "imported" if imported else ""]
    words += [word for entrant in summary.entrants for word in (entrant.name, entrant.model)]
    await connection.rows(
        "INSERT INTO summaries VALUES (?1, ?2, ?3, ?4, ?5, ?6) "
        "ON CONFLICT DO UPDATE SET status = ?4, search = ?5, body = ?6",
        run.id,
        summary.created_at.timestamp(),
        imported,
        run.status,
        " ".join(dict.fromkeys(words)).casefold(),
        summary.model_dump_json(),
    )
    if report is None:
        await connection.rows("DELETE FROM reports WHERE run_id = ?", run.id)
        return
    await connection.rows(
        "REPLACE INTO reports VALUES (?, ?, ?)", run.id, __version__, report.model_dump_json()
    )
    if isinstance(events[-1], Starred) and await has_results(connection, run.id):
        return
    # One person's stars and weights would make a result incomparable with anyone else's.
    unstarred = [event for event in events if not isinstance(event, Starred)]
    if len(unstarred) < len(events) or report.weights != Weights():
        report = await _report(unstarred, Weights())
    await write_results(connection, run, report, imported)


async def _report(events: Sequence[Event], weights: Weights | None = None) -> Report:
    from bakeoff.scoring.build import build_report

    return await asyncio.to_thread(build_report, events, weights)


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


async def list_runs(
    connection: Connection,
    search: str = "",
    limit: int = 50,
    offset: int = 0,
    *,
    status: Status | None = None,
    own: bool = False,
    zone: tzinfo | None = None,
) -> list[RunSummary]:
    """Newest first. `own` leaves out imported ones; `zone` is that of the dates in `search`."""
    where, values = _matching(search, status, own, zone)
    rows = await connection.rows(
        f"SELECT body FROM summaries WHERE {where} ORDER BY created_at DESC LIMIT ? OFFSET ?",
        *values,
        limit,
        offset,
    )
    return [RunSummary.model_validate_json(body) for (body,) in rows]


async def count_runs(
    connection: Connection,
    search: str = "",
    *,
    status: Status | None = None,
    own: bool = False,
    zone: tzinfo | None = None,
) -> int:
    where, values = _matching(search, status, own, zone)
    ((count,),) = await connection.rows(f"SELECT count(*) FROM summaries WHERE {where}", *values)
    return int(count)


async def summary_of(connection: Connection, run_id: str) -> RunSummary | None:
    rows = await connection.rows("SELECT body FROM summaries WHERE run_id = ?", run_id)
    return RunSummary.model_validate_json(rows[0][0]) if rows else None


async def stored_report(connection: Connection, run_id: str) -> str | None:
    """An ended run's report as JSON, unless another release built it."""
    rows = await connection.rows(
        "SELECT body FROM reports WHERE run_id = ? AND version = ?", run_id, __version__
    )
    return rows[0][0] if rows else None


async def latest_figures(
    connection: Connection, limit: int
) -> list[tuple[RunSummary, EntrantSummary]]:
    """For each of the entrants that this machine timed most recently, its last measurement."""
    rows = await connection.rows(
        "SELECT name, body FROM ("
        "  SELECT name, run_id, max(created_at) AS at FROM results INDEXED BY results_measured"
        "  WHERE imported = 0 AND tps IS NOT NULL GROUP BY name ORDER BY at DESC LIMIT ?"
        ") JOIN summaries USING (run_id)",
        limit,
    )
    runs = [(name, RunSummary.model_validate_json(body)) for name, body in rows]
    return [(run, each) for name, run in runs for each in run.entrants if each.name == name]


def _matching(
    search: str, status: Status | None, own: bool, zone: tzinfo | None
) -> tuple[str, list[str | float]]:
    where, values = search_condition(search, zone)
    if own:
        where += " AND NOT imported"
    return (f"{where} AND status = ?", [*values, status]) if status else (where, values)
