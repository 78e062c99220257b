"""Running several things at once, and stopping them."""

import asyncio
import signal
from collections.abc import AsyncIterator, Coroutine, Iterable
from contextlib import asynccontextmanager
from typing import TypeVar

T = TypeVar("T")
Job = Coroutine[object, object, object]


@asynccontextmanager
async def _task_group() -> AsyncIterator[asyncio.TaskGroup]:
    """The first error comes out as itself, not inside a group."""
    try:
        async with asyncio.TaskGroup() as group:
            yield group
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from errors.exceptions[0].__cause__


async def together(jobs: Iterable[Job]) -> None:
    async with _task_group() as group:
        for job in jobs:
            group.create_task(job)


@asynccontextmanager
async def alongside(job: Job) -> AsyncIterator[None]:
    """Runs `job` while the block lasts. If it fails, the block is stopped with its error."""
    async with _task_group() as group:
        task = group.create_task(job)
        yield
        task.cancel()


def run_until_signalled(job: Coroutine[object, object, T]) -> T:
    """Ctrl-C, SIGTERM and a closed terminal cancel `job` just once, so that it can clean up."""

    async def main() -> T:
        task = asyncio.ensure_future(job)
        loop = asyncio.get_running_loop()

        def stop(*_: object) -> None:
            loop.call_soon_threadsafe(lambda: task.cancelling() or task.cancel())

        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)
            # Under nohup, a closed terminal is meant to change nothing.
            if number and (name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN):
                signal.signal(number, stop)
        return await task

    return asyncio.run(main())
