"""What the routes share, from the server's start to its end."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Annotated, Generic, TypeVar

from fastapi import Depends, Request

from bakeoff.app.opening import open_store
from bakeoff.records.hardware import Machine
from bakeoff.records.settings import Settings
from bakeoff.runtimes.choice import diagnose
from bakeoff.server.exporter import Exporter
from bakeoff.server.judge_checks import JudgeChecks
from bakeoff.server.limits import LIMITS
from bakeoff.server.pulls import Pulls
from bakeoff.server.streams import Feeds
from bakeoff.server.views import Views
from bakeoff.server.workers import RunQueue
from bakeoff.store.database import Store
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


class Services:
    def __init__(self, settings: Settings, store: Store, machine: Machine, monitor: Monitor):
        self.settings = settings
        self.store = store
        self.machine = machine
        self.reading = Recent(monitor.read, INTERVAL)
        self.findings = Recent(lambda: diagnose(settings, machine), 30)
        self.queue = RunQueue(store, settings)
        self.views = Views(store)
        self.feeds = Feeds(store)
        self.seats = asyncio.Semaphore(LIMITS.viewers)
        self.exporter = Exporter(store, settings)
        self.pulls = Pulls(settings, machine)
        self.judge_checks = JudgeChecks(store, settings)
        # An archive can be large, so only one is held in memory at a time.
        self.archive_turn = asyncio.Lock()


@asynccontextmanager
async def open_services(settings: Settings) -> AsyncIterator[Services]:
    async with AsyncExitStack() as stack:
        store = await stack.enter_async_context(open_store(settings.home))
        monitor = await stack.enter_async_context(Monitor())
        services = Services(settings, store, await describe_machine(), monitor)
        await stack.enter_async_context(services.queue.working())
        stack.push_async_callback(services.pulls.close)
        stack.push_async_callback(services.judge_checks.cancel)
        yield services


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


Shared = Annotated[Services, Depends(_services)]
