"""Following a run's events, with one poller for all who follow it."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Collection, Sequence
from contextlib import aclosing

from bakeoff.records.errors import NotFoundError, OutsideError
from bakeoff.store.database import Store, StoredEvent

POLL_SECONDS = 0.15

PAGE = 500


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

    async def is_over(self, run_id: str, seq: int) -> bool:
        """Whether the run has ended, with no event after `seq`."""
        state = await self._store.state(run_id)
        return not state.owner and seq >= state.last_seq

    async def frames(self, run_id: str, seq: int, types: Collection[str]) -> AsyncIterator[bytes]:
        """As server-sent events, one write a batch. Stored JSON holds no line break."""
        async with aclosing(self.follow(run_id, seq)) as batches:
            async for batch in batches:
                wanted = [event for event in batch if not types or event.type in types]
                if wanted:
                    yield "".join(f"id: {e.seq}\ndata: {e.json}\n\n" for e in wanted).encode()

    async def follow(self, run_id: str, seq: int) -> AsyncGenerator[Sequence[StoredEvent]]:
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
                yield batch
        finally:
            feed.viewers -= 1
            if not feed.viewers:
                feed.poller.cancel()
                if self._feeds.get(run_id) is feed:
                    del self._feeds[run_id]
