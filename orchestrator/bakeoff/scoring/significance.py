"""Which differences between entrants are beyond chance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from bakeoff.records.report import Basis, Lead
from bakeoff.scoring import statistics
from bakeoff.scoring.assessment import Assessment
from bakeoff.scoring.merit import Merit, best_first, merit_of
from bakeoff.scoring.statistics import Mark
from bakeoff_judge.checks.limits import MAX_CASES

# Under 5%, to leave room for what is approximate in a test with speed in it.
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
        self._tests: dict[Basis, dict[tuple[str, str], tuple[_Test, float]]] = {}

    def of(self, leader: str | None, basis: Basis) -> list[Lead]:
        """Over each entrant that is behind it, the nearest first."""
        if basis not in self._tests:
            self._tests[basis] = self._test_all(basis)
        tests = self._tests[basis]
        return [
            _lead(pair, basis, test, p_value, len(tests))
            for pair, (test, p_value) in tests.items()
            if pair[0] == leader
        ]

    def _test_all(self, basis: Basis) -> dict[tuple[str, str], tuple[_Test, float]]:
        merits = {each.name: merit_of(each, basis) for each in self._entrants}

        def test(one: Assessment, two: Assessment) -> _Test:
            if basis in ("tps", "quality"):
                return _tps(one, two) if basis == "tps" else self._quality(one, two)
            found = self._with_speed(one, two, merits[one.name], merits[two.name])
            if basis == "score":
                return found
            return replace(found, difference=self._quality(one, two).difference)

        pairs = combinations(best_first(self._entrants, basis), 2)
        tests = {(one.name, two.name): test(one, two) for one, two in pairs}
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

    def _with_speed(
        self, leader: Assessment, other: Assessment, ours: Merit, theirs: Merit
    ) -> _Test:
        """Speed is a head start: answers may be worse by that much, or have to make it up."""
        head_start, error = (
            ours.head_start - theirs.head_start,
            math.hypot(ours.error, theirs.error),
        )
        if not ours.share:
            return _Test(head_start, statistics.two_sided_p(head_start / error))

        answers = self._quality(leader, other)
        differences = answers.differences
        difference = head_start + ours.share * answers.difference
        if difference <= 0 or not differences:
            return _Test(difference, 1, differences, margin=1)
        margin = (statistics.Z * error - head_start) / ours.share / 100
        # Better answers are enough for the surely quicker one, and the least that any other needs.
        either_or_both = min if margin <= 0 else max
        p_value = either_or_both(answers.p_value, statistics.margin_p(differences, margin))
        return _Test(difference, p_value, differences, margin)


def _tps(leader: Assessment, other: Assessment) -> _Test:
    faster, slower = leader.speed.tps, other.speed.tps
    assert faster and slower
    return _Test(faster.median - slower.median, statistics.two_sided_p(faster.z_above(slower)))


def _lead(
    pair: tuple[str, str], measure: Basis, test: _Test, p_value: float, comparisons: int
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
