"""What every stage of a run works with."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from bakeoff.records.hardware import Machine, Reading
from bakeoff.records.settings import Settings
from bakeoff.runtimes.choice import remove_leftovers
from bakeoff.store.database import Store
from bakeoff.store.locks import exclusively
from bakeoff.telemetry.machine import describe_machine
from bakeoff.telemetry.monitor import Monitor
from bakeoff_judge.checks.user_grader import Grader


@dataclass(frozen=True)
class Resources:
    """`idle` was read before anything of ours ran."""

    store: Store
    settings: Settings
    machine: Machine
    monitor: Monitor
    idle: Reading
    grader: Grader | None


@asynccontextmanager
async def reserve_machine(
    store: Store, settings: Settings, grader: Grader | None = None
) -> AsyncIterator[Resources]:
    """Waits until no other run has the machine."""
    async with exclusively("run", settings.home):
        # The run that this one waited for may have been killed, with its models still loaded.
        await remove_leftovers(settings)
        async with Monitor() as monitor:
            yield Resources(
                store, settings, await describe_machine(), monitor, await monitor.read(), grader
            )
