"""Whether an entrant's Quality is within so many points of the reference's."""

import math
from collections.abc import Sequence
from statistics import NormalDist

from bakeoff.records.closeness import Closeness, Nearness
from bakeoff.scoring import statistics
from bakeoff.scoring.statistics import Mark
from bakeoff_judge.checks.limits import MAX_CASES


def closeness(
    differences: Sequence[Mark], reference: str, within: float, contenders: int
) -> Closeness:
    """The chance that any of the `contenders` is wrongly called close enough is at most 5%."""
    # Only one end of an interval can say so, and a 95% one spends 2.5% there.
    comparisons = math.ceil(contenders / 2)
    alpha, margin = statistics.ALPHA / comparisons, within / 100
    z = NormalDist().inv_cdf(1 - alpha / 2)
    losses = [Mark(-value, weight, cases) for value, weight, cases in differences]
    low, high = _lower_bound(differences, z), -_lower_bound(losses, z)
    outcome: Nearness = (
        "close_enough"
        if low >= -margin
        else "not_close_enough"
        if high < -margin
        else "too_few_cases"
    )
    cases, more = sum(mark.cases for mark in differences), None
    if outcome == "too_few_cases":
        apart = max(_z_above(differences, -margin), _z_above(losses, margin))
        more = statistics.cases_to_settle(apart, cases, comparisons)
    return Closeness(
        reference=reference,
        within=within,
        outcome=outcome,
        difference=round(100 * statistics.mean(differences), 10) + 0,
        low=100 * low,
        high=100 * high + 0,
        confidence=1 - alpha,
        cases=cases,
        more_cases=more if more and cases + more <= MAX_CASES else None,
    )


def _lower_bound(differences: Sequence[Mark], z: float) -> float:
    """The highest margin that the mean is surely above, less half a case for continuity."""
    low, high = -1.0, statistics.mean(differences)
    for _ in range(16):
        middle = (low + high) / 2
        if _z_above(differences, middle) >= z:
            low = middle
        else:
            high = middle
    return max(low - max(mark.weight for mark in differences) / 2, -1)


def _z_above(differences: Sequence[Mark], margin: float) -> float:
    """Losses may gather in a small category, where each weighs most. So the test must also hold
    with the weights moved into the values, which lets any unseen loss be of the heaviest kind."""
    size, heaviest = sum(m.cases for m in differences), max(m.weight for m in differences)
    scaled = [Mark(value * weight / heaviest, 1 / size, n) for value, weight, n in differences]
    return min(
        statistics.margin_z(differences, margin),
        statistics.margin_z(scaled, margin / heaviest / size),
    )
