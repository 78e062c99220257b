"""Which entrants can no longer be the one that the recommendation would name.

The claims are about the whole suite's exact checks, of which the rounds are a random sample.
"""

import math
from collections import Counter
from dataclasses import dataclass

from bakeoff.records.run import Run
from bakeoff.scoring import formulas
from bakeoff.scoring.assessment import Assessment
from bakeoff.scoring.grading import Grades, Grading
from bakeoff.scoring.statistics import ALPHA, median_bounds, surely_above
from bakeoff.scoring.user_limits import hardware_obstacles

# How the chance of dropping the true winner is spent: on claims about it and a rival, on the
# claim that it is under the quality floor, and on the other claims about one entrant and a bar.
_ON_PAIRS, _ON_FLOOR, _ON_BARS = 0.7 * ALPHA, 0.2 * ALPHA, 0.1 * ALPHA
# So wide that the whole suite's median wait stays inside, however often the bounds are drawn.
_WAIT_Z = 3.2


@dataclass(frozen=True)
class _Racer:
    """Grades and bars are from 0 to 1. `verdict_bar` is the least that escapes NOT RECOMMENDED.

    `at_best` has unsure answers right, as a judge may yet find them.
    `head_start` holds the least and the most that its speed may be worth, in points.
    """

    name: str
    grades: Grades
    timely: Grades
    at_best: Grades
    timely_at_best: Grades
    head_start: tuple[float, float] | None
    may_be_too_slow: bool
    verdict_bar: float
    obstacles: list[str]


def hopeless(run: Run) -> dict[str, str]:
    """Reasons by label. However often this is asked, the true winner is among them with a
    chance of at most 5%."""
    grading = Grading(run)
    checked = sum(case.is_exact for case in grading.cases)
    # Checks say little about a Quality that will mostly be the judge's.
    if not checked or (run.judge and checked < len(grading.cases) / 2):
        return {}
    racers = [
        _racer(Assessment(run, state, grading, run.plan.weights))
        for state in run.entrants.values()
        if state.timed and not state.failed and not state.dropped
    ]
    if len(racers) < 2:
        return {}
    race = _Race(run, grading, racers)
    reasons = {racer.name: why for racer in racers if (why := race.why_hopeless(racer))}
    return reasons if len(reasons) < len(racers) else {}


def _racer(entrant: Assessment) -> _Racer:
    plan, by_case, waits = entrant.run.plan, entrant.grading.by_case, entrant.waits_by_case()
    least_s, most_s = median_bounds(waits, _WAIT_Z) if len(waits) > _WAIT_Z**2 else (0, math.inf)
    obstacles = hardware_obstacles(entrant.report, plan.needs)
    if least_s > (max_wait_s := plan.needs.max_wait_s or math.inf):
        obstacles.append(f"a typical reply takes over your limit of {max_wait_s:g} s")
    head_start = None
    if plan.pick == "score" and entrant.speed_score is not None:
        head_start = entrant.speed_score, entrant.speed_score
    elif entrant.speed_score is not None and most_s < math.inf:
        most, least = (
            formulas.price_of_waiting(s, plan.needs.patience_s) for s in (most_s, least_s)
        )
        head_start = -most, -least
    from_fit = formulas.FIT_IN_GLOBAL * (entrant.report.fit or 0)
    at_best = entrant.grading.with_right(entrant.check_grades, entrant.unsure if plan.judge else ())
    return _Racer(
        name=entrant.name,
        grades=by_case(entrant.check_grades),
        timely=by_case(entrant.in_time(entrant.check_grades)),
        at_best=by_case(at_best),
        timely_at_best=by_case(entrant.in_time(at_best)),
        head_start=head_start,
        may_be_too_slow=most_s > max_wait_s,
        verdict_bar=(formulas.LOWEST_RECOMMENDED - from_fit) / (1 - formulas.FIT_IN_GLOBAL) / 100,
        obstacles=obstacles,
    )


