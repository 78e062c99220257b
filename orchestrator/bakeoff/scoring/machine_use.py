"""What the machine used while an entrant worked."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from bakeoff.records.hardware import GpuReading, Reading
from bakeoff.records.report import GpuUsage, TelemetrySummary, Usage


def machine_use(readings: Sequence[Reading], shared: bool) -> TelemetrySummary | None:
    if not readings:
        return None
    by_gpu: dict[int, list[GpuReading]] = {}
    for reading in readings:
        for gpu in reading.gpus:
            by_gpu.setdefault(gpu.index, []).append(gpu)
    return TelemetrySummary(
        shared=shared,
        cpu=_usage(reading.cpu for reading in readings),
        ram_used_bytes=_usage(reading.ram_used_bytes for reading in readings),
        swap_used_bytes=_usage(reading.swap_used_bytes for reading in readings),
        gpus=tuple(
            GpuUsage(
                index=index,
                name=next((gpu.name for gpu in series if gpu.name), None),
                utilization=_usage(gpu.utilization for gpu in series),
                memory_used_bytes=_usage(gpu.memory_used_bytes for gpu in series),
                power_watts=_usage(gpu.power_watts for gpu in series),
                temperature_c=_usage(gpu.temperature_c for gpu in series),
            )
            for index, series in sorted(by_gpu.items())
        ),
    )


def _usage(values: Iterable[float | None]) -> Usage | None:
    known = [value for value in values if value is not None]
    return Usage(average=fmean(known), peak=max(known), samples=len(known)) if known else None
