"""Comparing runs in the light of what else this machine has measured."""

import asyncio
from collections.abc import Sequence

from bakeoff.records.comparison import Comparison
from bakeoff.records.errors import NotFoundError
from bakeoff.records.events import Event
from bakeoff.records.report import Report
from bakeoff.records.run import Run
from bakeoff.store.database import Store
from bakeoff.store.lookups import recent_reports
from bakeoff.work.comparison import compare_runs
from bakeoff.work.differences import RunPair
from bakeoff.work.speed.comparison import compare_speed

RUNS_TO_LEARN_FROM = 30


async def compare_here(store: Store, before: Sequence[Event], after: Sequence[Event]) -> Comparison:
    history = await _history(store, Run.from_events(before[:1]), Run.from_events(after[:1]))
    return await asyncio.to_thread(compare_runs, before, after, history)


async def slower_than(store: Store, baseline: str, run: Run) -> set[str]:
    try:
        before = Run.from_events(await store.events(baseline))
    except NotFoundError:  # It was deleted while this run waited.
        return set()
    runs = RunPair(before, run, await _history(store, before, run))
    return {
        new.label
        for (_, new), found in zip(runs.entrants, compare_speed(runs), strict=True)
        if any(shift.outcome == "worse" for shift in found.shifts)
    }


async def _history(store: Store, *runs: Run) -> list[Report]:
    labels = {label for run in runs for label in run.entrants}
    bodies = await recent_reports(store.connection, labels, RUNS_TO_LEARN_FROM)
    return await asyncio.to_thread(lambda: [Report.model_validate_json(body) for body in bodies])
