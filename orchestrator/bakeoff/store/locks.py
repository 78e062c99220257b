"""Locks on the machine, across every process that shares a data folder."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

Work = Literal["run", "library", "playground"]


def exclusively(
    work: Work, home: Path, on_wait: Callable[[], None] = lambda: None
) -> AbstractAsyncContextManager[None]:
    return locked(home / f"{work}.lock", on_wait)


@asynccontextmanager
async def locked(path: Path, on_wait: Callable[[], None] = lambda: None) -> AsyncIterator[None]:
    """filelock's own asynchronous lock would add 25 ms to every start."""
    lock = FileLock(path)
    if not try_to_take(lock):
        on_wait()
        while not try_to_take(lock):
            await asyncio.sleep(0.05)
    try:
        yield
    finally:
        lock.release()


def try_to_take(lock: FileLock) -> bool:
    try:
        lock.acquire(timeout=0)
    except Timeout:
        return False
    return True
