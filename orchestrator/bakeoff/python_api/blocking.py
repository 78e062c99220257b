"""Calling a coroutine function from code that may be inside an event loop, as a notebook is."""

import asyncio
import functools
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def blocking(function: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, T]:
    """On a loop of its own in another thread. Ctrl-C cancels it, and waits for its clean-up."""

    @functools.wraps(function)
    def call(*arguments: P.args, **options: P.kwargs) -> T:
        runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        loop = runner.get_loop()
        task = loop.create_task(function(*arguments, **options))

        def work() -> T:
            with runner:
                return loop.run_until_complete(task)

        with ThreadPoolExecutor(1) as thread:
            try:
                return thread.submit(work).result()
            except KeyboardInterrupt:
                with suppress(RuntimeError):  # It has just ended by itself.
                    loop.call_soon_threadsafe(task.cancel)
                raise

    call.__name__ = call.__qualname__ = function.__name__.removesuffix("_async")
    return call
