"""Looking for a plan's models before it is queued, while whoever sent it can still mend it."""

import asyncio
from contextlib import suppress

from bakeoff.app.downloads import refuse_downloads
from bakeoff.app.lifecycle import check_plan
from bakeoff.app.local import LocalApp
from bakeoff.engine.provisioning import Provisioner, with_demo_store
from bakeoff.records.plan import Judge, Plan
from bakeoff.serving.tasks import together

PATIENCE_SECONDS = 3


async def look_for_models(app: LocalApp, plan: Plan, judge: Judge | None, downloads: bool) -> None:
    """Downloads nothing. A server that is slow or down is left for the run to report."""
    plan, suite = await check_plan(app.store, plan)
    settings = with_demo_store(app.settings, plan.judge)
    provisioner = Provisioner(settings, await app.machine(), plan.runtime, refuse_downloads)
    entrants = [
        e.model_copy(update={"endpoint": plan.endpoint_of(e)})
        for e in plan.entrants
        if not e.logged
    ]
    if not downloads and "judge" not in plan.model_fields_set:
        judge = await app.default_judge()
    with suppress(TimeoutError):
        async with asyncio.timeout(PATIENCE_SECONDS):
            await together(map(provisioner.look_for, entrants))
            if (
                judge
                and suite
                and any(judge.all_cases or not case.is_exact for case in suite.cases)
            ):
                entrants.append(await provisioner.locate_judge(judge, plan.endpoint))
                await provisioner.look_for(entrants[-1])
            if not downloads:
                await provisioner.agree_on(entrants)
