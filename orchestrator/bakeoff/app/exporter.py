"""Exports are made in a process of their own, which gives way to any run that is being timed."""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import suppress

from bakeoff.app.background import start_module
from bakeoff.app.exporting import Export, Format
from bakeoff.app.limits import LIMITS
from bakeoff.records.errors import BusyError, OutsideError
from bakeoff.records.plan import Weights
from bakeoff.records.settings import Settings
from bakeoff.store.database import Store

EXPORT_SECONDS = 1800
WATCH_SECONDS = 0.1


class Exporter:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._places = asyncio.Semaphore(LIMITS.queued_exports)
        self._turn = asyncio.Lock()

    async def export(self, run_id: str, format: Format, weights: Weights | None) -> Export:
        if self._places.locked():
            raise BusyError("Too many exports are under way; try again in a moment.")
        async with self._places, self._turn:
            await self._store.state(run_id)
            arguments = run_id, format, weights.model_dump_json() if weights else ""
            process = await start_module(
                self._settings, "bakeoff.app.export_process", *arguments, output=subprocess.PIPE
            )
            giving_way = asyncio.create_task(self._give_way(process.pid))
            try:
                output, errors = await asyncio.wait_for(process.communicate(), EXPORT_SECONDS)
            except TimeoutError:
                raise OutsideError("The export took too long; try when no run is on.") from None
            finally:
                giving_way.cancel()
                with suppress(ProcessLookupError):
                    process.kill()
        if process.returncode:
            said = errors.decode(errors="replace").strip().rpartition("\n")[2]
            raise OutsideError(f"The export failed: {said or 'it was killed; free some memory.'}")
        head, _, content = output.partition(b"\n")
        return Export(content=content, **json.loads(head))

    async def _give_way(self, pid: int) -> None:
        """Only then: at the lowest priority, any busy program would hold an export up."""
        while not await self._store.unfinished():
            await asyncio.sleep(WATCH_SECONDS)
        _lower_priority(pid)


def _lower_priority(pid: int) -> None:
    import psutil

    with suppress(OSError, psutil.Error):
        if sys.platform == "win32":
            psutil.Process(pid).nice(psutil.IDLE_PRIORITY_CLASS)
        else:
            # By group, since on Linux a process's priority is only that of its first thread.
            os.setpriority(os.PRIO_PGRP, pid, 19)
