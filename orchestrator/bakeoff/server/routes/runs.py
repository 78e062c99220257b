"""Starting, stopping, listing and deleting runs."""

from contextlib import suppress
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from fastapi import APIRouter, Query

from bakeoff.app.suites import cases_holding
from bakeoff.records.events import Status
from bakeoff.records.history import RunPage, RunSummary
from bakeoff.records.plan import Judge, Plan
from bakeoff.server.limits import BoundedRoute
from bakeoff.server.routes.parameters import Hosted, Limit, Offset, Own

router = APIRouter(prefix="/api/runs", route_class=BoundedRoute)


@router.post("", status_code=201)
async def start_run(
    plan: Plan,
    app: Hosted,
    downloads: Annotated[bool, Query(description="False: refuse what is not here yet.")] = True,
) -> RunSummary:
    """Queue a run. Leave `judge` out for the saved default, or send null for none."""
    return await app.summary(await app.start(plan, downloads=downloads))


@router.get("")
async def list_runs(
    app: Hosted,
    q: Annotated[
        str, Query(max_length=300, description="Ids, models, suites, kinds, hardware, dates.")
    ] = "",
    zone: Annotated[
        str, Query(max_length=100, description="Of the dates, as Asia/Tokyo; else the server's.")
    ] = "",
    status: Status | None = None,
    own: Own = False,
    limit: Limit = 50,
    offset: Offset = 0,
) -> RunPage:
    """Newest first."""
    return await app.history(q, limit, offset, status=status, own=own, zone=_time_zone(zone))


@router.get("/{id}/summary")
async def read_summary(id: str, app: Hosted) -> RunSummary:
    """The run as the list shows it."""
    return await app.summary(id)


@router.get("/{id}/search")
async def search_cases(id: str, q: Annotated[str, Query(max_length=300)], app: Hosted) -> list[str]:
    """The ids of the cases that hold this text, in their id, prompt or system prompt."""
    return await cases_holding(await app.events(id), q)


@router.delete("/{id}", status_code=204)
async def delete_run(id: str, app: Hosted) -> None:
    await app.delete(id)


@router.get("/{id}/plan")
async def read_plan(id: str, app: Hosted) -> Plan:
    """The plan that would run the same settings again, with the user's own prompts in it."""
    return await app.plan_to_repeat(id)


@router.get("/{id}/judge")
async def read_current_judge(id: str, app: Hosted) -> Judge:
    """The run's own judge, or the saved default if that was chosen later."""
    return await app.current_judge(id)


@router.post("/{id}/cancel", status_code=202)
async def cancel_run(id: str, app: Hosted) -> RunSummary:
    """Also stops a run that a command line started. What was measured is kept."""
    await app.cancel(id)
    return await app.summary(id)


@router.post("/{id}/resume", status_code=202)
async def resume_run(id: str, app: Hosted) -> RunSummary:
    """Finish what is missing, without repeating what is there."""
    await app.resume(id)
    return await app.summary(id)


@router.post("/{id}/judge", status_code=202)
async def rejudge_run(id: str, judge: Judge, app: Hosted) -> RunSummary:
    """Have the stored answers graded by this judge, in place of any earlier one."""
    await app.judge_again(id, judge)
    return await app.summary(id)


@router.post("/{id}/again", status_code=201)
async def repeat_run(id: str, app: Hosted) -> RunSummary:
    """Queue a new run with the same settings."""
    return await app.summary(await app.run_again(id))


def _time_zone(name: str) -> ZoneInfo | None:
    """A server may lack the zone that a browser names, which must not fail the list."""
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(name)
    return None
