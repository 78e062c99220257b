"""How to talk to a model server."""

from collections.abc import Callable
from typing import Literal, Protocol

from bakeoff.records.models import ModelInfo, Residency
from bakeoff.records.sample import Request, Sample, Setting

# Called for each chunk with its text, whether that is thinking, and the milliseconds from the
# request to its arrival. It is on the timing path. Calls come late and in bunches.
OnText = Callable[[str, bool, float], None]


class Client(Protocol):
    """`chat` reports a failure in its sample; the other calls raise `BakeoffError`."""

    api: Literal["ollama", "openai"]
    # What the server has objected to so far, and chats now go without.
    refused: frozenset[Setting] = frozenset()

    async def chat(self, request: Request, on_text: OnText | None = None) -> Sample: ...

    async def version(self) -> str | None: ...

    async def models(self) -> list[ModelInfo]: ...

    async def describe(self, model: str) -> ModelInfo:
        """Raises `NotFoundError`, with the near names, unless the server has exactly this one."""

    async def load(self, request: Request) -> float | None:
        """Seconds taken to load the model as `request` needs it; None if that cannot be told."""

    async def residency(self, model: str) -> Residency | None: ...

    async def unload(self, model: str) -> None:
        """Returns once the model has left memory, or it is plain that others keep it there."""
