"""Where a model lives."""

from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self

from bakeoff.clients.protocol import Client
from bakeoff.records.models import Download, Memory, OnProgress
from bakeoff.records.plan import KvCache, RuntimeKind
from bakeoff.records.sample import Request

# Ollama versions, as entrants name them. None is the runtime's default.
Versions = Iterable[str | None]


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
    store: Path | None = None  # None: the user's own.


class Server(Protocol):
    @property
    def client(self) -> Client: ...

    @property
    def instance(self) -> str | None:
        """The container's or process's id."""

    async def load(self, request: Request) -> float | None:
        """The seconds that loading the model takes, without work that is done only once."""

    async def memory(self) -> Memory | None: ...

    async def cpu_seconds(self) -> float | None:
        """CPU time used so far, by the server and its children."""

    async def unapplied(self) -> tuple[str, ...]:
        """Once a model is loaded: a sentence for each setting of the spec that did not hold."""

    async def slots(self) -> int | None:
        """Once a model is loaded: how many it got. Ollama keeps some architectures to one."""

    async def cause_of_death(self) -> str | None:
        """One line on an exit or an out-of-memory kill; None if nothing is known to be wrong."""


class Runtime(Protocol):
    @property
    def kind(self) -> RuntimeKind: ...

    @property
    def why(self) -> str:
        """A sentence on why this runtime is used."""

    @property
    def cpus(self) -> int | None:
        """Where its servers may have fewer than the machine, as in Docker's virtual machine."""

    @property
    def version(self) -> str | None:
        """Of the Ollama that it starts by default; None if only a running one can tell."""

    @property
    def fixed(self) -> bool:
        """Whether that version was asked for, so that no other may take its place."""

    def using(self, version: str) -> Self:
        """The same runtime, fixed at another default version."""

    async def is_ready(self) -> bool:
        """Whether its default version is downloaded. Asks nothing of the network."""

    async def missing(self, versions: Versions) -> list[Download]:
        """What `prepare` would download."""

    async def prepare(self, versions: Versions, on_progress: OnProgress) -> None:
        """Fetch what `serve` needs for these versions."""

    def serve(self, spec: ServerSpec) -> AbstractAsyncContextManager[Server]:
        """A server that is ready, and is gone on every way out. Raises `BakeoffError`."""
