"""What a run found: its report, answers, exports and comparisons."""

from fastapi import APIRouter, Response
from pydantic import Field

from bakeoff.app.exporting import Format
from bakeoff.app.lifecycle import give_stars
from bakeoff.engine.baselines import compare_here
from bakeoff.records.answers import CaseDetail, Grid
from bakeoff.records.comparison import Comparison
from bakeoff.records.events import Starred
from bakeoff.records.report import Report
from bakeoff.server.limits import BoundedRoute
from bakeoff.server.routes.parameters import ChosenWeights
from bakeoff.server.services import Shared
from bakeoff.store.summaries import stored_report
from bakeoff.work.answers.grid import answer_grid, case_detail
from bakeoff.work.report import build_report
from bakeoff_judge.record import Record

router = APIRouter(prefix="/api", route_class=BoundedRoute)


class Stars(Record):
    entrant: str
    case_id: str
    stars: int | None = Field(ge=1, le=5, description="Null takes them back.")


@router.get("/runs/{id}", response_model=Report)
async def read_run(id: str, weights: ChosenWeights, services: Shared) -> Response:
    """The report so far, by the plan's weights unless all three are given."""
    if weights is None and (report := await stored_report(services.store.connection, id)):
        return Response(report, media_type="application/json")
    return await services.views.show(id, build_report, weights)


@router.get("/runs/{id}/answers", response_model=Grid)
async def read_answers(id: str, services: Shared) -> Response:
    return await services.views.show(id, answer_grid)


@router.get("/runs/{id}/case", response_model=CaseDetail)
async def read_case(id: str, case_id: str, services: Shared) -> Response:
    return await services.views.show(id, case_detail, case_id)


@router.put("/runs/{id}/stars", status_code=204)
async def star_answer(id: str, stars: Stars, services: Shared) -> None:
    events = await services.views.events(id)
    await give_stars(services.store, events, Starred(**stars.model_dump()))


@router.get(
    "/runs/{id}/export",
    response_class=Response,
    responses={200: {"content": {"*/*": {"schema": {"type": "string", "format": "binary"}}}}},
)
async def export_run(id: str, format: Format, weights: ChosenWeights, services: Shared) -> Response:
    export = await services.exporter.export(id, format, weights)
    disposition = f'attachment; filename="{export.filename}"'
    return Response(export.content, 200, {"Content-Disposition": disposition}, export.media_type)


@router.get("/compare")
async def compare_runs(before: str, after: str, services: Shared) -> Comparison:
    """What changed, which differences are beyond noise, and which cases flipped."""
    runs = [await services.views.events(run_id) for run_id in (before, after)]
    return await compare_here(services.store, *runs)
