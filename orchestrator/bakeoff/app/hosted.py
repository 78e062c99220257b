"""The local use cases for a process that stays up, and those that only such a one can have.

Runs and exports go to processes of their own, so that nothing here shares one with a stopwatch.
"""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Generic, TypeVar

from bakeoff.app.exporter import Exporter
from bakeoff.app.exporting import Export, Format
from bakeoff.app.feeds import Feeds
from bakeoff.app.judge_checks import JudgeChecks
from bakeoff.app.lifecycle import plan_to_repeat
from bakeoff.app.local import LocalApp
from bakeoff.app.models import ModelList, delete_model, list_models
from bakeoff.app.opening import open_store
from bakeoff.app.preflight import look_for_models
from bakeoff.app.pulls import Pulls
from bakeoff.app.run_queue import RunQueue
from bakeoff.records.errors import ConflictError
from bakeoff.records.events import stored_event
from bakeoff.records.hardware import Machine
from bakeoff.records.history import RunSummary
from bakeoff.records.plan import Judge, Plan, Weights
from bakeoff.records.settings import Settings
from bakeoff.runtimes.choice import diagnose
from bakeoff.serving.journal import Watch
from bakeoff.store.database import Store
from bakeoff.store.summaries import summary_of
from bakeoff.telemetry.machine import describe_machine
from bakeoff.telemetry.monitor import INTERVAL, Monitor

T = TypeVar("T")


class Recent(Generic[T]):
    """Asks the machine at most once in so many seconds, however many pages poll."""

    def __init__(self, ask: Callable[[], Awaitable[T]], seconds: float) -> None:
        self._ask = ask
        self._seconds = seconds
        self._expires = -math.inf
        self._asking = asyncio.Lock()

    async def get(self) -> T:
        async with self._asking:
            if time.monotonic() >= self._expires:
                self._answer = await self._ask()
                self._expires = time.monotonic() + self._seconds
            return self._answer


class HostedApp(LocalApp):
    def __init__(self, store: Store, settings: Settings, machine: Machine, monitor: Monitor):
        super().__init__(store, settings)
        self._machine = machine
        self._exporter = Exporter(store, settings)
        self.reading = Recent(monitor.read, INTERVAL)
        self.findings = Recent(lambda: diagnose(settings, machine), 30)
        self.queue = RunQueue(store, settings)
        self.feeds = Feeds(store)
        self.pulls = Pulls(settings, machine)
        self.judge_checks = JudgeChecks(store, settings)

    async def start(self, plan: Plan, *, downloads: bool = True) -> str:
        named = plan.judge if "judge" in plan.model_fields_set else None
        await look_for_models(self, plan, named, downloads)
        return await super().start(plan, downloads=downloads)

    async def unfinished(self) -> list[RunSummary]:
        """In the order in which they will run."""
        ids = await self.queue.in_order()
        return [run for each in ids if (run := await summary_of(self.store.connection, each))]

    async def plan_to_repeat(self, run_id: str) -> Plan:
        return await plan_to_repeat(self.store, run_id)

    async def run_again(self, run_id: str) -> str:
        # Its plan is a stranger's: it could name any endpoint or download, and lacks private text.
        if (await self.summary(run_id)).imported:
            raise ConflictError(
                f"Run {run_id} was measured elsewhere; start a new run of its models."
            )
        plan = await self.plan_to_repeat(run_id)
        await look_for_models(self, plan, None, downloads=True)
        return await super().start(plan)

    async def follow(self, run_id: str, watch: Watch | None = None) -> None:
        async for batch in self.feeds.follow(run_id, 0):
            for event in batch:
                if watch:
                    watch(stored_event(event.type, event.json))

    async def cancel(self, run_id: str) -> None:
        await self.queue.cancel(run_id)

    async def export(self, run_id: str, format: Format, weights: Weights | None = None) -> Export:
        return await self._exporter.export(run_id, format, weights)

    async def models(self) -> ModelList:
        judges = self.judge_checks.at_work()
        return await list_models(self.store, self.settings, await self.machine(), judges)

    async def delete_model(self, name: str) -> None:
        if self.pulls.active():
            raise ConflictError("A download may share its files; cancel that, or wait for it.")
        await delete_model(self.store, self.settings, name, "auto", self.judge_checks.at_work())

    async def _admit(self, enqueue: Callable[[], Awaitable[str]], downloads: bool = True) -> str:
        return await self.queue.admit(enqueue, downloads)

    async def _keyed(self, endpoint: str | None, judge: Judge | None) -> Settings:
        """Whoever asks here is not who typed a key's address."""
        return self.settings


@asynccontextmanager
async def open_hosted(settings: Settings) -> AsyncIterator[HostedApp]:
    async with AsyncExitStack() as stack:
        store = await stack.enter_async_context(open_store(settings.home))
        monitor = await stack.enter_async_context(Monitor())
        app = HostedApp(store, settings, await describe_machine(), monitor)
        await stack.enter_async_context(app.queue.working())
        stack.push_async_callback(app.pulls.close)
        stack.push_async_callback(app.judge_checks.cancel)
        yield app
