"""Reports and other pure views of a run: computed off the event loop, and once for each state."""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from starlette.responses import Response

from bakeoff.records.events import LIVE_TYPES, Event, stored_event
from bakeoff.store.database import Store, StoredEvent
from bakeoff_judge.record import Record

KEPT_RUNS = 2
KEPT_VIEWS = 16

K = TypeVar("K")
V = TypeVar("V")


class Views:
    def __init__(self, store: Store) -> None:
        self._store = store
        # By `RunState.copy`: another process may store other events under the same id.
        self._events: dict[int, tuple[int, list[Event]]] = {}
        self._views: dict[tuple[int, int, Hashable], bytes] = {}
        # Threads share one core, so taking turns costs nothing, and a crowd computes a view once.
        self._reading = asyncio.Lock()
        self._computing = asyncio.Lock()

    async def events(self, run_id: str) -> list[Event]:
        """The durable events. Only those that are new since the last call are parsed."""
        async with self._reading:
            state = await self._store.state(run_id)
            last_seq = state.last_seq
            seq, events = self._events.get(state.copy, (0, []))
            if seq < last_seq:
                rows = await self._store.events_after(run_id, seq, last_seq - seq)
                events = events + await asyncio.to_thread(_durable, rows)
                seq = rows[-1].seq if rows else last_seq
            _keep(self._events, state.copy, (seq, events), KEPT_RUNS)
            return events

    async def show(
        self, run_id: str, view: Callable[..., Record], *arguments: Hashable
    ) -> Response:
        """`view(events, *arguments)`, as JSON."""
        state = await self._store.state(run_id)
        key = state.copy, state.last_seq, (view, arguments)
        if (content := self._views.get(key)) is None:
            async with self._computing:
                if (content := self._views.get(key)) is None:
                    events = await self.events(run_id)
                    content = await asyncio.to_thread(lambda: _json(view(events, *arguments)))
                    _keep(self._views, key, content, KEPT_VIEWS)
        return Response(content, media_type="application/json")


def _durable(rows: Sequence[StoredEvent]) -> list[Event]:
    return [stored_event(row.type, row.json) for row in rows if row.type not in LIVE_TYPES]


def _json(record: Record) -> bytes:
    return record.model_dump_json().encode()


def _keep(cache: dict[K, V], key: K, value: V, limit: int) -> None:
    cache.pop(key, None)
    cache[key] = value
    if len(cache) > limit:
        del cache[next(iter(cache))]
