"""Whether TPS and TTFT moved between two runs beyond noise."""

import math

from bakeoff.records import figures
from bakeoff.records.comparison import Shift
from bakeoff.records.run import EntrantState
from bakeoff.scoring.probes import Timing, measure_speed
from bakeoff.work.differences import Differences, RunPair, moved, unknown
from bakeoff.work.speed.drift import Drift, SpeedFigure

# With steady probes this is a 10% fall in TPS or a 30% rise in TTFT.
_NOISE_Z = 2.4
# Scheduling alone moves a short TTFT by this much, and nobody feels it.
_TTFT_NOISE_MS = 20
_NAMES = {"tps": "TPS", "ttft_ms": "TTFT"}


def compare_speed(runs: RunPair) -> list[Differences]:
    drift = Drift(runs)
    found = [_differences(old, new, drift) for old, new in runs.entrants]
    machines = runs.before.machine, runs.after.machine
    if len({machine.cpu for machine in machines if machine}) < 2:
        return found
    # As between a CI's runners. A GPU that has gone is still a regression.
    return [
        Differences(
            shifts=[_on_other_machine(shift) for shift in each.shifts],
            gaps=[f"{new.label}'s speed, which was measured on two machines"],
        )
        for each, (_, new) in zip(found, runs.entrants, strict=True)
    ]


def _on_other_machine(shift: Shift) -> Shift:
    if shift.outcome == "unknown":
        return shift
    change = shift.sentence.rpartition(", ")[0]
    return unknown(shift.measure, f"{change}, on another machine.", shift.before, shift.after)


def _differences(old: EntrantState, new: EntrantState, drift: Drift) -> Differences:
    before, after = (measure_speed(state.probes if state.timed else ()) for state in (old, new))
    shifts = [
        _shift("tps", before.tps, after.tps, drift.allowance(old, new, "tps")),
        _shift("ttft_ms", before.ttft_ms, after.ttft_ms, drift.allowance(old, new, "ttft_ms")),
    ]
    gaps = [f"{new.label}'s {_NAMES[s.measure]}" for s in shifts if s.outcome == "unknown"]
    return Differences(shifts, gaps)


def _shift(
    measure: SpeedFigure, before: Timing | None, after: Timing | None, drift: float
) -> Shift:
    name, spell = _NAMES[measure], figures.rate if measure == "tps" else figures.milliseconds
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
