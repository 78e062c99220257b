"""Rankings across runs and machines."""

from typing import Annotated

from fastapi import APIRouter, Depends

from bakeoff.records.history import BoardEntry, Facet, Result
from bakeoff.records.report import Measure
from bakeoff.server.limits import BoundedRoute
from bakeoff.server.routes.parameters import Limit, Offset, Own
from bakeoff.server.services import Shared
from bakeoff.store import results as rankings
from bakeoff.store.results import Selection
from bakeoff_judge.record import Record

router = APIRouter(prefix="/api/leaderboard", route_class=BoundedRoute)


class ResultPage(Record):
    results: list[Result]
    total: int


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
    selection: Selected, services: Shared, limit: Limit = 100, offset: Offset = 0
) -> list[BoardEntry]:
    """The groups of comparable results, fullest first."""
    return await rankings.list_boards(services.store.connection, selection, limit, offset)


@router.get("/results")
async def list_results(
    selection: Selected,
    services: Shared,
    sort: Measure = "score",
    limit: Limit = 50,
    offset: Offset = 0,
) -> ResultPage:
    """Best first. Failed and partial results are listed too, last and with the reason."""
    connection = services.store.connection
    return ResultPage(
        results=await rankings.list_results(connection, selection, sort, limit, offset),
        total=await rankings.count_results(connection, selection),
    )


@router.get("/models")
async def list_ranked_models(
    selection: Selected, services: Shared, limit: Limit = 500, offset: Offset = 0
) -> list[Facet]:
    return await rankings.list_facets(services.store.connection, "model", selection, limit, offset)


@router.get("/hardware")
async def list_ranked_hardware(
    selection: Selected, services: Shared, limit: Limit = 500, offset: Offset = 0
) -> list[Facet]:
    connection = services.store.connection
    return await rankings.list_facets(connection, "hardware", selection, limit, offset)
