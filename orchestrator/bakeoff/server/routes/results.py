"""What a run found: its report, answers, exports and comparisons."""

from fastapi import APIRouter, Response
from pydantic import Field

from bakeoff.app.exporting import Format
from bakeoff.records.answers import CaseDetail, Grid
from bakeoff.records.comparison import Comparison
from bakeoff.records.events import Starred
from bakeoff.records.history import RunSummary
from bakeoff.records.report import Report
from bakeoff.server.limits import BoundedRoute
from bakeoff.server.routes.parameters import ChosenWeights, Hosted
from bakeoff_judge.record import Record

router = APIRouter(prefix="/api", route_class=BoundedRoute)


class Stars(Record):
    entrant: str
    case_id: str
    stars: int | None = Field(ge=1, le=5, description="Null takes them back.")


@router.get("/find")
async def find_run(name: str, app: Hosted) -> RunSummary:
    """By its id, the start of one, or `last`."""
    return await app.summary(await app.find(name))


@router.get("/runs/{id}")
async def read_run(id: str, weights: ChosenWeights, app: Hosted) -> Report:
    """The report so far, by the plan's weights unless all three are given."""
    return await app.report(id, weights)


@router.get("/runs/{id}/answers")
async def read_answers(id: str, app: Hosted) -> Grid:
    return await app.grid(id)


@router.get("/runs/{id}/case")
async def read_case(id: str, case_id: str, app: Hosted) -> CaseDetail:
    return await app.case(id, case_id)


@router.post("/runs/{id}/regrade")
async def regrade_run(id: str, app: Hosted) -> Report:
    """Have today's graders check the stored answers. No model is asked."""
    return await app.regrade(id)


@router.put("/runs/{id}/stars", status_code=204)
async def star_answer(id: str, stars: Stars, app: Hosted) -> None:
    await app.star(id, Starred(**stars.model_dump()))


@router.get(
    "/runs/{id}/export",
    response_class=Response,
    responses={200: {"content": {"*/*": {"schema": {"type": "string", "format": "binary"}}}}},
)
async def export_run(id: str, format: Format, weights: ChosenWeights, app: Hosted) -> Response:
    export = await app.export(id, format, weights)
    disposition = f'attachment; filename="{export.filename}"'
    return Response(export.content, 200, {"Content-Disposition": disposition}, export.media_type)


@router.get("/compare")
async def compare_runs(before: str, after: str, app: Hosted) -> Comparison:
    """What changed, which differences are beyond noise, and which cases flipped."""
    return await app.compare(before, after)
