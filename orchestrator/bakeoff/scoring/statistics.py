"""Intervals and paired tests on weighted marks. They know nothing of runs."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)


class Mark(NamedTuple):
    """`cases` cases that each have this value and weight. A sample's weights sum to one."""

    value: float
    weight: float
    cases: int = 1


def mean(marks: Sequence[Mark]) -> float:
    return math.fsum(value * weight * cases for value, weight, cases in marks)


def effective_cases(marks: Sequence[Mark]) -> float:
    """As many cases of equal weight would tell as much (Kish)."""
    return 1 / sum(weight * weight * cases for _, weight, cases in marks)


def interval(marks: Sequence[Mark]) -> tuple[float, float]:
    """Wilson's interval for the mean of marks from 0 to 1.

    Graded marks vary less than passes and failures do, so they count as more cases. Four
    imagined cases at the extremes keep a few similar marks from looking like certainty.
    """
    centre, size = min(max(mean(marks), 0), 1), effective_cases(marks)
    variance = sum((value - centre) ** 2 * weight * cases for value, weight, cases in marks)
    size *= (size * centre * (1 - centre) + 1) / (size * variance + 1)
    pull = Z * Z / size
    middle = (centre + pull / 2) / (1 + pull)
    half = math.sqrt(pull * centre * (1 - centre) + pull * pull / 4) / (1 + pull)
    return min(max(middle - half, 0), centre), max(min(middle + half, 1), centre)


def median_bounds(values: Sequence[float], z: float) -> tuple[float, float]:
    """The values that lie `z` standard errors either side of the median, by rank."""
    ordered = sorted(values)
    rank = max(math.floor((len(ordered) - z * math.sqrt(len(ordered))) / 2), 0)
    return ordered[rank], ordered[-1 - rank]


def sign_flip_p(differences: Sequence[Mark]) -> float:
    """The exact two-sided chance of so large a sum, were each difference's sign a coin toss.

    Weighted differences are rounded to whole steps, whatever their sign, which keeps the test
    exact. The sum's distribution then follows from its characteristic function, a product of
    cosines, with no need to go through the 2**n ways to sign them.
    """
    largest = max((abs(value * weight) for value, weight, _ in differences), default=0)
    if not largest:
        return 1
    sizes: Counter[int] = Counter()
    observed = 0
    for value, weight, cases in differences:
        if steps := round(value * weight / largest * 60):
            sizes[abs(steps)] += cases
            observed += steps * cases
    observed = abs(observed)
    # By Hoeffding's bound, sums beyond seven deviations have a chance under 1e-10.
    reach = math.ceil(7 * math.sqrt(sum(size * size * cases for size, cases in sizes.items())))
    if not observed or observed > reach:
        return 0 if observed else 1

    import numpy as np

    period = (observed + reach) | 1
    angles = np.arange(1, period // 2 + 1) * (2 * math.pi / period)
    terms = np.ones(len(angles))
    for size, cases in sizes.most_common():
        terms *= np.cos(size * angles) ** cases
        alive = np.abs(terms) > 1e-14
        angles, terms = angles[alive], terms[alive]
    window = np.sin((observed - 0.5) * angles) / np.sin(angles / 2)
    smaller = (2 * observed - 1 + 2 * float((terms * window).sum())) / period
    return min(max(1 - smaller, 0), 1)


def margin_z(differences: Sequence[Mark], margin: float) -> float:
    """By how many standard errors the mean of differences from -1 to 1 is above `margin`.

    The variance is that of the likeliest distribution whose mean is `margin`, so a few cases
    that all tie are not taken for proof. For passes and failures this is Tango's score test.
    """
    gap = mean(differences) - margin
    if gap <= 0:
        return 0
    if margin <= -1:
        return math.inf
    shifted: dict[float, float] = {}
    for value, weight, cases in differences:
        key = round(value, 2) - margin
        shifted[key] = shifted.get(key, 0) + weight * cases
    low, high = 0.0, 1 / (1 + margin)
    for _ in range(16):
        tilt = (low + high) / 2
        if sum(share * value / (1 + tilt * value) for value, share in shifted.items()) > 0:
            low = tilt
        else:
            high = tilt
    tilted = {value: share / (1 + low * value) for value, share in shifted.items()}
    unseen_losses = max(1 - sum(tilted.values()), 0)
    variance = sum(share * value * value for value, share in tilted.items())
    variance += unseen_losses * (1 + margin) ** 2
    return gap / math.sqrt(max(variance, 1e-12) / effective_cases(differences))


def margin_p(differences: Sequence[Mark], margin: float) -> float:
    """Two-sided, with half a case given away for continuity."""
    return two_sided_p(margin_z(differences, margin + 0.5 / effective_cases(differences)))


def two_sided_p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected so that the chance of any false finding among them is at most their level."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for smaller, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(p_values[index] * (len(p_values) - smaller), 1))
        corrected[index] = highest
    return corrected


def cases_to_settle(z: float, cases: int, comparisons: int) -> int | None:
    """About how many more would show a lead of this size four times in five."""
    if z < 1e-6:
        return None
    normal = NormalDist()
    needed = normal.inv_cdf(1 - ALPHA / 2 / comparisons) + normal.inv_cdf(0.8)
    more = max(cases * (needed / z) ** 2 - cases, 5)
    return int(float(f"{more:.{1 if more < 100 else 2}g}"))


def surely_above(
    drawn: Sequence[float], population: int, lowest: float, bar: float, alpha: float
) -> bool:
    """Whether a population's mean is above `bar`, from values drawn without replacement.

    Gamblers stake fixed shares of their wealth on each next value being above what the rest
    must average if the mean is only `bar`. Were it so, their joint wealth would ever reach
    1 / alpha with a chance of at most alpha (Ville), so this may be asked after every draw.
    """
    total = sum(drawn)
    if total + (population - len(drawn)) * lowest > population * bar + 1e-9:
        return True
    if total <= len(drawn) * bar:
        return False

    import numpy as np

    values = np.array(drawn)
    rest = (population * bar - values.cumsum() + values) / (population - np.arange(len(values)))
    gains = (values - rest) / np.maximum(rest - lowest, 1e-9)
    stakes = np.array([[0.2], [0.5], [0.7], [0.85]])
    growth = np.log1p(stakes * gains).cumsum(axis=1)
    return bool(np.exp(np.minimum(growth, 50)).mean(axis=0).max() >= 1 / alpha)
