"""Readings of the whole machine, and the energy that its GPUs use between two moments."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple, Self

from bakeoff.records.hardware import Energy, GpuReading, Reading
from bakeoff.telemetry.amd import AmdSensor
from bakeoff.telemetry.apple import AppleSensor
from bakeoff.telemetry.host import HostSensor
from bakeoff.telemetry.nvidia import NvidiaSensor, counted_joules
from bakeoff.telemetry.sensor import Sensor, find_tool, in_thread

INTERVAL = 2.0
# How long a reading waits for a slow tool, whose figures otherwise join the next reading.
PATIENCE = 1.5
MIN_POWER_READINGS = 3
_DAY = 24 * 3600


class EnergyMark(NamedTuple):
    at: float
    counted_joules: float | None


class _Power(NamedTuple):
    at: float
    watts: float
    gpus: int


def detect_sensors() -> list[Sensor]:
    """The host comes first. No tool is run."""
    sensors: list[Sensor] = [HostSensor()]
    if nvidia_smi := find_tool("nvidia-smi"):
        sensors.append(NvidiaSensor(nvidia_smi))
    if (amd := AmdSensor()).present:
        sensors.append(amd)
    if ioreg := find_tool("ioreg"):
        sensors.append(AppleSensor(ioreg))
    return sensors


class _Channel:
    """One sensor, with at most one reading under way however long that takes."""

    def __init__(self, sensor: Sensor) -> None:
        self.sensor = sensor
        self.task: asyncio.Task[None] | None = None
        self.gpu_count = 0
        self._latest = Reading()
        self._arrived = -INTERVAL

    async def read(self) -> Reading:
        asked = time.monotonic()
        if self.task is None or self.task.done():
            self.task = asyncio.create_task(self._refresh())
        await asyncio.wait([self.task], timeout=PATIENCE)
        return self._latest if self._arrived >= asked - (INTERVAL - PATIENCE) else Reading()

    async def _refresh(self) -> None:
        self._latest = await self.sensor.read()
        self._arrived = time.monotonic()
        self.gpu_count = max([self.gpu_count, *(gpu.index + 1 for gpu in self._latest.gpus)])


class Monitor:
    """Enter it early: the first CPU figure covers the time since, and is null before 0.1 s."""

    async def __aenter__(self) -> Self:
        self._channels = [_Channel(sensor) for sensor in await in_thread(detect_sensors)]
        self._has_counter = any(isinstance(each.sensor, NvidiaSensor) for each in self._channels)
        self._power: deque[_Power] = deque(maxlen=int(_DAY / INTERVAL))
        return self

    async def __aexit__(self, *_: object) -> None:
        tasks = [channel.task for channel in self._channels if channel.task]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def read(self) -> Reading:
        parts = await asyncio.gather(*(channel.read() for channel in self._channels))
        gpus: list[GpuReading] = []
        first = 0
        # Each vendor numbers its GPUs from 0. An index must not shift when a tool drops out.
        for channel, part in zip(self._channels, parts, strict=True):
            gpus += [gpu.model_copy(update={"index": first + gpu.index}) for gpu in part.gpus]
            first += channel.gpu_count
        if watts := [gpu.power_watts for gpu in gpus if gpu.power_watts is not None]:
            self._power.append(_Power(time.monotonic(), sum(watts), len(watts)))
        return parts[0].model_copy(update={"gpus": tuple(gpus)})

    async def readings(self) -> AsyncIterator[Reading]:
        """The first comes after one interval: `read` gives one at once."""
        due = time.monotonic()
        while True:
            due = max(due + INTERVAL, time.monotonic())
            await asyncio.sleep(due - time.monotonic())
            yield await self.read()

    async def energy_mark(self) -> EnergyMark:
        joules = None
        if self._has_counter:
            with suppress(TimeoutError):
                joules = await asyncio.wait_for(in_thread(counted_joules), PATIENCE)
            # So that a hanging driver is waited for only once.
            self._has_counter = joules is not None
        return EnergyMark(time.monotonic(), joules)

    async def energy_since(self, mark: EnergyMark) -> Energy | None:
        """With no counter this rests on the readings taken meanwhile, so keep `readings` going."""
        now = await self.energy_mark()
        if mark.counted_joules and now.counted_joules and now.counted_joules > mark.counted_joules:
            return Energy(joules=now.counted_joules - mark.counted_joules, source="counter")
        joules = _integrate([each for each in self._power if each.at >= mark.at], mark.at, now.at)
        return None if joules is None else Energy(joules=joules, source="power")


def _integrate(readings: list[_Power], start: float, end: float) -> float | None:
    """By trapezoids, level out to both ends. None for too few readings or a long gap in them."""
    gpus = max((each.gpus for each in readings), default=0)
    points = [(each.at, each.watts) for each in readings if each.gpus == gpus]
    if len(points) < MIN_POWER_READINGS:
        return None
    points = [(start, points[0][1]), *points, (end, points[-1][1])]
    steps = [(t1 - t0, (w0 + w1) / 2) for (t0, w0), (t1, w1) in pairwise(points)]
    if max(seconds for seconds, _ in steps) > 5 * INTERVAL:
        return None
    return sum(seconds * watts for seconds, watts in steps)
