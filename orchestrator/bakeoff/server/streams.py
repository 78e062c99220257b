"""Server-sent events: a bounded number of viewers, and one poller for all viewers of a run."""

import asyncio
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import suppress
from typing import Any

from sse_starlette.sse import EventSourceResponse, SendTimeoutError
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from bakeoff.records.errors import NotFoundError, OutsideError
from bakeoff.server.limits import LIMITS
from bakeoff.store.database import Store, StoredEvent

POLL_SECONDS = 0.15
HEARTBEAT_SECONDS = 10
PAGE = 500


class EventStream(EventSourceResponse):
    """Takes one of the server's seats for as long as it streams."""

    def __init__(self, content: AsyncIterator[str | bytes], status_code: int = 200) -> None:
        super().__init__(content, status_code, ping=HEARTBEAT_SECONDS, sep="\n", send_timeout=60)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        seats: asyncio.Semaphore = scope["app"].state.services.seats
        if seats.locked():
            raise HTTPException(429, f"{LIMITS.viewers} streams are open; close one and try again.")
        async with seats:
            # A viewer that has stopped reading just loses its seat.
            with suppress(SendTimeoutError):
                await super().__call__(scope, receive, send)


def stream_of(message: object, kind: str = "object") -> dict[int | str, dict[str, Any]]:
    """Tells OpenAPI what the data of each message is."""
    content = {"text/event-stream": {"schema": {"type": kind}}}
    return {200: {"model": message, "content": content, "description": "Each message's data."}}


class _Feed:
    """What the poller last saw: `batch` is every event after `start`, up to `end`."""

    def __init__(self, store: Store, run_id: str) -> None:
        self.viewers = 0
        self.start = self.end = -1
        self.batch: Sequence[StoredEvent] = ()
        self.changed = asyncio.Event()
        self.poller = asyncio.create_task(self._poll(store, run_id))

    async def _poll(self, store: Store, run_id: str) -> None:
        try:
            while True:
                state = await store.state(run_id)
                if self.end < 0:
                    self._publish((), state.last_seq)
                while self.end < state.last_seq:
                    batch = await store.events_after(run_id, self.end, PAGE)
                    self._publish(batch, batch[-1].seq if batch else state.last_seq)
                if not state.owner:
                    return
                await asyncio.sleep(POLL_SECONDS)
        except (NotFoundError, OutsideError):
            # The viewers' streams end, and they are told why when they reconnect.
            return
        finally:
            self.changed.set()

    def _publish(self, batch: Sequence[StoredEvent], end: int) -> None:
        self.start, self.end, self.batch = self.end if batch else end, end, batch
        self.changed.set()
        self.changed = asyncio.Event()


class Feeds:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._feeds: dict[str, _Feed] = {}

    async def follow(self, run_id: str, seq: int, types: Collection[str]) -> AsyncIterator[bytes]:
        """Each event after `seq` once and in order, until the run has ended."""
        feed = self._feeds.get(run_id)
        if feed is None or feed.poller.done():
            feed = self._feeds[run_id] = _Feed(self._store, run_id)
        feed.viewers += 1
        try:
            while seq < feed.end or not feed.poller.done():
                if seq >= feed.end:
                    await feed.changed.wait()
                    continue
                end = feed.end
                if seq >= feed.start:
                    batch = [event for event in feed.batch if event.seq > seq]
                else:
                    batch = await self._store.events_after(run_id, seq, PAGE)
                seq = batch[-1].seq if batch else end
                if frames := _frames(batch, types):
                    yield frames
        finally:
            feed.viewers -= 1
            if not feed.viewers:
                feed.poller.cancel()
                if self._feeds.get(run_id) is feed:
                    del self._feeds[run_id]


def _frames(batch: Sequence[StoredEvent], types: Collection[str]) -> bytes:
    """One write for the lot. Stored JSON holds no line break, so each event is one data line."""
    return "".join(
        f"id: {event.seq}\ndata: {event.json}\n\n"
        for event in batch
        if not types or event.type in types
    ).encode()
