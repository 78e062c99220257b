"""Stopping cleanly when the process is told to."""

import asyncio
import signal
from collections.abc import Coroutine
from typing import TypeVar

T = TypeVar("T")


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
