"""What entrants are chosen by: a share of Quality, and a head start for being quick."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from bakeoff.records.plan import Pick
from bakeoff.records.report import Basis, Measure
from bakeoff.scoring import formulas, statistics
from bakeoff.scoring.assessment import Assessment
from bakeoff.scoring.probes import TPS_DRIFT


@dataclass(frozen=True)
class Merit:
    """In points. `error` is the standard error of its head start."""

    share: float
    head_start: float = 0
    error: float = 0

    def worth(self, quality: float | None) -> float:
        # Rounded, so that sums which differ only by the order of their terms tie.
        return round(self.share * (quality or 0) + self.head_start, 9)


def basis_for(pick: Pick | None, ranked_by: Measure, entrants: Sequence[Assessment]) -> Basis:
    if ranked_by == "tps" or pick == "score":
        return ranked_by
    return "quality" if any(each.report.wait_s is None for each in entrants) else "pick"


def merit_of(entrant: Assessment, basis: Basis) -> Merit:
    if basis == "tps":
        return Merit(0, entrant.tps or 0)
    if basis == "score":
        share = formulas.shares(entrant.weights).quality
        return Merit(share, entrant.speed_score or 0, entrant.speed_score_error)
    if basis == "quality" or entrant.report.wait_s is None:
        return Merit(1)
    patience_s = entrant.run.plan.needs.patience_s
    low, high = statistics.median_bounds(entrant.waits_by_case(), statistics.Z)
    drift = math.exp(statistics.Z * (entrant.speed.tps.error if entrant.speed.tps else TPS_DRIFT))
    least, price, most = (
        formulas.price_of_waiting(wait_s, patience_s)
        for wait_s in (low / drift, entrant.report.wait_s, high * drift)
    )
    return Merit(1, -price, (most - least) / 2 / statistics.Z)


def best_first(entrants: Sequence[Assessment], basis: Basis) -> list[Assessment]:
    """A tie goes to the quicker."""
    return sorted(
        entrants,
        key=lambda each: (
            -merit_of(each, basis).worth(each.report.quality),
            each.report.wait_s or 0,
        ),
    )
