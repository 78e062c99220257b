"""Which differences between entrants are beyond chance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from bakeoff.scoring import formulas, statistics
from bakeoff.scoring.entrants import Assessment
from bakeoff.scoring.report import Lead, Measure
from bakeoff.scoring.statistics import Mark
from bakeoff_judge.checks.limits import MAX_CASES

# Under 5%, to leave room for what is approximate in a Score's test: the speeds and the margin.
LEVEL = 0.045


@dataclass(frozen=True)
class _Test:
    """To hold, the mean of the leader's `differences` in grade must be above `margin`."""

    difference: float
    p_value: float
    differences: Sequence[Mark] = ()
    margin: float = 0


class Leads:
    """Tests every pair. The leader is known only once the figures are in, so it is all pairs
    that must be corrected for, not only the leader's."""

    def __init__(self, entrants: Sequence[Assessment]) -> None:
        self._entrants = entrants
        self._on_answers: dict[tuple[str, str], _Test] = {}
        self._tests: dict[Measure, dict[tuple[str, str], tuple[_Test, float]]] = {}

    def of(self, leader: str | None, measure: Measure) -> list[Lead]:
        """Over each entrant that is behind it."""
        if measure not in self._tests:
            self._tests[measure] = self._test_all(measure)
        tests = self._tests[measure]
        return [
            _lead(pair, measure, test, p_value, len(tests))
            for pair, (test, p_value) in tests.items()
            if pair[0] == leader
        ]

    def _test_all(self, measure: Measure) -> dict[tuple[str, str], tuple[_Test, float]]:
        best_first = sorted(self._entrants, key=lambda entrant: -getattr(entrant.report, measure))
        test = {"score": self._score, "quality": self._quality, "tps": _tps}[measure]
        tests = {(one.name, two.name): test(one, two) for one, two in combinations(best_first, 2)}
        corrected = statistics.holm([each.p_value for each in tests.values()])
        return dict(zip(tests, zip(tests.values(), corrected, strict=True), strict=True))

    def _quality(self, leader: Assessment, other: Assessment) -> _Test:
        pair = leader.name, other.name
        if pair not in self._on_answers:
            differences = leader.grading.differences(leader.grades, other.grades)
            lead = statistics.mean(differences)
            p_value = statistics.sign_flip_p(differences) if lead > 0 else 1
            self._on_answers[pair] = _Test(100 * lead, p_value, differences)
        return self._on_answers[pair]

    def _score(self, leader: Assessment, other: Assessment) -> _Test:
        """Speed is a head start: answers may be worse by that much, or have to make it up."""
        head_start = (leader.speed_score or 0) - (other.speed_score or 0)
        error = math.hypot(leader.speed_score_error, other.speed_score_error)
        share = formulas.shares(leader.weights).quality
        if not share:
            return _Test(head_start, statistics.two_sided_p(head_start / error))

        answers = self._quality(leader, other)
        differences, p_value, margin = answers.differences, answers.p_value, 0.0
        difference = head_start + share * answers.difference
        noise = statistics.Z * error
        if difference <= 0 or not differences:
            return _Test(difference, 1, differences, margin=1)
        if abs(head_start) > noise:
            margin = (noise - head_start) / share / 100
            # Better answers are enough for the faster one, and the least that the slower needs.
            either_or_both = min if head_start > 0 else max
            p_value = either_or_both(p_value, statistics.margin_p(differences, margin))
        return _Test(difference, p_value, differences, margin)


def _tps(leader: Assessment, other: Assessment) -> _Test:
    faster, slower = leader.speed.tps, other.speed.tps
    assert faster and slower
    return _Test(faster.median - slower.median, statistics.two_sided_p(faster.z_above(slower)))


def _lead(
    pair: tuple[str, str], measure: Measure, test: _Test, p_value: float, comparisons: int
) -> Lead:
    clear = p_value <= LEVEL
    cases = sum(mark.cases for mark in test.differences)
    more = None
    if cases and not clear:
        z = statistics.margin_z(test.differences, test.margin)
        more = statistics.cases_to_settle(z, cases, comparisons)
    return Lead(
        leader=pair[0],
        other=pair[1],
        measure=measure,
        difference=test.difference,
        cases=cases,
        p_value=p_value,
        clear=clear,
        more_cases=more if more and cases + more <= MAX_CASES else None,
    )
