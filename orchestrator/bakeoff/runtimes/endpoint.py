"""A server that somebody else started."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Self

from bakeoff.clients.connect import connect
from bakeoff.clients.protocol import Client
from bakeoff.records.models import Download, Memory, OnProgress
from bakeoff.records.plan import RuntimeKind
from bakeoff.records.sample import Request
from bakeoff.records.settings import Settings
from bakeoff.runtimes.protocol import Server, ServerSpec, Versions


class EndpointRuntime:
    kind: RuntimeKind = "endpoint"
    why = "The server is already running."
    cpus: int | None = None
    version: str | None = None
    fixed = True

    def __init__(self, url: str, settings: Settings) -> None:
        self._url = url
        self._settings = settings

    def using(self, version: str) -> Self:
        return self

    async def is_ready(self) -> bool:
        return True

    async def missing(self, versions: Versions) -> list[Download]:
        return []

    async def prepare(self, versions: Versions, on_progress: OnProgress) -> None:
        return None

    @asynccontextmanager
    async def serve(self, spec: ServerSpec) -> AsyncIterator[Server]:
        async with connect(self._url, self._settings) as client:
            yield _Endpoint(client)


@dataclass(frozen=True)
class _Endpoint:
    client: Client
    instance: str | None = None

    async def load(self, request: Request) -> float | None:
        return await self.client.load(request)

    async def memory(self) -> Memory | None:
        return None

    async def cpu_seconds(self) -> float | None:
        return None

    async def unapplied(self) -> tuple[str, ...]:
        return ()

    async def slots(self) -> int | None:
        return None

    async def cause_of_death(self) -> str | None:
        return None
