"""Speed from probes: medians, how far they can be trusted, and when there are enough."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median, stdev

from bakeoff.records.events import Answered
from bakeoff.records.report import Spread
from bakeoff.records.run import Run
from bakeoff.records.sample import Sample

MIN_PROBES = 3
# Runs differ by more than the probes within one do: heat, memory layout, other programs.
TPS_DRIFT = 0.03
TTFT_DRIFT = 0.08
# Where the probes disagree, runs disagree more. The limit keeps one stall from excusing any change.
DRIFT_PER_DEVIATION, MAX_DRIFT = 1.5, 0.1
_TINY = 1e-9


@dataclass(frozen=True)
class Timing:
    """`scatter` is the median's relative standard error in this run; `error` adds the drift."""

    median: float
    spread: Spread
    scatter: float
    error: float

    def z_above(self, other: "Timing") -> float:
        """By how many standard errors this median is above one that was timed at another moment."""
        ratio = max(self.median, _TINY) / max(other.median, _TINY)
        return math.log(ratio) / math.hypot(self.error, other.error)


@dataclass(frozen=True)
class Speed:
    tps: Timing | None
    ttft_ms: Timing | None
    probe_tokens: float | None
    ms_per_prompt_token: float | None
    # Thinking that a server does not send has already gone into the TTFT.
    unsent_tokens: float

    def time_ms(self, tokens: int | None, prompt_tokens: int | None) -> float | None:
        """How long a reply would take, asked alone, to reach that many tokens."""
        if tokens is None or not self.tps or not self.ttft_ms:
            return None
        longer_by = max((prompt_tokens or 0) - (self.probe_tokens or 0), 0)
        reading = self.ttft_ms.median + longer_by * (self.ms_per_prompt_token or 0)
        reading = max(reading - self.unsent_tokens / self.tps.median * 1000, 0)
        return reading + max(tokens - 1, 0) / self.tps.median * 1000

    def wait_s(self, run: Run, answer: Answered) -> float | None:
        """Batched and reused answers have no usable clock time of their own, nor has a loop."""
        if answer.sample.failure:
            return None
        total_ms, already_read = 0.0, 0
        for sample in answer.transcript.samples:
            # A server still holds the prompt of the step before.
            unread = (sample.prompt_tokens or 0) - already_read
            already_read = sample.prompt_tokens or 0
            if sample.finish == "repeat":
                cap = run.token_cap(run.entrants[answer.entrant], run.cases[answer.case_id])
                wait_ms = self.time_ms(max(cap, sample.tokens or 0), unread)
            elif answer.alone and not answer.reused and sample.total_ms is not None:
                wait_ms = sample.total_ms
            else:
                wait_ms = self.time_ms(sample.tokens, unread)
            if wait_ms is None:
                return None
            total_ms += wait_ms
        return total_ms / 1000


def measure_speed(probes: Sequence[Sample]) -> Speed:
    return Speed(
        tps=_timing([probe.tps for probe in probes], TPS_DRIFT),
        ttft_ms=_timing([probe.ttft_ms for probe in probes if not probe.failure], TTFT_DRIFT),
        probe_tokens=known_median(probe.prompt_tokens for probe in probes),
        ms_per_prompt_token=known_median(
            reading / probe.prompt_tokens
            for probe in probes
            if probe.prompt_tokens and (reading := _reading_ms(probe))
        ),
        unsent_tokens=known_median(map(_unsent_tokens, probes)) or 0,
    )


def is_steady(samples: Sequence[Sample]) -> bool:
    """Whether another probe would add too little. Pass them without the warm-up.

    Each probe narrows the median less than the last, so the bar eases as they add up: a quiet
    machine stops at three, and a noisy one probes for longer but not for ever.
    """
    speed = measure_speed(samples)
    tps, ttft = speed.tps, speed.ttft_ms
    if not ttft or ttft.spread.count < MIN_PROBES or (tps and tps.spread.count < MIN_PROBES):
        return False
    bar = 0.0025 * (ttft.spread.count + 1)
    ttft_is_steady = ttft.scatter <= 5 * bar or ttft.scatter * ttft.median <= 2
    return ttft_is_steady and (not tps or tps.scatter <= bar)


def known_median(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None


def _unsent_tokens(probe: Sample) -> int:
    return 0 if probe.thinking else probe.thinking_tokens or 0


def _reading_ms(probe: Sample) -> float | None:
    return probe.prefill_ms or (None if _unsent_tokens(probe) else probe.ttft_ms)


def _timing(values: Iterable[float | None], least_drift: float) -> Timing | None:
    known = sorted(value for value in values if value is not None)
    if not known:
        return None
    logs = [math.log(max(value, _TINY)) for value in known]
    scatter, deviation = _scatter(logs), stdev(logs) if len(logs) > 1 else 0
    drift = min(max(deviation * DRIFT_PER_DEVIATION, least_drift), MAX_DRIFT)
    spread = Spread(low=known[0], high=known[-1], count=len(known))
    return Timing(median(known), spread, scatter, math.hypot(scatter, drift))


def _scatter(ordered: list[float]) -> float:
    """The standard error of a median, winsorised so that one stray probe does not set it."""
    count, stray = len(ordered), len(ordered) // 5
    if count < 2:
        return 0
    tamed = [min(max(value, ordered[stray]), ordered[-1 - stray]) for value in ordered]
    return math.sqrt(math.pi / 2 * count) * stdev(tamed) / (count - 2 * stray)
