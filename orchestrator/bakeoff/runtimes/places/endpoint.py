"""A server that somebody else started."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bakeoff.clients.connect import connect
from bakeoff.records.settings import Settings
from bakeoff.runtimes.protocol import Runtime, Server, ServerSpec


class EndpointRuntime(Runtime):
    kind = "endpoint"
    why = "The server is already running."

    def __init__(self, url: str, settings: Settings) -> None:
        self._url = url
        self._settings = settings

    @asynccontextmanager
    async def serve(self, spec: ServerSpec) -> AsyncIterator[Server]:
        async with connect(self._url, self._settings) as client:
            yield Server(client, None)
