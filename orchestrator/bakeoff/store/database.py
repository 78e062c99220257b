"""Runs as append-only lists of events."""

import asyncio
import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bakeoff.records.errors import ConflictError, InputError, NotFoundError
from bakeoff.records.events import (
    LIVE_TYPES,
    Ended,
    Event,
    Planned,
    Requeued,
    Starred,
    Started,
    stored_event,
)
from bakeoff.records.version import __version__
from bakeoff.store.connection import Connection
from bakeoff.store.counters import count_ending
from bakeoff.store.named_records import Cache, NamedRecords
from bakeoff.store.owners import current_owner
from bakeoff.store.summaries import Derive, write_derived

_CHANGE_THE_SUMMARY = (Planned, Requeued, Started, Starred, Ended)


class RunState(NamedTuple):
    """`owner` is set exactly while the run is queued or running.

    `copy` differs once a run has been deleted or replaced, and its id is stored again.
    """

    imported: bool
    owner: str | None
    cancel: bool
    last_seq: int
    copy: int


class StoredEvent(NamedTuple):
    seq: int
    type: str
    json: str


class Store:
    def __init__(self, connection: Connection, home: Path, derive: Derive) -> None:
        self._derive = derive
        self.connection = connection
        self.home = home
        self.cache = Cache(connection)
        self.suites = NamedRecords(connection, "suites")
        self.preferences = NamedRecords(connection, "preferences")

    async def create(self, events: Sequence[Event], *, imported: bool = False) -> bool:
        """Store a new run, owned by this process unless imported. False if the id is taken."""
        async with self.connection.transaction():
            return await self._create(events, imported)

    async def replace_imported(self, run_id: str, events: Sequence[Event]) -> bool:
        """False for a run of this machine, which is never replaced."""
        async with self.connection.transaction():
            await self.connection.rows("DELETE FROM runs WHERE id = ? AND imported", run_id)
            return await self._create(events, imported=True)

    async def _create(self, events: Sequence[Event], imported: bool) -> bool:
        planned = events[0]
        assert isinstance(planned, Planned)
        # SQLite would use a deleted run's rowid again; the clock keeps it from that.
        created = await self.connection.rows(
            "INSERT OR IGNORE INTO runs (rowid, id, imported, owner) "
            "SELECT max(ifnull(max(rowid), 0) + 1, ?), ?, ?, ? FROM runs RETURNING id",
            time.time_ns(),
            planned.run_id,
            imported,
            None if imported else current_owner(self.home),
        )
        if created:
            await self._append(planned.run_id, events)
        return bool(created)

    async def append(self, run_id: str, events: Sequence[Event]) -> None:
        async with self.connection.transaction():
            await self._append(run_id, events)

    async def append_after(self, run_id: str, seq: int, events: Sequence[Event]) -> bool:
        """False, and nothing is stored, if `seq` is no longer the run's last event."""
        async with self.connection.transaction():
            if (unchanged := (await self.state(run_id)).last_seq == seq) and events:
                await self._append(run_id, events)
        return unchanged

    async def hand_over(self, run_id: str, owner: str | None, events: Sequence[Event] = ()) -> bool:
        """Take a run from `owner` and append, unless another process has taken it first."""
        async with self.connection.transaction():
            taken = await self.connection.rows(
                "UPDATE runs SET owner = ? WHERE id = ? AND owner IS ? RETURNING id",
                current_owner(self.home),
                run_id,
                owner,
            )
            if taken:
                await self._append(run_id, events)
        return bool(taken)

    async def _append(self, run_id: str, events: Sequence[Event]) -> None:
        state = await self.state(run_id)
        await self.connection.many(
            "INSERT INTO events VALUES (?, ?, ?, ?)",
            [
                (run_id, seq, event.type, event.model_dump_json())
                for seq, event in enumerate(events, start=state.last_seq + 1)
            ],
        )
        await self.connection.rows(
            "UPDATE runs SET last_seq = last_seq + ? WHERE id = ?", len(events), run_id
        )
        if any(isinstance(event, Ended) for event in events):
            await self.connection.rows(
                "DELETE FROM events WHERE run_id = ? AND type IN (?, ?)", run_id, *LIVE_TYPES
            )
            await self.connection.rows(
                "UPDATE runs SET owner = NULL, cancel = 0 WHERE id = ?", run_id
            )
        if not state.owner or any(isinstance(event, _CHANGE_THE_SUMMARY) for event in events):
            whole = await self.events(run_id)
            await write_derived(self.connection, self._derive, run_id, whole, state.imported)
            if isinstance(whole[-1], Ended) and not state.imported:
                await count_ending(self.connection, whole)

    async def restore_derived(self) -> None:
        """Makes again what another release derived, and what a migration has emptied."""
        for run_id, imported in await self.connection.rows(
            "SELECT id, imported FROM runs WHERE id NOT IN (SELECT run_id FROM summaries) "
            "OR id IN (SELECT run_id FROM reports WHERE version < ?1 OR version > ?1)",
            __version__,
        ):
            async with self.connection.transaction():
                await self.connection.rows("DELETE FROM summaries WHERE run_id = ?", run_id)
                events = await self.events(run_id)
                await write_derived(self.connection, self._derive, run_id, events, bool(imported))

    async def state(self, run_id: str) -> RunState:
        for imported, owner, cancel, last_seq, copy in await self.connection.rows(
            "SELECT imported, owner, cancel, last_seq, rowid FROM runs WHERE id = ?", run_id
        ):
            return RunState(bool(imported), owner, bool(cancel), last_seq, copy)
        raise no_such_run(run_id)

    async def find(self, name: str) -> str:
        """The id of the run that a user means: by id, by the start of one, or "last"."""
        if name == "last":
            sql, values = "SELECT id FROM runs WHERE NOT imported ORDER BY rowid DESC LIMIT 1", []
        else:
            sql, values = "SELECT id FROM runs WHERE instr(id, ?) = 1 ORDER BY id LIMIT 2", [name]
        ids: list[str] = [run_id for (run_id,) in await self.connection.rows(sql, *values)]
        if not ids or not name:
            raise no_such_run(name)
        if len(ids) > 1 and ids[0] != name:
            raise InputError(f"More than one run starts with '{name}'; give more of the id.")
        return ids[0]

    async def events(self, run_id: str, *only: str) -> list[Event]:
        """The durable events, all that a report or an export needs; or `only` those types."""
        rows = await self.connection.rows(
            f"SELECT type, body FROM events WHERE run_id = ? AND type {'IN' if only else 'NOT IN'} "
            "(SELECT value FROM json_each(?)) ORDER BY seq",
            run_id,
            json.dumps(only or LIVE_TYPES),
        )
        if not rows:
            raise no_such_run(run_id)
        return await asyncio.to_thread(lambda: [stored_event(*row) for row in rows])

    async def events_after(self, run_id: str, seq: int, limit: int) -> list[StoredEvent]:
        """For streaming: live events too, unparsed. Sequence numbers are never used twice."""
        rows = await self.connection.rows(
            "SELECT seq, type, body FROM events WHERE run_id = ? AND seq > ? ORDER BY seq LIMIT ?",
            run_id,
            seq,
            limit,
        )
        return [StoredEvent(*row) for row in rows]

    async def unfinished(self) -> dict[str, str]:
        """The owner of each queued or running run."""
        return dict(
            await self.connection.rows("SELECT id, owner FROM runs WHERE owner IS NOT NULL")
        )

    async def request_cancel(self, run_id: str) -> None:
        """Whichever process runs it stops within a second."""
        await self.connection.write(
            "UPDATE runs SET cancel = 1 WHERE id = ? AND owner IS NOT NULL", run_id
        )

    async def delete(self, run_id: str) -> None:
        """Also forgets the answers and verdicts that were cached from it."""
        async with self.connection.transaction():
            if (await self.state(run_id)).owner:
                raise ConflictError(f"Run {run_id} has not ended; cancel it first.")
            await self.connection.rows("DELETE FROM runs WHERE id = ?", run_id)


def no_such_run(name: str) -> NotFoundError:
    return NotFoundError(f"There is no run '{name}'; `bakeoff history` lists them.")
