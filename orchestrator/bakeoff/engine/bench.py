"""What every stage of a run works with."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from bakeoff.records.hardware import Machine, Reading
from bakeoff.records.settings import Settings
from bakeoff.store.database import Store
from bakeoff.store.turns import turn_at
from bakeoff.telemetry.machine import describe_machine
from bakeoff.telemetry.monitor import Monitor


@dataclass(frozen=True)
class Bench:
    """`idle` was read before anything of ours ran."""

    store: Store
    settings: Settings
    machine: Machine
    monitor: Monitor
    idle: Reading


@asynccontextmanager
async def take_bench(store: Store, settings: Settings) -> AsyncIterator[Bench]:
    """Waits until no other run has the machine."""
    from bakeoff.runtimes.choice import sweep_leftovers

    async with turn_at("run", settings.home):
        # The run that this one waited for may have been killed, with its models still loaded.
        await sweep_leftovers(settings)
        async with Monitor() as monitor:
            yield Bench(store, settings, await describe_machine(), monitor, await monitor.read())
