"""Server-sent events: a bounded number of viewers."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from sse_starlette.sse import EventSourceResponse, SendTimeoutError
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from bakeoff.app.limits import LIMITS

HEARTBEAT_SECONDS = 10


class EventStream(EventSourceResponse):
    """Takes one of the server's places for as long as it streams."""

    def __init__(self, content: AsyncIterator[str | bytes], status_code: int = 200) -> None:
        super().__init__(content, status_code, ping=HEARTBEAT_SECONDS, sep="\n", send_timeout=60)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        places: asyncio.Semaphore = scope["app"].state.viewers
        if places.locked():
            raise HTTPException(429, f"{LIMITS.viewers} streams are open; close one and try again.")
        async with places:
            # A viewer that has stopped reading just loses its place.
            with suppress(SendTimeoutError):
                await super().__call__(scope, receive, send)


def stream_of(message: object, kind: str = "object") -> dict[int | str, dict[str, Any]]:
    """Tells OpenAPI what the data of each message is."""
    content = {"text/event-stream": {"schema": {"type": kind}}}
    return {200: {"model": message, "content": content, "description": "Each message's data."}}
