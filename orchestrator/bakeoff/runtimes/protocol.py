"""The seams: a `Runtime` starts a `Server` to a `ServerSpec`."""

from abc import ABC, abstractmethod
from contextlib import AbstractAsyncContextManager
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from bakeoff.clients.protocol import Client
from bakeoff.records.models import Download, Memory, OnProgress
from bakeoff.records.plan import KvCache, RuntimeKind
from bakeoff.records.sample import Request


@dataclass(frozen=True)
class ServerSpec:
    """What is fixed when a server starts. `role` is an entrant's label, "judge" or "puller"."""

    run_id: str
    role: str
    slots: int = 1
    kv: KvCache | None = None
    flash: bool | None = None
    version: str | None = None  # None: the runtime's default.
    writes_store: bool = False
    store: Path | None = None  # None: the user's own.


@dataclass(frozen=True)
class Server:
    """Of one that somebody else started, nothing is known but what its client can ask."""

    client: Client
    instance: str | None  # The container's or process's id.

    async def load(self, request: Request) -> float | None:
        """The seconds that loading the model takes, without work that is done only once."""
        return await self.client.load(request)

    async def memory(self) -> Memory | None:
        return None

    async def cpu_seconds(self) -> float | None:
        """CPU time used so far, by the server and its children."""
        return None

    async def unapplied(self) -> tuple[str, ...]:
        """Once a model is loaded: a sentence for each setting of the spec that did not hold."""
        return ()

    async def slots(self) -> int | None:
        """Once a model is loaded: how many it got, since some architectures are kept to one."""
        return None

    async def cause_of_death(self) -> str | None:
        """One line on an exit or an out-of-memory kill; None if nothing is known to be wrong."""
        return None


class Runtime(ABC):
    kind: RuntimeKind
    program = "The server"  # Its name in messages.
    why: str  # A sentence on why this runtime is used.
    cpus: int | None = None  # Where it has fewer than the machine, as Docker's virtual one may.
    version: str | None = None  # Of the server that it starts by default, if that can be told.
    fixed = False  # That version was asked for, so no other may take its place.

    def using(self, version: str) -> Self:
        """The same runtime, fixed at another default version."""
        other = copy(self)
        other.version, other.fixed = version, True
        return other

    async def is_ready(self) -> bool:
        """Whether its default version is downloaded. Asks nothing of the network."""
        return not await self.missing()

    async def missing(self) -> list[Download]:
        """What `prepare` would download."""
        return []

    async def prepare(self, on_progress: OnProgress) -> None:
        """Fetch what `serve` needs for its default version."""
        return

    @abstractmethod
    def serve(self, spec: ServerSpec) -> AbstractAsyncContextManager[Server]:
        """A server that is ready, and is gone on every way out. Raises `BakeoffError`."""
