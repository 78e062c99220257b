"""Writes a run's events as they happen, and keeps its current state."""

import asyncio
from collections.abc import Callable

from bakeoff.records.events import Event
from bakeoff.records.run import Run
from bakeoff.serving.live import Live
from bakeoff.store.database import Store

TICK_SECONDS = 0.33

Watch = Callable[[Event], None]


class CancelRequestedError(Exception):
    """Someone asked, through the store, for this run to stop."""


class Journal:
    def __init__(self, store: Store, run: Run, watch: Watch | None) -> None:
        self.run = run
        self.live = Live(list(run.entrants))
        for state in run.entrants.values():
            self.live.show_totals(run, state)
        self.at_work: set[str] = set()
        self._store = store
        self._watch = watch

    async def record(self, *events: Event) -> None:
        for event in events:
            self.run.apply(event)
            if self._watch:
                self._watch(event)
        # What was measured is stored even if the run is stopped at this very moment.
        storing = asyncio.ensure_future(self._store.append(self.run.id, events))
        # Its error may then have nobody waiting for it, and would be printed as a traceback.
        storing.add_done_callback(lambda done: done.cancelled() or done.exception())
        await asyncio.shield(storing)

    async def tick(self) -> None:
        """Publishes the live state until the run is to stop."""
        while not (await self._store.state(self.run.id)).cancel:
            if events := self.live.drain():
                await self.record(*events)
            await asyncio.sleep(TICK_SECONDS)
        raise CancelRequestedError
