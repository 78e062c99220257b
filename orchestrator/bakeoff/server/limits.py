"""Refusing a request that is too large or too deep, before any work."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi.routing import APIRoute
from pydantic_core import from_json
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message

from bakeoff.app.limits import LIMITS, brackets_in
from bakeoff.records.figures import size

_WITH_A_SUITE = LIMITS.suite_bytes + LIMITS.request_bytes
_BODY_BYTES = {
    "start_run": _WITH_A_SUITE,
    "preview_suite": _WITH_A_SUITE,
    "save_suite": _WITH_A_SUITE,
    "start_judge_check": _WITH_A_SUITE,
    "read_judge_pairs": _WITH_A_SUITE,
    "receive_run": LIMITS.archive_bytes,
    "log_in": 4096,
}


class BoundedRoute(APIRoute):
    """Counts a body as it arrives, so one sent in chunks is held to the same limit."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        limit = _BODY_BYTES.get(self.name, LIMITS.request_bytes)

        async def bounded(request: Request) -> Response:
            received = 0

            async def receive() -> Message:
                nonlocal received
                message = await request.receive()
                received += len(message.get("body", b""))
                _check_size(received, limit)
                return message

            _check_size(int(request.headers.get("content-length", 0)), limit)
            return await handle(_StrictRequest(request.scope, receive))

        return bounded


class _StrictRequest(Request):
    async def json(self) -> Any:
        return await asyncio.to_thread(_parse, await self.body())


def _check_size(count: int, limit: int) -> None:
    if count > limit:
        raise HTTPException(413, f"The request is over the limit of {size(limit)}; send less.")


def _parse(body: bytes) -> object:
    """Unlike `json.loads`, refuses NaN and lone surrogates, which could not be stored."""
    if brackets_in(body) > LIMITS.brackets:
        raise HTTPException(413, f"The JSON holds over {LIMITS.brackets:,} brackets; send less.")
    too_deep = f"The JSON nests more than {LIMITS.nesting} levels deep; flatten it."
    try:
        value = from_json(body, allow_inf_nan=False)
    except ValueError as error:
        malformed = f"The body is not valid JSON ({error}); mend it."
        raise HTTPException(400, too_deep if "recursion" in str(error) else malformed) from None
    level = [value]
    for _ in range(LIMITS.nesting + 1):
        level = [
            child
            for item in level
            if isinstance(item, dict | list)
            for child in (item.values() if isinstance(item, dict) else item)
        ]
    if level:
        raise HTTPException(400, too_deep)
    return value
