"""Where a model lives."""

from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Protocol

from bakeoff.clients.protocol import Client
from bakeoff.records.models import Memory
from bakeoff.records.plan import KvCache, RuntimeKind


@dataclass(frozen=True)
class ServerSpec:
    """What is fixed when a server starts. `role` is an entrant's label, "judge" or "puller"."""

    run_id: str
    role: str
    slots: int = 1
    kv: KvCache | None = None
    flash: bool | None = None
    ollama: str | None = None
    writes_store: bool = False


class Server(Protocol):
    @property
    def client(self) -> Client: ...

    @property
    def instance(self) -> str | None:
        """The container's or process's id."""

    async def memory(self) -> Memory | None: ...

    async def cpu_seconds(self) -> float | None:
        """CPU time used so far, by the server and its children."""

    async def unapplied(self) -> tuple[str, ...]:
        """Once a model is loaded: a sentence for each setting of the spec that did not hold."""

    async def cause_of_death(self) -> str | None:
        """One line on an exit or an out-of-memory kill; None if nothing is known to be wrong."""


class Runtime(Protocol):
    @property
    def kind(self) -> RuntimeKind: ...

    def serve(self, spec: ServerSpec) -> AbstractAsyncContextManager[Server]:
        """A server that is ready, and is gone on every way out. Raises `BakeoffError`."""

    async def sweep(self) -> int:
        """Remove what dead processes of this installation left behind, and count it."""
