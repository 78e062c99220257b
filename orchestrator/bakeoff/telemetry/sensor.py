"""The seam to the hardware, and what every sensor needs to run a tool and read its figures."""

import asyncio
import os
import re
import shutil
import subprocess
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Protocol, TypeVar

import psutil

from bakeoff.records.hardware import Gpu, Reading

MIB = 2**20
TOOL_SECONDS = 5.0
# A first call may have to wake every card, and a GPU that is missed then is not used at all.
DISCOVERY_SECONDS = 30.0
# Where ROCm, WSL and macOS keep their tools, often off the PATH of a service.
TOOL_FOLDERS = ("/opt/rocm/bin", "/usr/lib/wsl/lib", "/usr/sbin")

T = TypeVar("T")


class Sensor(Protocol):
    """Neither call raises: what cannot be read is left out."""

    async def gpus(self) -> list[Gpu]: ...

    async def read(self) -> Reading: ...


def find_tool(name: str) -> str | None:
    return shutil.which(name, path=os.pathsep.join([*os.get_exec_path(), *TOOL_FOLDERS]))


async def run_tool(tool: str | None, *arguments: str, discovering: bool = False) -> str:
    """Its standard output; empty if it is missing or hangs.

    The exit status is ignored, since a tool may fail on one GPU and still report the others.
    """
    if tool is None:
        return ""
    abandoned = threading.Event()
    seconds = DISCOVERY_SECONDS if discovering else TOOL_SECONDS
    # A thread, because asyncio's own subprocesses fork on the loop that holds the stopwatch.
    running = in_thread(lambda: _run([tool, *arguments], seconds, abandoned))
    try:
        return await asyncio.shield(running)
    finally:
        abandoned.set()
        await running


def in_thread(work: Callable[[], T]) -> asyncio.Future[T]:
    """Unlike `asyncio.to_thread`, a call that is stuck in a driver cannot hold up our exit."""
    result: Future[T] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(work())
        except Exception as error:  # noqa: BLE001 - raised again where the result is awaited
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(result)


def figure(cell: object, *, at_most: float = 2**50) -> float | None:
    """A number with or without its unit. `[N/A]`, notices and impossible values are None."""
    found = re.fullmatch(r"(\d+(?:\.\d+)?)(?: ?(?:%|W|MiB))?", str(cell).strip())
    return float(found[1]) if found and float(found[1]) <= at_most else None


def size(cell: object, unit: int = 1) -> int | None:
    count = figure(cell)
    return None if count is None else round(count * unit)


def _run(command: list[str], seconds: float, abandoned: threading.Event) -> str:
    deadline = time.monotonic() + seconds
    try:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
    except OSError:
        return ""
    while time.monotonic() < deadline and not abandoned.is_set():
        with suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=0.1)[0].decode(errors="replace")
    with suppress(psutil.Error):
        tool = psutil.Process(process.pid)
        for member in (*tool.children(recursive=True), tool):
            with suppress(psutil.Error):
                member.kill()
    # A process that waits on a wedged driver outlives even SIGKILL.
    with suppress(subprocess.TimeoutExpired):
        process.communicate(timeout=0.5)
    return ""