class _Race:
    def __init__(self, run: Run, grading: Grading, racers: list[_Racer]) -> None:
        self._racers = racers
        self._floor = run.plan.needs.min_quality / 100
        self._by_score = run.plan.pick == "score"
        self._quality_share = formulas.shares(run.plan.weights).quality if self._by_score else 1
        self._pair_alpha = _ON_PAIRS / (len(run.entrants) - 1)
        self._bar_alpha = _ON_BARS / len(run.entrants)
        groups = [c.category if c.is_exact else None for c in grading.cases[: grading.suite_size]]
        weights = grading.weights(Counter(group for group in groups if group is not None))
        self._weights = {
            index: weights[group] for index, group in enumerate(groups) if group is not None
        }
        places = {case.id: index % len(groups) for index, case in enumerate(grading.cases)}
        drawn = dict.fromkeys(places[case_id] for each in run.rounds for case_id in each.case_ids)
        self._drawn = [index for index in drawn if index in self._weights]
        self._zeros: Grades = [0] * len(groups)

    def why_hopeless(self, racer: _Racer) -> str | None:
        """It must be sure to be neither the pick nor, should none be good enough, the closest."""
        others = [other for other in self._racers if other is not racer]
        sure = [other for other in others if self._is_good_enough(other)]
        closer = [other for other in others if self._is_closer(other, racer)]
        if not sure and not closer:
            return None
        ahead, cases = (sure or closer)[0].name, f"after {len(self._drawn)} checked cases"
        if racer.obstacles:
            return racer.obstacles[0]
        if self._above(self._zeros, racer.at_best, -self._floor, _ON_FLOOR):
            return f"{cases} it is under the quality floor, and behind {ahead}"
        if self._above(self._zeros, racer.timely_at_best, -racer.verdict_bar, self._bar_alpha):
            return f"{cases} it is too slow or too often wrong to recommend, and behind {ahead}"
        # One with better answers is over the floor whenever this one is.
        for other in sure + [each for each in closer if self._has_verdict_at_floor(each)]:
            if self._outscores(other, racer):
                what = "its Score" if self._by_score else "for answers and wait together it"
                return f"{cases} {what} cannot catch {other.name}"
        return None

    def _is_good_enough(self, racer: _Racer) -> bool:
        over_floor = self._above(racer.grades, self._zeros, self._floor, self._bar_alpha)
        return (over_floor or not self._floor) and self._has_verdict_at_floor(racer)

    def _has_verdict_at_floor(self, racer: _Racer) -> bool:
        if racer.obstacles or racer.may_be_too_slow or racer.head_start is None:
            return False
        if racer.verdict_bar <= self._floor and racer.timely == racer.grades:
            return True
        return self._above(racer.timely, self._zeros, racer.verdict_bar, self._bar_alpha)

    def _is_closer(self, one: _Racer, other: _Racer) -> bool:
        if one.may_be_too_slow and not other.obstacles:
            return False
        if len(one.obstacles) != len(other.obstacles):
            return len(one.obstacles) < len(other.obstacles)
        return self._above(one.grades, other.at_best, 0, self._pair_alpha)

    def _outscores(self, one: _Racer, other: _Racer) -> bool:
        if one.head_start is None or other.head_start is None:
            return False
        handicap = other.head_start[1] - one.head_start[0]
        if not self._quality_share:
            return handicap < 0
        margin = handicap / self._quality_share / 100
        return self._above(one.grades, other.at_best, margin, self._pair_alpha)

    def _above(self, first: Grades, second: Grades, bar: float, alpha: float) -> bool:
        """Whether, on the whole suite, `first` is surely more than `bar` above `second`."""
        seen = [
            (self._weights[index], one - other)
            for index in self._drawn
            if (one := first[index]) is not None and (other := second[index]) is not None
        ]
        # A case that was drawn but has no grade will not be in Quality either.
        population = len(self._weights) - len(self._drawn) + len(seen)
        scale = len(self._weights)
        lowest = 0 if second is self._zeros else -scale * max(self._weights.values())
        values = [scale * weight * difference for weight, difference in seen]
        return surely_above(values, population, lowest, bar, alpha)
