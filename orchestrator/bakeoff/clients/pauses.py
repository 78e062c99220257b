"""Noticing that this process was stopped, as by a laptop's sleep, while a clock was running."""

import asyncio
from time import time
from typing import Self

_BEAT_S, _LONGEST_GAP_S = 0.5, 2.5


class PauseWatch:
    """Goes by the wall clock, since the others stand still during sleep on some systems."""

    def __enter__(self) -> Self:
        self.paused = False
        self._last = time()
        self._beat()
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        self._look()

    def _beat(self) -> None:
        self._look()
        self._timer: asyncio.TimerHandle = asyncio.get_running_loop().call_later(
            _BEAT_S, self._beat
        )

    def _look(self) -> None:
        last, self._last = self._last, time()
        self.paused |= self._last - last > _LONGEST_GAP_S
