"""NVIDIA GPUs: readings from nvidia-smi, and the energy counter from NVML."""

import os
import re
from collections.abc import Sequence

from bakeoff.records.hardware import Gpu, GpuReading, Reading
from bakeoff.telemetry.sensor import MIB, figure, run_tool, size

_FIGURES = ("utilization.gpu", "memory.used", "memory.total", "power.draw", "temperature.gpu")
# Every driver accepts this name; newer ones answer under "clocks_event_reasons.active".
_THROTTLING = "clocks_throttle_reasons.active"
_QUERY = ",".join(["index", "uuid", "name", "driver_version", *_FIGURES, _THROTTLING])
# Hardware slowdown, both thermal slowdowns and the power brake. The ordinary power cap (0x4)
# is left out: a healthy GPU under load sits at it.
_SLOWDOWNS = 0x08 | 0x20 | 0x40 | 0x80


class NvidiaSensor:
    """Only of the GPUs that CUDA_VISIBLE_DEVICES leaves."""

    def __init__(self, tool: str) -> None:
        self._tool = tool
        self.listed_none = False

    async def gpus(self) -> list[Gpu]:
        rows = await self._rows(discovering=True)
        self.listed_none = not rows
        return [
            Gpu(
                vendor="nvidia",
                name=row.get("name") or "NVIDIA GPU",
                memory_bytes=size(row.get("memory.total"), MIB),
                unified=row.get("memory.total") in ("[N/A]", "N/A"),
                driver=row.get("driver_version"),
            )
            for row in _visible_rows(rows)
        ]

    async def read(self) -> Reading:
        rows = _visible_rows(await self._rows())
        return Reading(gpus=tuple(_reading(position, row) for position, row in enumerate(rows)))

    async def _rows(self, discovering: bool = False) -> list[dict[str, str]]:
        arguments = f"--query-gpu={_QUERY}", "--format=csv,nounits"
        output = await run_tool(self._tool, *arguments, discovering=discovering)
        header: list[str] = []
        rows = []
        for line in output.splitlines():
            cells = [cell.strip() for cell in line.split(",")]
            names = [cell.partition(" [")[0].replace("_event_", "_throttle_") for cell in cells]
            if any(name in _FIGURES for name in names):
                header = names
            elif len(cells) == len(header):
                rows.append(dict(zip(header, cells, strict=True)))
        return rows


def _visible_rows(rows: list[dict[str, str]]) -> list[dict[str, str]]:
    return [rows[place] for place in _visible([row.get("uuid", "") for row in rows])]


def _visible(uuids: Sequence[str]) -> list[int]:
    """As CUDA reads it: numbers or starts of UUIDs, up to the first that names no one GPU."""
    chosen = os.environ.get("CUDA_VISIBLE_DEVICES")
    # A MIG slice's name does not say which card it is on.
    if chosen is None or chosen.strip().startswith("MIG-"):
        return list(range(len(uuids)))
    places = set()
    for entry in map(str.strip, chosen.split(",")):
        named = [
            place
            for place, uuid in enumerate(uuids)
            if entry == str(place) or (entry.startswith("GPU-") and uuid.startswith(entry))
        ]
        if len(named) != 1:
            break
        places.update(named)
    return sorted(places)


def _reading(position: int, row: dict[str, str]) -> GpuReading:
    index = figure(row.get("index"), at_most=255)
    reasons = re.fullmatch("0x[0-9a-fA-F]+", row.get(_THROTTLING, ""))
    return GpuReading(
        index=position if index is None else int(index),
        name=row.get("name"),
        utilization=figure(row.get("utilization.gpu"), at_most=100),
        memory_used_bytes=size(row.get("memory.used"), MIB),
        memory_total_bytes=size(row.get("memory.total"), MIB),
        power_watts=figure(row.get("power.draw")),
        temperature_c=figure(row.get("temperature.gpu")),
        throttled=bool(int(reasons[0], 16) & _SLOWDOWNS) if reasons else None,
    )


def counted_joules() -> float | None:
    """What our GPUs have used since the driver loaded; None unless each counts it. Blocks."""
    import pynvml

    try:
        pynvml.nvmlInit()
        try:
            every = list(map(pynvml.nvmlDeviceGetHandleByIndex, range(pynvml.nvmlDeviceGetCount())))
            gpus = [every[place] for place in _visible(list(map(pynvml.nvmlDeviceGetUUID, every)))]
            return float(sum(map(pynvml.nvmlDeviceGetTotalEnergyConsumption, gpus))) / 1000
        finally:
            pynvml.nvmlShutdown()
    except pynvml.NVMLError:
        return None
