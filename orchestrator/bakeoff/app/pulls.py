"""Model downloads: one at a time, and on when the page that asked for them is closed."""

import asyncio
from collections import deque
from time import monotonic, time
from typing import Literal

from pydantic import Field

from bakeoff.app.background import explain, stop_tasks
from bakeoff.app.limits import LIMITS
from bakeoff.library.library import Library
from bakeoff.library.names import stored_name
from bakeoff.library.partials import is_open, partial_downloads, remove_partial
from bakeoff.records.errors import BusyError, ConflictError, NotFoundError
from bakeoff.records.hardware import Machine
from bakeoff.records.models import Download, PartialDownload
from bakeoff.records.settings import Settings
from bakeoff.runtimes.choice import choose_runtime
from bakeoff.store.locks import exclusively
from bakeoff_judge.record import Record

SPEED_WINDOW_SECONDS = 5


class Pull(Record):
    name: str
    state: Literal["queued", "running", "done", "failed", "cancelled"] = "queued"
    status: str = Field("waiting", description="What it is doing, in words.")
    completed_bytes: int | None = None
    total_bytes: int | None = None
    bytes_per_second: float | None = None
    error: str | None = None


class _Speedometer:
    def __init__(self) -> None:
        self._marks: deque[tuple[float, int]] = deque()
        self._total: int | None = None

    def read(self, download: Download) -> float | None:
        """The leap with which a resumed download or a further file starts is not speed."""
        now, completed = monotonic(), download.completed_bytes
        if download.total_bytes != self._total or not completed:
            self._total = download.total_bytes
            self._marks.clear()
        if not completed:
            return None
        self._marks.append((now, completed))
        while len(self._marks) > 2 and now - self._marks[0][0] > SPEED_WINDOW_SECONDS:
            self._marks.popleft()
        since, before = self._marks[0]
        return max(completed - before, 0) / (now - since) if now - since > 0.2 else None


class Pulls:
    def __init__(self, settings: Settings, machine: Machine) -> None:
        self._settings = settings
        self._machine = machine
        self._pulls: dict[str, Pull] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._turn = asyncio.Lock()
        self._stopped_at = 0.0

    def all(self) -> list[Pull]:
        return list(self._pulls.values())

    def active(self) -> list[str]:
        return list(self._tasks)

    def start(self, model: str) -> Pull:
        name = stored_name(model)
        if name not in self._tasks:
            if len(self._tasks) >= LIMITS.queued_pulls:
                raise BusyError("Too many downloads are waiting; cancel one, or wait.")
            ended = [other for other in self._pulls if other not in self._tasks]
            for other in ended[: -LIMITS.queued_pulls]:
                del self._pulls[other]
            self._pulls[name] = Pull(name=name)
            task = self._tasks[name] = asyncio.create_task(self._pull(name, model))
            task.add_done_callback(lambda _: self._finish(name))
        return self._pulls[name]

    async def cancel(self, model: str) -> None:
        """Stops it, keeping what has arrived; or, if it has ended, takes it off the list."""
        name = stored_name(model)
        if task := self._tasks.get(name):
            await stop_tasks([task])
        elif not self._pulls.pop(name, None):
            raise NotFoundError(f"{name} is not being downloaded; /api/pulls lists what is.")

    async def close(self) -> None:
        await stop_tasks(list(self._tasks.values()))

    async def _pull(self, name: str, model: str) -> None:
        speedometer = _Speedometer()

        def on_progress(download: Download) -> None:
            status = download.status
            if download.name not in (name, model):
                status = f"{download.name}: {status}"
            self._update(
                name,
                status=status,
                completed_bytes=download.completed_bytes,
                total_bytes=download.total_bytes,
                bytes_per_second=speedometer.read(download),
            )

        async with self._turn:
            self._update(name, state="running", status="starting")
            runtime = await choose_runtime(self._settings, "auto", self._machine)
            await Library(self._settings, runtime).fetch(model, None, on_progress)

    def _finish(self, name: str) -> None:
        task = self._tasks.pop(name)
        self._stopped_at = time()
        error = None if task.cancelled() else task.exception()
        state = "cancelled" if task.cancelled() else "failed" if error else "done"
        self._update(name, state=state, status=state, bytes_per_second=None)
        if error:
            self._update(name, error=explain(error))

    def _update(self, name: str, **fields: object) -> None:
        self._pulls[name] = self._pulls[name].model_copy(update=fields)

    async def partials(self) -> list[PartialDownload]:
        """The files of downloads that did not finish."""
        found = await asyncio.to_thread(partial_downloads, self._settings, self._stopped_at)
        return (
            [each.model_copy(update={"in_use": True}) for each in found] if self._tasks else found
        )

    async def delete_partial(self, name: str) -> None:
        def refuse() -> None:
            raise ConflictError("A download or a speed probe is under way; try again after it.")

        async with exclusively("library", self._settings.home, on_wait=refuse):
            partial = next((each for each in await self.partials() if each.name == name), None)
            if partial is None:
                raise NotFoundError("There is no such partial download; it may have finished.")
            if partial.in_use or await asyncio.to_thread(is_open, self._settings, name):
                raise ConflictError("A download may still be writing it; stop that, or wait.")
            await asyncio.to_thread(remove_partial, self._settings, name)
