"""Noticing that a batch has slowed, as it does once Ollama has shuffled its slots."""

from collections import deque
from collections.abc import Callable
from statistics import median
from time import monotonic

from bakeoff.clients.protocol import OnText

GAPS = 64
SLOWDOWN = 2


class SlowdownWatch:
    """A batch's answers are written in step, so one at a time is watched."""

    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self._clock = clock
        self._began = clock()
        self._gaps: deque[float] = deque(maxlen=GAPS)
        self._fresh_gap: float | None = None

    def watch(self, on_text: OnText) -> OnText:
        last = None

        def watched(text: str, thinking: bool, ms: float) -> None:
            nonlocal last
            if last is not None:
                self._gaps.append(ms - last)
            last = ms
            if self._fresh_gap is None and len(self._gaps) == GAPS:
                self._fresh_gap = median(self._gaps)
            on_text(text, thinking, ms)

        return watched

    def calls_for_reload(self, load_s: float) -> bool:
        """A fresh load should stay fast for about as long as this one did, and save that much."""
        if not self._fresh_gap or self._clock() - self._began < load_s:
            return False
        return median(self._gaps) > self._fresh_gap * SLOWDOWN
