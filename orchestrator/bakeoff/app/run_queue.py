"""The queue of runs. Each is executed by a process of its own, and only one at a time."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from bakeoff.app.background import start_module, stop_tasks
from bakeoff.app.downloads import NO_DOWNLOADS
from bakeoff.app.limits import LIMITS
from bakeoff.app.recovery import recover
from bakeoff.records.errors import BusyError, NotFoundError, OutsideError
from bakeoff.records.events import Ended
from bakeoff.records.settings import Settings
from bakeoff.store.database import Store
from bakeoff.store.owners import current_owner, is_alive
from bakeoff.store.summaries import summary_of

WATCH_SECONDS = 2
STOP_SECONDS = 30

logger = logging.getLogger(__name__)


class RunQueue:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._waiting: list[str] = []
        self._no_downloads: set[str] = set()
        self._current: str | None = None
        self._admitting = asyncio.Lock()
        self._arrived = asyncio.Event()

    @asynccontextmanager
    async def working(self) -> AsyncIterator[None]:
        await recover(self._store, self._settings)
        tasks = [asyncio.create_task(job) for job in (self._work(), self._watch())]
        try:
            yield
        finally:
            await stop_tasks(tasks)
            for run_id in self._waiting:
                await self._interrupt(run_id, "The server stopped before its turn came.")

    async def admit(self, enqueue: Callable[[], Awaitable[str]], downloads: bool) -> str:
        """`enqueue` stores a queued run; it is called only if there is room for one."""
        async with self._admitting:
            if len(self._waiting) >= LIMITS.queued_runs:
                raise BusyError(
                    f"{LIMITS.queued_runs} runs are waiting; cancel one, or try again later."
                )
            run_id = await enqueue()
            (self._no_downloads.discard if downloads else self._no_downloads.add)(run_id)
            self._waiting.append(run_id)
            self._arrived.set()
            return run_id

    async def cancel(self, run_id: str) -> None:
        await self._store.request_cancel(run_id)
        await self._tidy()

    async def in_order(self) -> list[str]:
        """The running run, then those whose process waits for the machine, then the rest."""
        connection = self._store.connection
        runs = [await summary_of(connection, run_id) for run_id in await self._store.unfinished()]
        others = [run for run in runs if run and run.id not in self._waiting]
        others.sort(key=lambda run: (run.status != "running", run.created_at))
        return [run.id for run in others] + self._waiting

    async def _work(self) -> None:
        while True:
            await self._arrived.wait()
            self._arrived.clear()
            while self._waiting:
                self._current = run_id = self._waiting.pop(0)
                try:
                    await self._execute(run_id)
                except Exception:
                    logger.exception("Run %s could not be executed", run_id)
                self._current = None

    async def _execute(self, run_id: str) -> None:
        options = [NO_DOWNLOADS] * (run_id in self._no_downloads)
        worker = await start_module(self._settings, "bakeoff.app.worker", run_id, *options)
        try:
            await worker.wait()
        finally:
            await _stop(worker)
            await self._interrupt(run_id, f"Its worker died (exit code {worker.returncode}).")

    async def _interrupt(self, run_id: str, reason: str) -> None:
        """Ends a run that nobody is working on, and removes what it left running."""
        owner = (await self._store.unfinished()).get(run_id)
        requeued = self._current == run_id and run_id in self._waiting
        if owner and not requeued and (owner == self._owner or not self._lives(owner)):
            await self._store.hand_over(run_id, owner, [Ended(status="interrupted", reason=reason)])
            if owner != self._owner:
                await recover(self._store, self._settings)

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(WATCH_SECONDS)
            try:
                await self._tidy()
            except OutsideError as error:
                logger.warning("%s", error)

    async def _tidy(self) -> None:
        """Ends waiting runs that anyone has cancelled, and those whose command line has died."""
        async with self._admitting:
            for run_id in await self._store.unfinished():
                if run_id not in (self._current, *self._waiting):
                    await self._interrupt(run_id, "The process that ran it died.")
                elif await self._is_cancelled(run_id) and run_id in self._waiting:
                    self._waiting.remove(run_id)
                    await self._store.append(run_id, [Ended(status="cancelled")])

    async def _is_cancelled(self, run_id: str) -> bool:
        try:
            return (await self._store.state(run_id)).cancel
        except NotFoundError:
            return False

    @property
    def _owner(self) -> str:
        return current_owner(self._store.home)

    def _lives(self, owner: str) -> bool:
        return is_alive(self._store.home, owner)


async def _stop(worker: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        worker.terminate()
        try:
            await asyncio.wait_for(worker.wait(), STOP_SECONDS)
        except TimeoutError:
            worker.kill()
    await worker.wait()
