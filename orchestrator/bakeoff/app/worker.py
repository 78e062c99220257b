"""`python -m bakeoff.app.worker RUN` executes a queued run, away from whoever queued it."""

import asyncio
import sys
from contextlib import suppress

from bakeoff.app.downloads import NO_DOWNLOADS, refuse_downloads
from bakeoff.app.opening import open_store
from bakeoff.app.signals import run_until_signalled
from bakeoff.engine.execution import execute
from bakeoff.records.errors import BakeoffError
from bakeoff.records.settings import read_settings


async def work(run_id: str, *options: str) -> None:
    confirm = refuse_downloads if NO_DOWNLOADS in options else None
    settings = read_settings()
    async with open_store(settings.home) as store:
        owner = (await store.state(run_id)).owner
        if owner and await store.hand_over(run_id, owner):
            await execute(store, settings, run_id, confirm=confirm, when_stopped="interrupted")


if __name__ == "__main__":
    try:
        with suppress(asyncio.CancelledError):
            run_until_signalled(work(*sys.argv[1:]))
    except BakeoffError as error:
        sys.exit(f"Run {sys.argv[1]} failed: {error}")
