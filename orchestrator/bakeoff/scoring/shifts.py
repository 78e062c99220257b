"""One figure in two runs, and whether it moved beyond noise."""

import math
from collections.abc import Callable, Iterator

from bakeoff.records import figures
from bakeoff.records.comparison import Figure, Shift
from bakeoff.records.report import ContextSweep
from bakeoff.records.run import EntrantState
from bakeoff.scoring.probes import Timing, measure_speed
from bakeoff.work.speed.drift import Drift, Timed

# With steady probes this is a 10% fall in TPS or a 30% rise in TTFT.
_NOISE_Z = 2.4
# Scheduling alone moves a short TTFT by this much, and nobody feels it.
_TTFT_NOISE_MS = 20


def moved(measure: Figure, old: float, new: float, gain: float, change: str) -> Shift:
    """`gain` is 0 for a change within noise."""
    return Shift(
        measure=measure,
        before=old,
        after=new,
        outcome="better" if gain > 0 else "worse" if gain < 0 else "noise",
        sentence=f"{change}, {'beyond' if gain else 'within'} noise.",
    )


def unknown(measure: Figure, why: str, old: float | None = None, new: float | None = None) -> Shift:
    return Shift(measure=measure, before=old, after=new, outcome="unknown", sentence=why)


def speed_shifts(old: EntrantState, new: EntrantState, drift: Drift) -> Iterator[Shift]:
    before, after = (measure_speed(state.probes if state.timed else ()) for state in (old, new))
    spelling: dict[Timed, Callable[[float | None], str]]
    spelling = {"tps": figures.rate, "ttft_ms": figures.milliseconds}
    for measure, spell in spelling.items():
        timings = getattr(before, measure), getattr(after, measure)
        yield _speed_shift(measure, *timings, spell, drift.allowance(old, new, measure))


def context_shift(before: ContextSweep | None, after: ContextSweep | None) -> Shift:
    if not before or not after:
        return unknown("usable_ctx", "Only one run has a context sweep.")
    old, new = before.usable_ctx or 0, after.usable_ctx or 0
    change = f"The usable context went from {_length(old)} to {_length(new)}"
    if not (before.complete and after.complete):
        return unknown("usable_ctx", f"{change}, but a sweep is incomplete.", old, new)
    lower = before if old < new else after
    beyond = [step for step in lower.steps if min(old, new) < step.ctx <= max(old, new)]
    if old != new and not any(step.problem for step in beyond):
        why = "too few facts were tested" if beyond else "the sweeps tried different lengths"
        return unknown("usable_ctx", f"{change}, but {why}.", old, new)
    return moved("usable_ctx", old, new, new - old, change)


def _length(ctx: int) -> str:
    return f"{ctx:,}" if ctx else "none"


def _speed_shift(
    measure: Timed,
    before: Timing | None,
    after: Timing | None,
    spell: Callable[[float | None], str],
    drift: float,
) -> Shift:
    name = "TPS" if measure == "tps" else "TTFT"
    old, new = (timing.median if timing else None for timing in (before, after))
    if not before or not after or not old or not new:
        return unknown(measure, f"{name} was not measured in both runs.", old, new)
    gain = math.log(new / old if measure == "tps" else old / new)
    noise = _NOISE_Z * math.hypot(before.error, after.error)
    felt = measure == "tps" or abs(new - old) > _TTFT_NOISE_MS
    change = f"{name} went from {spell(old)} to {spell(new)} ({new / old - 1:+.0%})"
    if felt and noise < abs(gain) <= noise + drift:
        change += f" on a machine whose other runs strayed by {math.expm1(drift):.0%}"
    return moved(measure, old, new, gain if felt and abs(gain) > noise + drift else 0, change)
