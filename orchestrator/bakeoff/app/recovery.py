"""Closing the runs whose process has died."""

from contextlib import suppress

from bakeoff.clients.connect import connect
from bakeoff.records.errors import BakeoffError
from bakeoff.records.events import Ended
from bakeoff.records.run import Run
from bakeoff.records.settings import Settings
from bakeoff.runtimes.choice import remove_leftovers
from bakeoff.store.database import Store
from bakeoff.store.owners import is_alive


async def recover(store: Store, settings: Settings) -> list[str]:
    """Mark the runs of dead processes as interrupted, and remove what those left running."""
    # First, since it needs no room on the disk.
    await remove_leftovers(settings)
    interrupted = [
        run_id
        for run_id, owner in (await store.unfinished()).items()
        if not is_alive(store.home, owner) and await store.hand_over(run_id, owner, [_died()])
    ]
    if interrupted and not await store.unfinished():
        for run_id in interrupted:
            await _unload_from_endpoints(Run.from_events(await store.events(run_id)), settings)
    return interrupted


async def recover_in_memory(store: Store) -> None:
    """As `recover` would. In a read-only folder no lock can be tried, and no run goes on."""
    for run_id, owner in (await store.unfinished()).items():
        with suppress(OSError):
            if is_alive(store.home, owner):
                continue
        await store.append(run_id, [_died()])


def _died() -> Ended:
    return Ended(status="interrupted", reason="The process that ran it died.")


async def _unload_from_endpoints(run: Run, settings: Settings) -> None:
    """The user's own Ollama was told to keep them for ever."""
    places = [
        (run.plan.endpoint_of(entrant), entrant.model)
        for entrant in run.plan.entrants
        if not entrant.logged
    ]
    if judge := run.judge_at_work:
        places.append((judge.endpoint or run.plan.endpoint, judge.model))
    for endpoint, model in places:
        if endpoint and run.machine:
            with suppress(BakeoffError):
                async with connect(endpoint, settings) as client:
                    await client.unload(model)
