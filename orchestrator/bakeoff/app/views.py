"""Reports and other pure views of a run: computed off the event loop, and once for each state."""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from bakeoff.records.events import LIVE_TYPES, Event, stored_event
from bakeoff.store.database import Store, StoredEvent

KEPT_RUNS = 2
KEPT_VIEWS = 16

K = TypeVar("K")
V = TypeVar("V")


@dataclass
class _Read:
    seq: int = 0
    events: list[Event] = field(default_factory=list)
    views: dict[Hashable, Any] = field(default_factory=dict)


class Views:
    def __init__(self, store: Store) -> None:
        self._store = store
        # By `RunState.copy`: another process may store other events under the same id.
        self._runs: dict[int, _Read] = {}
        # Threads share one core, so waiting costs nothing, and a crowd computes a view once.
        self._reading = asyncio.Lock()
        self._computing = asyncio.Lock()

    async def events(self, run_id: str) -> list[Event]:
        return (await self._read(run_id)).events

    async def show(self, run_id: str, view: Callable[..., V], *arguments: Hashable) -> V:
        """`view(events, *arguments)`."""
        read, key = await self._read(run_id), (view, arguments)
        if key not in read.views:
            async with self._computing:
                if key not in read.views:
                    shown = await asyncio.to_thread(view, read.events, *arguments)
                    _keep(read.views, key, shown, KEPT_VIEWS)
        kept: V = read.views[key]
        return kept

    async def _read(self, run_id: str) -> _Read:
        """Only the durable events that are new since the last call are parsed."""
        async with self._reading:
            state = await self._store.state(run_id)
            read = self._runs.get(state.copy, _Read())
            if read.seq < state.last_seq:
                rows = await self._store.events_after(run_id, read.seq, state.last_seq - read.seq)
                events = read.events + await asyncio.to_thread(_durable, rows)
                read = _Read(rows[-1].seq if rows else state.last_seq, events)
            _keep(self._runs, state.copy, read, KEPT_RUNS)
            return read


def _durable(rows: Sequence[StoredEvent]) -> list[Event]:
    return [stored_event(row.type, row.json) for row in rows if row.type not in LIVE_TYPES]


def _keep(cache: dict[K, V], key: K, value: V, limit: int) -> None:
    cache.pop(key, None)
    cache[key] = value
    if len(cache) > limit:
        del cache[next(iter(cache))]
