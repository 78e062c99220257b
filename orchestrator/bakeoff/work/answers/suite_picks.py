"""A pick for each suite of a run, as if that suite had been run alone."""

import copy
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

from bakeoff.records.report import SuitePick, SuiteResult
from bakeoff.records.run import Run
from bakeoff.scoring.standings import Standings
from bakeoff_judge.suite import Suite

T = TypeVar("T")


def suite_picks(whole: Standings) -> Iterator[SuitePick]:
    for suite in whole.run.suite.split() if whole.run.suite else ():
        part = Standings(_only(whole.run, suite), whole.weights, whole.pick)
        yield SuitePick(
            name=suite.name,
            cases=len(suite.cases),
            recommendation=part.recommendation(),
            entrants=tuple(
                SuiteResult(**{name: getattr(each, name) for name in SuiteResult.model_fields})
                for each in part.best_first()
            ),
        )


def _only(run: Run, suite: Suite) -> Run:
    """The judge keeps all its marks, since whether they count is settled once for the run."""
    ids, size = {case.id for case in suite.cases}, len(run.cases) // run.plan.repeat
    cases = list(run.cases.values())
    part = copy.copy(run)
    part.suite = suite
    part.cases = {case.id: case for n, case in enumerate(cases) if cases[n % size].id in ids}
    part.entrants = {
        label: replace(
            state,
            answers=_of(part, state.answers),
            stars=_of(part, state.stars),
            for_judge=_of(part, state.for_judge),
            readings=[],
        )
        for label, state in run.entrants.items()
    }
    return part


def _of(run: Run, by_case: dict[str, T]) -> dict[str, T]:
    return {name: each for name, each in by_case.items() if name in run.cases}
