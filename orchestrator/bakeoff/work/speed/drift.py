"""How far this machine's timings of an unchanged setup have strayed in its other runs."""

import math
from itertools import accumulate
from typing import Literal

from bakeoff.records.events import Serving
from bakeoff.records.hardware import Machine
from bakeoff.records.plan import Plan
from bakeoff.records.report import EntrantReport
from bakeoff.records.run import EntrantState, Run
from bakeoff.work.differences import RunPair
from bakeoff.work.setups import entrant_setup

SpeedFigure = Literal["tps", "ttft_ms"]
# So that one freak run cannot excuse any change.
_DEEPEST: dict[SpeedFigure, float] = {"tps": math.log(1.25), "ttft_ms": math.log(1.5)}
_DISTURBED = {"gpu_busy", "cpu_busy", "swapping", "throttled"}


class Drift:
    """Only a dip from which the machine came back is drift. A fall that lasts stays a regression,
    however many runs repeat it."""

    def __init__(self, runs: RunPair) -> None:
        self._history = sorted(runs.history, key=lambda report: report.created)
        self._before, self._after = runs.before, runs.after

    def allowance(self, old: EntrantState, new: EntrantState, measure: SpeedFigure) -> float:
        """As the logarithm of a ratio."""
        dips = self._dip(self._before, old, measure), self._dip(self._after, new, measure)
        return min(max(dips), _DEEPEST[measure])

    def _dip(self, run: Run, state: EntrantState, measure: SpeedFigure) -> float:
        setup = _setup(run.machine, run.plan, state.index, state.serving)
        sign = 1 if measure == "tps" else -1
        series = [
            (report.id, sign * math.log(value))
            for report in self._history
            for entrant in report.entrants
            if report.plan.entrants[entrant.index].identity == state.entrant.identity
            and (value := getattr(entrant, measure))
            and _was_left_alone(entrant)
            and _setup(report.machine, report.plan, entrant.index, entrant.serving) == setup
        ]
        values = [value for _, value in series]
        best_before, best_after = accumulate(values, max), list(accumulate(values[::-1], max))[::-1]
        return max(
            (
                min(earlier, later) - value
                for (run_id, value), earlier, later in zip(
                    series, best_before, best_after, strict=True
                )
                if run_id not in (self._before.id, self._after.id)
            ),
            default=0,
        )


def _was_left_alone(entrant: EntrantReport) -> bool:
    """A slowdown with a known cause, or one that a second timing looked into, is not drift."""
    return entrant.timings == 1 and not _DISTURBED & {each.code for each in entrant.warnings}


def _setup(machine: Machine | None, plan: Plan, index: int, serving: Serving | None) -> object:
    entrant = plan.entrants[index]
    return machine, plan.endpoint_of(entrant), entrant_setup(entrant, serving)
