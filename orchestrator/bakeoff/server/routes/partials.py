"""The files of downloads that did not finish."""

from fastapi import APIRouter

from bakeoff.records.models import PartialDownload
from bakeoff.server.limits import BoundedRoute
from bakeoff.server.routes.parameters import Hosted

router = APIRouter(prefix="/api/partials", route_class=BoundedRoute)


@router.get("")
async def list_partials(app: Hosted) -> list[PartialDownload]:
    return await app.pulls.partials()


@router.delete("", status_code=204)
async def delete_partial(name: str, app: Hosted) -> None:
    """Its download can then only start afresh."""
    await app.pulls.delete_partial(name)
