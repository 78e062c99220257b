"""Sending a run to another server, only when asked, and receiving one."""

import asyncio

from fastapi import APIRouter, Request
from pydantic import Field, SecretStr

from bakeoff.app import sharing
from bakeoff.app.sharing import Receipt
from bakeoff.records.errors import InputError
from bakeoff.records.plan import Endpoint
from bakeoff.server.limits import BoundedRoute
from bakeoff.server.routes.parameters import Hosted
from bakeoff_judge.record import Record

PREVIEW_BYTES = 500_000

router = APIRouter(prefix="/api", route_class=BoundedRoute)


class SharePreview(Record):
    summary: list[str] = Field(description="What is sent and what is left out, in sentences.")
    size_bytes: int
    content: str = Field(description="The very text that would be sent, or its first 500 kB.")
    truncated: bool


class Share(Record):
    url: Endpoint = Field(description="Another bakeoff server.")
    token: SecretStr | None = Field(None, max_length=500, description="Its sharing token.")
    keep_text: bool = Field(False, description="Also send the user's own prompts and answers.")
    keep_host: bool = Field(False, description="Also send host names and addresses.")


@router.get("/runs/{id}/share")
async def preview_share(
    id: str, app: Hosted, keep_text: bool = False, keep_host: bool = False
) -> SharePreview:
    """Sends nothing."""
    summary, archive = await sharing.prepare_share(await app.events(id), keep_text, keep_host)
    return SharePreview(
        summary=summary,
        size_bytes=len(archive),
        content=archive[:PREVIEW_BYTES].decode(errors="ignore"),
        truncated=len(archive) > PREVIEW_BYTES,
    )


@router.post("/runs/{id}/share")
async def share_run(id: str, share: Share, app: Hosted) -> Receipt:
    _, archive = await sharing.prepare_share(await app.events(id), share.keep_text, share.keep_host)
    token = share.token.get_secret_value() if share.token else None
    return await sharing.send_run(archive, share.url, token)


@router.post(
    "/shared",
    openapi_extra={
        "requestBody": {
            "required": True,
            "description": "The bytes of a JSON export.",
            "content": {"application/json": {"schema": {}}},
        }
    },
)
async def receive_run(request: Request, app: Hosted) -> Receipt:
    """Add a run from elsewhere to the leaderboard. The only route open to the sharing token."""
    async with request.app.state.receiving:
        try:
            archive = await asyncio.wait_for(request.body(), sharing.SEND_SECONDS)
        except TimeoutError:
            raise InputError("The upload took too long; try a faster connection.") from None
        return await app.receive(archive)
