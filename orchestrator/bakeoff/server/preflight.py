"""Looking for a plan's models before it is queued, while whoever sent it can still mend it."""

import asyncio
from contextlib import suppress

from bakeoff.app.lifecycle import check_plan
from bakeoff.engine.provisioning import Provisioner, with_demo_store
from bakeoff.records.plan import Judge, Plan
from bakeoff.server.services import Services
from bakeoff.serving.tasks import together

PATIENCE_SECONDS = 3


async def look_for_models(services: Services, plan: Plan, judge: Judge | None) -> None:
    """Downloads nothing. A server that is slow or down is left for the run to report."""
    suite = await check_plan(services.store, plan)
    settings = with_demo_store(services.settings, plan.judge)
    provisioner = Provisioner(settings, services.machine, plan.runtime, None)
    with suppress(TimeoutError):
        async with asyncio.timeout(PATIENCE_SECONDS):
            await together(
                provisioner.look_for(each.model_copy(update={"endpoint": plan.endpoint_of(each)}))
                for each in plan.entrants
            )
            if judge and suite and any(judge.all_cases or not case.checks for case in suite.cases):
                await provisioner.look_for(await provisioner.place(judge, plan.endpoint))
