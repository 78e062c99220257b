"""The price of waiting, Score, fit, Global and the verdict, as docs/methodology.md gives them."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from bakeoff.records.events import Serving
from bakeoff.records.hardware import Machine
from bakeoff.records.plan import Needs, Weights
from bakeoff.records.report import ScoreParts, TierName, Verdict

CATEGORY_WEIGHTS = {
    "reasoning": 20,
    "coding": 20,
    "instruction following": 20,
    "structured output": 15,
    "math": 15,
    "multilingual": 10,
}
TPS_SCALE = (2, 256)
TTFT_SCALE_MS = (12_800, 50)
MIN_GRADED = 0.8
UNFELT_WAIT_S = 0.25
# Points of Quality for each doubling of the wait: within the user's patience, and beyond it.
PRICE_WITHIN, PRICE_BEYOND = 1, 5
FIT_IN_GLOBAL = 0.3
LOWEST_RECOMMENDED = 40
_VERDICTS: dict[Verdict, float] = {"EXCELLENT": 80, "GOOD": 60, "MARGINAL": LOWEST_RECOMMENDED}


@dataclass(frozen=True)
class Tier:
    name: TierName
    excellent_tps: float
    min_tps: float
    excellent_ttft_ms: float
    max_ttft_ms: float
    max_load_s: float


def tier_for(ram_bytes: int | None) -> Tier:
    """A machine of unknown size is held to the middle tier."""
    if ram_bytes is not None and ram_bytes <= 8 * 2**30:
        return Tier("entry", 20, 3, 1500, 20_000, 240)
    if ram_bytes is None or ram_bytes <= 32 * 2**30:
        return Tier("balanced", 30, 5, 1000, 15_000, 180)
    return Tier("high-end", 45, 6, 700, 12_000, 120)


def tier_of(machine: Machine | None, serving: Serving | None) -> Tier:
    is_here = not serving or serving.local
    return tier_for(machine.ram_bytes if machine and is_here else None)


@lru_cache(maxsize=256)
def standard_category(name: str) -> str | None:
    """The built-in category that `name` spells, if any. Other names are the user's own."""
    spelled = re.sub(r"[\s_-]+", " ", name).strip().casefold()
    return spelled if spelled in CATEGORY_WEIGHTS else None


def category_weights(names: Collection[str]) -> dict[str, float]:
    """With any category of the user's own among them, all weigh the same."""
    standard = {name: known for name in names if (known := standard_category(name))}
    if len(standard) < len(names):
        return dict.fromkeys(names, 1)
    return {name: CATEGORY_WEIGHTS[known] for name, known in standard.items()}


def price_of_waiting(wait_s: float, patience_s: float) -> float:
    wait_s, patience_s = max(wait_s, UNFELT_WAIT_S), max(patience_s, UNFELT_WAIT_S)
    within = math.log2(min(wait_s, patience_s) / UNFELT_WAIT_S)
    return PRICE_WITHIN * within + PRICE_BEYOND * math.log2(max(wait_s / patience_s, 1))


def longest_wait_s(category: str, needs: Needs) -> float:
    """Past it, an answer counts as wrong in Global. It is never less than the user accepts."""
    usual = 90 if standard_category(category) == "coding" else 30
    return max(usual, needs.patience_s, needs.max_wait_s or 0)


def _linear(value: float, zero: float, full: float) -> float:
    return 100 * min(max((value - zero) / (full - zero), 0), 1)


def log_points(value: float, scale: tuple[float, float]) -> float:
    """`scale` holds the values that earn 0 and 100 points."""
    return _linear(math.log2(max(value, 1e-9)), math.log2(scale[0]), math.log2(scale[1]))


def score_points(tps: float, ttft_ms: float, quality: float) -> ScoreParts:
    return ScoreParts(
        tps=log_points(tps, TPS_SCALE), ttft=log_points(ttft_ms, TTFT_SCALE_MS), quality=quality
    )


def shares(weights: Weights) -> ScoreParts:
    total = weights.tps + weights.ttft + weights.quality
    return ScoreParts(
        tps=weights.tps / total, ttft=weights.ttft / total, quality=weights.quality / total
    )


def weigh(points: ScoreParts, weights: Weights) -> ScoreParts:
    share = shares(weights)
    return ScoreParts(
        tps=points.tps * share.tps,
        ttft=points.ttft * share.ttft,
        quality=points.quality * share.quality,
    )


def hardware_fit(
    tier: Tier, tps: float | None, ttft_ms: float | None, memory_share: float | None
) -> float | None:
    parts = [
        (weight, _linear(value, zero, full))
        for weight, value, zero, full in (
            (50, tps, tier.min_tps, tier.excellent_tps),
            (20, ttft_ms, tier.max_ttft_ms, tier.excellent_ttft_ms),
            (30, memory_share, 0.9, 0.3),
        )
        if value is not None
    ]
    if not parts:
        return None
    return sum(weight * points for weight, points in parts) / sum(weight for weight, _ in parts)


def global_score(fit: float, quality: float | None) -> float:
    return fit if quality is None else FIT_IN_GLOBAL * fit + (1 - FIT_IN_GLOBAL) * quality


def reaches(value: float, bar: float) -> bool:
    """Weighted sums that are exactly on a bar can come out a rounding error under it."""
    return value >= bar - 1e-9


def verdict(points: float) -> Verdict:
    for name, bar in _VERDICTS.items():
        if reaches(points, bar):
            return name
    return "NOT RECOMMENDED"
