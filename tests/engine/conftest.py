from dataclasses import dataclass

import pytest

from bakeoff.app.lifecycle import create_run, requeue
from bakeoff.engine.execution import execute
from bakeoff.records.plan import Plan
from bakeoff.work.report import build_report
from tests.support.cli import sums


@dataclass
class Outcome:
    events: list

    def __post_init__(self):
        self.report = build_report(self.events)
        self.entrants = {entrant.name: entrant for entrant in self.report.entrants}

    def of(self, kind):
        return [event for event in self.events if event.type == kind]


@pytest.fixture
def run(store, settings, scripted):
    async def run(*entrants, cases=None, settings=settings, **fields):
        suite = {"name": "sums", "cases": cases or sums(8)}
        plan = {"entrants": entrants, "endpoint": scripted.url, "judge": None, "suite": suite}
        run_id = await create_run(store, Plan.model_validate(plan | fields))
        await execute(store, settings, run_id)
        return Outcome(await store.events(run_id))

    return run


@pytest.fixture
def again(store, settings):
    async def again(outcome, judge=None):
        await requeue(store, outcome.report.id, judge)
        await execute(store, settings, outcome.report.id)
        return Outcome(await store.events(outcome.report.id))

    return again
