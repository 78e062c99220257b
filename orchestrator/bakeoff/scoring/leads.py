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


@dataclass(frozen=True)
class _Test:
    """To hold, the mean of the leader's `differences` in grade must be above `margin`."""

    leader: Assessment
    other: Assessment
    difference: float
    p_value: float
    differences: Sequence[Mark] = ()
    margin: float | None = None


def leads(ranked: Sequence[Assessment], measure: Measure) -> dict[tuple[str, str], Lead]:
    """By leader and other, for every pair: the leader is known only once the figures are in,
    so it is all pairs that must be corrected for."""
    best_first = sorted(ranked, key=lambda entrant: -getattr(entrant.report, measure))
    test = {"score": _score_test, "quality": _quality_test, "tps": _tps_test}[measure]
    tests = [test(leader, other) for leader, other in combinations(best_first, 2)]
    corrected = statistics.holm([each.p_value for each in tests])
    return {
        (each.leader.name, each.other.name): _lead(each, measure, p_value, len(tests))
        for each, p_value in zip(tests, corrected, strict=True)
    }


def _lead(test: _Test, measure: Measure, p_value: float, comparisons: int) -> Lead:
    clear = p_value <= statistics.ALPHA
    cases = sum(mark.cases for mark in test.differences)
    more = None
    if not clear and cases and test.margin is not None:
        z = statistics.margin_z(test.differences, test.margin)
        more = statistics.cases_to_settle(z, cases, comparisons)
    return Lead(
        leader=test.leader.name,
        other=test.other.name,
        measure=measure,
        difference=test.difference,
        cases=cases,
        p_value=p_value,
        clear=clear,
        more_cases=more if more and cases + more <= MAX_CASES else None,
    )


def _quality_test(leader: Assessment, other: Assessment) -> _Test:
    differences = leader.grading.differences(leader.grades, other.grades)
    lead = statistics.mean(differences)
    p_value = statistics.sign_flip_p(differences) if lead > 0 else 1
    return _Test(leader, other, 100 * lead, p_value, differences, margin=0)


def _score_test(leader: Assessment, other: Assessment) -> _Test:
    """A lead in speed is a head start: answers may be worse by that much, or must make it up."""
    head_start = (leader.speed_score or 0) - (other.speed_score or 0)
    error = math.hypot(leader.speed_score_error, other.speed_score_error)
    share = formulas.shares(leader.weights).quality
    if not share:
        return _Test(leader, other, head_start, statistics.two_sided_p(head_start / error))

    answers = _quality_test(leader, other)
    differences, p_value, margin = answers.differences, answers.p_value, 0.0
    difference = head_start + share * answers.difference
    noise = statistics.Z * error
    if difference <= 0 or not differences:
        p_value = 1
    elif abs(head_start) > noise:
        margin = (noise - head_start) / share / 100
        # Better answers are enough for the faster one, and the least that the slower one needs.
        either_or_both = min if head_start > 0 else max
        p_value = either_or_both(p_value, statistics.margin_p(differences, margin))
    return _Test(leader, other, difference, p_value, differences, margin)


def _tps_test(leader: Assessment, other: Assessment) -> _Test:
    faster, slower = leader.speed.tps, other.speed.tps
    assert faster and slower
    z = math.log(faster.median / slower.median) / math.hypot(faster.error, slower.error)
    return _Test(leader, other, faster.median - slower.median, statistics.two_sided_p(z))
