"""Starting, stopping, listing and deleting runs."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query

from bakeoff.engine.judges import current_judge, default_judge
from bakeoff.engine.judging import requeue_for_judge
from bakeoff.engine.lifecycle import can_resume, create_run, plan_to_repeat, resume
from bakeoff.records.errors import NotFoundError
from bakeoff.records.events import Status
from bakeoff.records.plan import Judge, Plan
from bakeoff.scoring.run import Run
from bakeoff.server.limits import BoundedRoute
from bakeoff.server.routes.parameters import Limit, Offset, Own
from bakeoff.server.services import Services, Shared
from bakeoff.store import summaries
from bakeoff.store.summaries import RunSummary
from bakeoff_judge.record import Record

router = APIRouter(prefix="/api/runs", route_class=BoundedRoute)


class RunPage(Record):
    runs: list[RunSummary]
    total: int


@router.post("", status_code=201)
async def start_run(plan: Plan, services: Shared) -> RunSummary:
    """Queue a run. Leave `judge` out for the saved default, or send null for none."""
    if "judge" not in plan.model_fields_set:
        plan = plan.model_copy(update={"judge": await default_judge(services.store)})
    return await _start(services, plan)


@router.get("")
async def list_runs(
    services: Shared,
    q: Annotated[str, Query(max_length=300, description="Ids, models, suites, hardware.")] = "",
    status: Status | None = None,
    own: Own = False,
    limit: Limit = 50,
    offset: Offset = 0,
) -> RunPage:
    """Newest first."""
    connection = services.store.connection
    return RunPage(
        runs=await summaries.list_runs(connection, q, limit, offset, status=status, own=own),
        total=await summaries.count_runs(connection, q, status=status, own=own),
    )


@router.delete("/{id}", status_code=204)
async def delete_run(id: str, services: Shared) -> None:
    if (await services.store.state(id)).owner:
        raise HTTPException(409, f"Run {id} has not ended; cancel it first.")
    await services.store.delete(id)
    services.views.forget(id)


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


async def _start(services: Services, plan: Plan) -> RunSummary:
    return await summary(
        services, await services.queue.admit(lambda: create_run(services.store, plan))
    )


async def _requeue(services: Services, run_id: str, judge: Judge | None) -> RunSummary:
    store = services.store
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
