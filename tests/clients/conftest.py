from contextlib import asynccontextmanager

import pytest

from bakeoff.clients.connect import connect
from tests.support.scripted import Model, ScriptedServer


@pytest.fixture(params=["", "/v1"], ids=["ollama", "openai"])
def suffix(request):
    return request.param


@pytest.fixture
def serving(settings, suffix):
    """A scripted server with one model, "m", and a client for it in each wire format."""

    @asynccontextmanager
    async def serve(model=None, **limits):
        with ScriptedServer({"m": model or Model(tokens=12)}) as server:
            async with connect(server.url + suffix, settings.model_copy(update=limits)) as client:
                yield server, client

    return serve
