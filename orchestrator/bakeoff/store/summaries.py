"""What lists show of each run. Derived from its events, so it can always be rebuilt."""

from collections.abc import Sequence

from pydantic import AwareDatetime

from bakeoff.records.events import Ended, Event, Planned, Requeued, Started, Status
from bakeoff.store.connection import Connection
from bakeoff_judge.record import Record


class RunSummary(Record):
    id: str
    status: Status
    created_at: AwareDatetime
    entrants: tuple[str, ...]
    imported: bool


async def write_summary(connection: Connection, events: Sequence[Event], imported: bool) -> None:
    """Called inside the transaction that changed the run."""
    planned = events[0]
    assert isinstance(planned, Planned)
    status: Status = "queued"
    for event in events:
        if isinstance(event, Requeued | Started | Ended):
            status = getattr(event, "status", "running" if event.type == "started" else "queued")
    summary = RunSummary(
        id=planned.run_id,
        status=status,
        created_at=planned.at,
        entrants=tuple(entrant.label for entrant in planned.plan.entrants),
        imported=imported,
    )
    await connection.rows(
        "INSERT OR REPLACE INTO summaries VALUES (?, ?, ?, ?)",
        summary.id,
        summary.created_at.isoformat(),
        " ".join((summary.id, *summary.entrants)).casefold(),
        summary.model_dump_json(),
    )


async def list_runs(
    connection: Connection, search: str = "", limit: int = 50, offset: int = 0
) -> list[RunSummary]:
    rows = await connection.rows(
        "SELECT body FROM summaries WHERE instr(search, ?) ORDER BY created_at DESC "
        "LIMIT ? OFFSET ?",
        search.casefold(),
        limit,
        offset,
    )
    return [RunSummary.model_validate_json(body) for (body,) in rows]
