"""Rankings across runs and machines."""

from typing import Annotated

from fastapi import APIRouter, Depends

from bakeoff.app.leaderboard import Leaderboard
from bakeoff.records.history import BoardEntry, Facet, ResultPage, Selection
from bakeoff.records.report import Measure
from bakeoff.server.limits import BoundedRoute
from bakeoff.server.routes.parameters import Hosted, Limit, Offset, Own

router = APIRouter(prefix="/api/leaderboard", route_class=BoundedRoute)


async def _selection(
    board: str | None = None,
    model: str | None = None,
    hardware: str | None = None,
    run: str | None = None,
    own: Own = False,
) -> Selection:
    return Selection(board, model, hardware, run, own)


Selected = Annotated[Selection, Depends(_selection)]


@router.get("")
async def list_boards(
    selection: Selected, app: Hosted, limit: Limit = 100, offset: Offset = 0
) -> list[BoardEntry]:
    """The groups of comparable results, fullest first."""
    return await Leaderboard(app, selection, limit, offset).boards()


@router.get("/results")
async def list_results(
    selection: Selected, app: Hosted, sort: Measure = "score", limit: Limit = 50, offset: Offset = 0
) -> ResultPage:
    """Best first. Failed and partial results are listed too, last and with the reason."""
    return await Leaderboard(app, selection, limit, offset).results(sort)


@router.get("/models")
async def list_ranked_models(
    selection: Selected, app: Hosted, limit: Limit = 500, offset: Offset = 0
) -> list[Facet]:
    return await Leaderboard(app, selection, limit, offset).facets("model")


@router.get("/hardware")
async def list_ranked_hardware(
    selection: Selected, app: Hosted, limit: Limit = 500, offset: Offset = 0
) -> list[Facet]:
    return await Leaderboard(app, selection, limit, offset).facets("hardware")
