"""The host's CPU, RAM and swap. From inside a container these are still the host's."""

import time
import warnings
from typing import NamedTuple

import psutil

from bakeoff.records.hardware import Gpu, Reading
from bakeoff.telemetry.sensor import in_thread

# The kernel counts CPU time in ticks of 10 ms, so a shorter stretch says little.
MIN_CPU_SECONDS = 0.1

# psutil warns of fields that some kernels and containers lack and that we do not read.
warnings.filterwarnings("ignore", "'sin' and 'sout'", RuntimeWarning)


class _CpuClock(NamedTuple):
    at: float
    total: float
    busy: float


def _cpu_clock() -> _CpuClock:
    times = psutil.cpu_times()._asdict()
    # Guest time is also counted as user time, and Windows' interrupts as system time.
    total = sum(times.values()) - sum(
        times.get(name, 0) for name in ("guest", "guest_nice", "interrupt", "dpc")
    )
    # Without our own work, an idle baseline shows only what else is running.
    busy = total - times["idle"] - times.get("iowait", 0) - time.process_time()
    return _CpuClock(time.monotonic(), total, busy)


class HostSensor:
    """CPU use covers the time since the last reading, or since the sensor was made."""

    def __init__(self) -> None:
        self._clock = _cpu_clock()
        self._cpu: float | None = None

    async def gpus(self) -> list[Gpu]:
        return []

    async def read(self) -> Reading:
        return await in_thread(self._read)

    def _read(self) -> Reading:
        before, now = self._clock, _cpu_clock()
        if now.at - before.at >= MIN_CPU_SECONDS and now.total > before.total:
            share = (now.busy - before.busy) / (now.total - before.total)
            self._clock, self._cpu = now, round(100 * min(max(share, 0), 1), 1)
        ram = psutil.virtual_memory()
        try:
            swap = psutil.swap_memory().used
        except (OSError, RuntimeError):  # Windows, with its performance counters turned off
            swap = None
        return Reading(
            cpu=self._cpu,
            ram_used_bytes=ram.total - ram.available,
            ram_total_bytes=ram.total,
            swap_used_bytes=swap,
        )
