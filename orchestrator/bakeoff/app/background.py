"""Work that goes on when whoever asked for it has left."""

import asyncio
import logging
import os
import subprocess
import sys
from collections.abc import Collection
from typing import Any

from bakeoff.records.errors import (
    BakeoffError,
    OutsideError,
)
from bakeoff.records.settings import Settings

BUG = "This is a bug in bakeoff; please report it with the server's log."


def explain(error: BaseException) -> str:
    """For work in the background, whose failure no request is waiting for."""
    if isinstance(error, BakeoffError):
        return str(error)
    logging.getLogger(__name__).error("Unexpected failure", exc_info=error)
    return BUG


async def start_module(
    settings: Settings, module: str, *arguments: str, output: int | None = None
) -> asyncio.subprocess.Process:
    """In a process group of its own, so that Ctrl-C reaches the server alone."""
    try:
        return await asyncio.create_subprocess_exec(
            # -P keeps the working folder, which may hold anything, off the import path.
            *(sys.executable, "-P", "-m", module, *arguments),
            env=os.environ | {"BAKEOFF_HOME": str(settings.home)},
            stdin=subprocess.DEVNULL,
            # Ours may be a protocol's, as under MCP.
            stdout=output or subprocess.DEVNULL,
            stderr=output,
            process_group=None if sys.platform == "win32" else 0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    except OSError as error:
        raise OutsideError(f"Cannot start a process: {error}. Free some memory.") from error


async def stop_tasks(tasks: Collection[asyncio.Task[Any]]) -> None:
    for task in tasks:
        # A second cancellation would cut the removal of its server short.
        if not task.cancelling():
            task.cancel()
    if tasks:
        await asyncio.wait(tasks)
