"""The model store: what is in it, what would fit, downloads and deletion."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import TypeAdapter

from bakeoff.app.models import ModelList
from bakeoff.app.pulls import Pull, Pulls
from bakeoff.records.plan import ModelName
from bakeoff.server.limits import BoundedRoute
from bakeoff.server.routes.parameters import Hosted
from bakeoff.server.streams import EventStream, stream_of
from bakeoff_judge.record import Record

PULL_POLL_SECONDS = 0.3

Named = Annotated[ModelName, Query()]

router = APIRouter(prefix="/api", route_class=BoundedRoute)


class Wanted(Record):
    name: ModelName


@router.get("/models")
async def list_models(app: Hosted) -> ModelList:
    return await app.models()


@router.delete("/models", status_code=204)
async def delete_model(name: Named, app: Hosted) -> None:
    await app.delete_model(name)


@router.get("/pulls")
async def list_pulls(app: Hosted) -> list[Pull]:
    return app.pulls.all()


@router.post("/pulls", status_code=202)
async def start_pull(wanted: Wanted, app: Hosted) -> Pull:
    """Download a model, or go on with one that was cancelled or cut."""
    return app.pulls.start(wanted.name)


@router.delete("/pulls", status_code=204)
async def cancel_pull(name: Named, app: Hosted) -> None:
    """Stop a download, keeping what has arrived; or take an ended one off the list."""
    await app.pulls.cancel(name)


@router.get("/pulls/events", response_class=EventStream, responses=stream_of(list[Pull], "array"))
async def stream_pulls(app: Hosted) -> Response:
    """Each message is the whole list, so one that reconnects has missed nothing."""
    return EventStream(_changes(app.pulls))


async def _changes(pulls: Pulls) -> AsyncIterator[str]:
    adapter, shown = TypeAdapter(list[Pull]), None
    while True:
        if pulls.all() != shown:
            shown = pulls.all()
            yield adapter.dump_json(shown).decode()
        await asyncio.sleep(PULL_POLL_SECONDS)
