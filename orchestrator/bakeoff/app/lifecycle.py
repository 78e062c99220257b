"""Putting runs in the queue, and changing those that have ended."""

import asyncio
import secrets
from collections.abc import Sequence
from datetime import datetime

from bakeoff.app.reference import with_reference
from bakeoff.app.suites import suite_of
from bakeoff.engine.judge_choice import current_judge
from bakeoff.engine.judging import judgeable, left_to_judge
from bakeoff.engine.provisioning import Confirm, Provisioner, with_demo_store
from bakeoff.library.names import check_name
from bakeoff.records.aliases import with_aliases
from bakeoff.records.errors import ConflictError, InputError, NotFoundError
from bakeoff.records.events import (
    Event,
    Planned,
    Requeued,
    Starred,
)
from bakeoff.records.plan import AnswersWork, Entrant, Judge, Plan, is_openai
from bakeoff.records.run import Run
from bakeoff.records.settings import Settings
from bakeoff.records.version import __version__
from bakeoff.store.database import Store
from bakeoff.telemetry.machine import describe_machine
from bakeoff.work.answers.checking import checked_again
from bakeoff.work.kinds import kind_of
from bakeoff_judge.checks.user_grader import Grader, require_grader
from bakeoff_judge.suite import Suite

_SERVER_SETTINGS = ("quant", "kv", "flash", "ollama")


async def check_plan(store: Store, plan: Plan) -> tuple[Plan, Suite | None]:
    """Refuses what is wrong without a server; returns the plan in full, and the suite to answer."""
    suite = await suite_of(store, work) if isinstance(work := plan.work, AnswersWork) else None
    plan = with_reference(plan, suite)
    _check(plan, suite)
    if plan.fail_under is not None and not suite:
        raise InputError("--fail-under goes by Quality, which needs a suite to answer.")
    if plan.baseline:
        await store.state(plan.baseline)
    return plan, suite


async def create_run(store: Store, plan: Plan, grader: Grader | None = None) -> str:
    """Queue a run, owned by this process."""
    if grader:
        if not isinstance(work := plan.work, AnswersWork):
            raise InputError("A grader needs answers to grade; give it a suite.")
        own = await suite_of(store, work)
        plan = plan.model_copy(update={"suite": grader.applied_to(own)})
    plan, suite = await check_plan(store, plan)
    require_grader(suite, grader)
    name = plan.suite if isinstance(plan.suite, str) else suite.name if suite else "quick"
    changes = {"suite": name, "entrants": with_aliases(plan.entrants)}
    while True:
        planned = Planned(
            run_id=f"{datetime.now():%Y%m%d}-{secrets.token_hex(4)}",
            version=__version__,
            plan=plan.settled(plan.model_fields_set).model_copy(update=changes),
            suite=suite,
            suite_hash=suite.hash if suite else None,
        )
        if await store.create([planned]):
            return planned.run_id


async def plan_to_repeat(store: Store, run_id: str) -> Plan:
    """The same settings again, with the current judge and the user's own prompts as they were."""
    run = Run.from_events(await store.events(run_id, "planned", "requeued", "judge_seated"))
    return run.plan.model_copy(
        update={
            "entrants": tuple(e.model_copy(update={"alias": None}) for e in run.plan.entrants),
            "suite": run.suite if run.suite and not run.suite.built_in else run.plan.suite,
            "judge": run.judge and await current_judge(store, run_id),
            "baseline": None,
        }
    )


async def require_own(store: Store, run_id: str) -> None:
    """Before anything else is done for it: a stranger's plan may name any address."""
    if (await store.state(run_id)).imported:
        raise InputError(f"Run {run_id} was measured elsewhere; continue it on that machine.")


def can_resume(run: Run) -> bool:
    return run.status != "done" or _stopped_judge(run) is not None


async def resume(store: Store, run: Run) -> str:
    """Queue whatever a run still lacks: its answers first, else a judging that was stopped."""
    answered = not any(run.unanswered(label) for label in run.entrants)
    return await requeue(store, run.id, _stopped_judge(run) if answered else None)


def _stopped_judge(run: Run) -> Judge | None:
    return run.rejudging.judge if run.rejudging and not run.rejudging.failure else None


async def requeue(store: Store, run_id: str, judge: Judge | None = None) -> str:
    """Queue an ended run again: to finish it or, with `judge`, only to have it judged."""
    await require_own(store, run_id)
    if judge:
        check_name(judge.model, judge.endpoint)
    if not await store.hand_over(run_id, None, [Requeued(judge=judge)]):
        raise InputError(f"Run {run_id} is still queued or running; wait for it, or cancel it.")
    return run_id


async def give_stars(store: Store, events: Sequence[Event], starred: Starred) -> None:
    run = Run.from_events(events)
    if (await store.state(run.id)).imported:
        raise InputError(f"Run {run.id} was measured elsewhere; star its answers on that machine.")
    state = run.entrants.get(starred.entrant)
    if state is None:
        raise NotFoundError(f"{starred.entrant} did not run; choose {', '.join(run.entrants)}.")
    if not state.has_answer(starred.case_id):
        raise NotFoundError(
            f"{starred.entrant} has no answer to case '{starred.case_id}'; choose one that it has."
        )
    await store.append(run.id, [starred])


def _check(plan: Plan, suite: Suite | None) -> None:
    for entrant in plan.entrants:
        if not entrant.logged:
            _check_entrant(entrant, plan.endpoint_of(entrant))
    kind_of(plan).check(plan, suite)
    if plan.until_sure and not (suite and any(case.is_exact for case in suite.cases)):
        raise InputError(
            "--until-sure goes by checked cases with no rubric; give it a suite that has some."
        )


def _check_entrant(entrant: Entrant, endpoint: str | None) -> None:
    check_name(entrant.model, endpoint)
    if not endpoint:
        return
    for setting in _SERVER_SETTINGS + (("ctx",) if is_openai(endpoint) else ()):
        if getattr(entrant, setting) is not None:
            raise InputError(
                f"{entrant.label}: '{setting}' cannot be set on a server that is already "
                "running. Set it there, or leave out the endpoint."
            )


async def requeue_for_judge(
    store: Store, settings: Settings, run: Run, judge: Judge, confirm: Confirm | None = None
) -> str:
    """Looks for the judge first, so that a misspelt name leaves the run as it was."""
    if not (judgeable(run, judge) or left_to_judge(run)):
        raise InputError("This run has no open answers; --judge-all marks checked ones too.")
    settings = with_demo_store(settings, judge)
    provisioner = Provisioner(settings, await describe_machine(), run.plan.runtime, confirm)
    await provisioner.agree_on([await provisioner.locate_judge(judge, run.plan.endpoint)])
    return await requeue(store, run.id, judge)


async def regrade(store: Store, run_id: str, grader: Grader | None) -> None:
    await require_own(store, run_id)
    state = await store.state(run_id)
    run = Run.from_events(await store.events(run_id))
    results = [] if state.owner else await asyncio.to_thread(list, checked_again(run, grader))
    if state.owner or not await store.append_after(run_id, state.last_seq, results):
        raise ConflictError(f"Run {run_id} is being worked on; regrade it when that has ended.")
