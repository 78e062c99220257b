"""Starting, stopping, listing and deleting runs."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from fastapi import APIRouter, HTTPException, Query

from bakeoff.app.lifecycle import (
    can_resume,
    create_run,
    plan_to_repeat,
    requeue_for_judge,
    require_own,
    resume,
)
from bakeoff.engine.judge_choice import current_judge, default_judge
from bakeoff.records.errors import NotFoundError
from bakeoff.records.events import Planned, Status
from bakeoff.records.history import RunSummary
from bakeoff.records.plan import Judge, Plan
from bakeoff.records.run import Run
from bakeoff.server.limits import BoundedRoute
from bakeoff.server.preflight import look_for_models
from bakeoff.server.routes.parameters import Limit, Offset, Own
from bakeoff.server.services import Services, Shared
from bakeoff.store import summaries
from bakeoff_judge.record import Record
from bakeoff_judge.suite import Case

router = APIRouter(prefix="/api/runs", route_class=BoundedRoute)


class RunPage(Record):
    runs: list[RunSummary]
    total: int


@router.post("", status_code=201)
async def start_run(plan: Plan, services: Shared) -> RunSummary:
    """Queue a run. Leave `judge` out for the saved default, or send null for none."""
    if "judge" in plan.model_fields_set:
        return await _start(services, plan, named_judge=plan.judge)
    judge = await default_judge(services.store)
    return await _start(services, plan.model_copy(update={"judge": judge}))


@router.get("")
async def list_runs(
    services: Shared,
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
    connection, tz = services.store.connection, _time_zone(zone)
    runs = await summaries.list_runs(connection, q, limit, offset, status=status, own=own, zone=tz)
    total = await summaries.count_runs(connection, q, status=status, own=own, zone=tz)
    return RunPage(runs=runs, total=total)


@router.get("/{id}/summary")
async def read_summary(id: str, services: Shared) -> RunSummary:
    """The run as the list shows it."""
    return await summary(services, id)


@router.get("/{id}/search")
async def search_cases(
    id: str, q: Annotated[str, Query(max_length=300)], services: Shared
) -> list[str]:
    """The ids of the cases that hold this text, in their id, prompt or system prompt."""
    planned = (await services.views.events(id))[0]
    assert isinstance(planned, Planned)
    cases = planned.suite.cases if planned.suite else ()
    return await asyncio.to_thread(_holding, cases, q)


@router.delete("/{id}", status_code=204)
async def delete_run(id: str, services: Shared) -> None:
    if (await services.store.state(id)).owner:
        raise HTTPException(409, f"Run {id} has not ended; cancel it first.")
    await services.store.delete(id)


@router.get("/{id}/plan")
async def read_plan(id: str, services: Shared) -> Plan:
    """The plan that would run the same settings again, with the user's own prompts in it."""
    return await plan_to_repeat(services.store, id)


@router.get("/{id}/judge")
async def read_current_judge(id: str, services: Shared) -> Judge:
    """The run's own judge, or the saved default if that was chosen later."""
    events = await services.store.events(id, "planned", "requeued", "judge_seated")
    return await current_judge(services.store, events)


@router.post("/{id}/cancel", status_code=202)
async def cancel_run(id: str, services: Shared) -> RunSummary:
    """Also stops a run that a command line started. What was measured is kept."""
    await services.queue.cancel(id)
    return await summary(services, id)


@router.post("/{id}/resume", status_code=202)
async def resume_run(id: str, services: Shared) -> RunSummary:
    """Finish what is missing, without repeating what is there."""
    return await _requeue(services, id, None)


@router.post("/{id}/judge", status_code=202)
async def rejudge_run(id: str, judge: Judge, services: Shared) -> RunSummary:
    """Have the stored answers graded by this judge, in place of any earlier one."""
    return await _requeue(services, id, judge)


@router.post("/{id}/again", status_code=201)
async def repeat_run(id: str, services: Shared) -> RunSummary:
    """Queue a new run with the same settings."""
    # Its plan is a stranger's: it could name any endpoint or download, and lacks private prompts.
    if (await services.store.state(id)).imported:
        raise HTTPException(409, f"Run {id} was measured elsewhere; start a new run of its models.")
    return await _start(services, await read_plan(id, services))


async def summary(services: Services, run_id: str) -> RunSummary:
    if found := await summaries.summary_of(services.store.connection, run_id):
        return found
    raise NotFoundError(f"There is no run '{run_id}'; /api/runs lists them.")


def _holding(cases: Sequence[Case], text: str) -> list[str]:
    phrase = re.compile(r"\s+".join(map(re.escape, text.split())), re.IGNORECASE)
    return [c.id for c in cases if phrase.search(f"{c.id} {c.prompt} {c.system or ''}")]


def _time_zone(name: str) -> ZoneInfo | None:
    """A server may lack the zone that a browser names, which must not fail the list."""
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(name)
    return None


async def _start(services: Services, plan: Plan, named_judge: Judge | None = None) -> RunSummary:
    await look_for_models(services, plan, named_judge)
    return await summary(
        services, await services.queue.admit(lambda: create_run(services.store, plan))
    )


async def _requeue(services: Services, run_id: str, judge: Judge | None) -> RunSummary:
    store = services.store
    await require_own(store, run_id)
    run = Run.from_events(await store.events(run_id))

    async def enqueue() -> str:
        if judge:
            await requeue_for_judge(store, services.settings, run, judge)
        else:
            await resume(store, run)
        return run_id

    if judge or can_resume(run):
        await services.queue.admit(enqueue)
    return await summary(services, run_id)
