"""The files of downloads that did not finish."""

import asyncio

from fastapi import APIRouter, HTTPException

from bakeoff.library.partials import PartialDownload, is_open, partial_downloads, remove_partial
from bakeoff.records.errors import NotFoundError
from bakeoff.server.limits import BoundedRoute
from bakeoff.server.services import Shared
from bakeoff.store.locks import exclusively

router = APIRouter(prefix="/api/partials", route_class=BoundedRoute)


@router.get("")
async def list_partials(services: Shared) -> list[PartialDownload]:
    found = await asyncio.to_thread(partial_downloads, services.settings, services.pulls.stopped_at)
    if services.pulls.active():
        return [partial.model_copy(update={"in_use": True}) for partial in found]
    return found


@router.delete("", status_code=204)
async def delete_partial(name: str, services: Shared) -> None:
    """Its download can then only start afresh."""

    def refuse() -> None:
        raise HTTPException(409, "A download or a speed probe is under way; try again after it.")

    settings = services.settings
    async with exclusively("library", settings.home, on_wait=refuse):
        partial = next((each for each in await list_partials(services) if each.name == name), None)
        if partial is None:
            raise NotFoundError("There is no such partial download; it may have finished.")
        if partial.in_use or await asyncio.to_thread(is_open, settings, name):
            raise HTTPException(409, "A download may still be writing it; stop that, or wait.")
        await asyncio.to_thread(remove_partial, settings, name)
