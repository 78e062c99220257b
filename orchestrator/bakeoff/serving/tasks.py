"""Running several things at once."""

import asyncio
from collections.abc import AsyncIterator, Coroutine, Iterable
from contextlib import asynccontextmanager

_Task = Coroutine[object, object, object]


@asynccontextmanager
async def _task_group() -> AsyncIterator[asyncio.TaskGroup]:
    """The first error comes out as itself, not inside a group."""
    try:
        async with asyncio.TaskGroup() as group:
            yield group
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from errors.exceptions[0].__cause__


async def together(jobs: Iterable[_Task]) -> None:
    async with _task_group() as group:
        for job in jobs:
            group.create_task(job)


@asynccontextmanager
async def alongside(job: _Task) -> AsyncIterator[None]:
    """Runs `job` while the block lasts. If it fails, the block is stopped with its error."""
    async with _task_group() as group:
        task = group.create_task(job)
        yield
        task.cancel()
