"""What a container and a process have in common."""

import asyncio
from collections.abc import Callable
from typing import Protocol

from bakeoff.records.models import Memory

OUT_OF_MEMORY = "try a smaller model, quantization or context"
KILLED = f"was killed, as happens when it runs out of memory; {OUT_OF_MEMORY}."


class Instance(Protocol):
    """Every call blocks."""

    id: str

    def start(self) -> None: ...

    def stop(self) -> None:
        """Also undoes a start that failed halfway."""

    def url(self) -> str | None:
        """None until it is known."""

    def log(self) -> str: ...

    def compiled_kernels(self) -> set[str]:
        """The files in CUDA's cache, to which the driver adds each kernel at its first use."""

    def memory(self) -> Memory | None: ...

    def cpu_seconds(self) -> float | None: ...

    def ending(self) -> str | None:
        """A sentence on how it ended; None while all is well."""


async def uninterrupted(work: Callable[[], None]) -> None:
    """A thread cannot be cancelled, so cancellation waits: a stop must not overtake a start."""
    done = asyncio.get_running_loop().run_in_executor(None, work)
    cancelled = None
    while not done.done():
        try:
            await asyncio.wait([done])
        except asyncio.CancelledError as error:
            cancelled = error
    if cancelled:
        raise cancelled from done.exception()
    done.result()
