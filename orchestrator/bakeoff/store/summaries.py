"""What lists show of each run. Derived from its events, so it can always be rebuilt."""

import asyncio
from collections.abc import Sequence
from datetime import tzinfo
from typing import NamedTuple, Protocol

from bakeoff.records.events import Event, Status
from bakeoff.records.history import EntrantSummary, Result, RunSummary
from bakeoff.records.report import Report
from bakeoff.records.version import __version__
from bakeoff.store.connection import Connection
from bakeoff.store.results import has_results, write_results
from bakeoff.store.searching import search_condition


class Derived(NamedTuple):
    """`search` holds the words that find the run. Null `results` leave those stored as they are."""

    summary: RunSummary
    search: str
    report: Report | None
    results: Sequence[Result] | None


class Derive(Protocol):
    def __call__(self, events: Sequence[Event], *, imported: bool, ranked: bool) -> Derived:
        """`ranked`: the run has results on the leaderboard already."""


async def write_derived(
    connection: Connection, derive: Derive, run_id: str, events: Sequence[Event], imported: bool
) -> None:
    """Called inside the transaction that changed the run."""
    ranked = await has_results(connection, run_id)
    summary, search, report, results = await asyncio.to_thread(
        derive, events, imported=imported, ranked=ranked
    )
    await connection.rows(
        "INSERT INTO summaries VALUES (?1, ?2, ?3, ?4, ?5, ?6) "
        "ON CONFLICT DO UPDATE SET status = ?4, search = ?5, body = ?6",
        *(run_id, summary.created_at.timestamp(), imported),
        *(summary.status, search, summary.model_dump_json()),
    )
    if report:
        await connection.rows(
            "REPLACE INTO reports VALUES (?, ?, ?)", run_id, __version__, report.model_dump_json()
        )
    else:
        await connection.rows("DELETE FROM reports WHERE run_id = ?", run_id)
    if results is not None:
        await write_results(connection, run_id, results)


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
