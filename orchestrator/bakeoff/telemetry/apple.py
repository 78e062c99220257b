"""Apple silicon: ioreg, which needs no root, and powermetrics where sudo needs no password."""

import asyncio
import plistlib
import re
from xml.parsers.expat import ExpatError

from bakeoff.records.hardware import Gpu, GpuReading, Reading
from bakeoff.telemetry.sensor import figure, find_tool, run_tool, size

_POWERMETRICS_ARGUMENTS = ("--samplers", "gpu_power,thermal", "-f", "plist", "-n", "1", "-i", "250")


class AppleSensor:
    def __init__(self, ioreg: str) -> None:
        self._ioreg = ioreg
        self._powermetrics = find_tool("powermetrics")
        self._sudo = find_tool("sudo")

    async def gpus(self) -> list[Gpu]:
        gpu = await self._from_ioreg()
        return [Gpu(vendor="apple", name=gpu.name or "Apple GPU", unified=True)] if gpu else []

    async def read(self) -> Reading:
        sources = await asyncio.gather(self._from_ioreg(), self._from_powermetrics())
        known = {
            name: value
            for gpu in sources
            if gpu
            for name, value in gpu.model_dump(exclude_none=True).items()
        }
        return Reading(gpus=(GpuReading(**known),) if known else ())

    async def _from_ioreg(self) -> GpuReading | None:
        output = await run_tool(self._ioreg, "-r", "-d", "1", "-w", "0", "-c", "IOAccelerator")
        # An Intel Mac lists other accelerators, which Ollama does not use.
        if "AGXAccelerator" not in output:
            return None

        def value(key: str) -> str | None:
            found = re.search(rf'"{key}" ?= ?<?"?([^",}}\n]+)', output)
            return found[1] if found else None

        return GpuReading(
            index=0,
            name=value("model"),
            utilization=figure(value("Device Utilization %"), at_most=100),
            memory_used_bytes=size(value("In use system memory")),
        )

    async def _from_powermetrics(self) -> GpuReading | None:
        if self._powermetrics is None:
            return None
        output = await run_tool(self._sudo, "-n", self._powermetrics, *_POWERMETRICS_ARGUMENTS)
        try:
            sample = plistlib.loads(output.partition("\0")[0].strip().encode())
            gpu, pressure = sample["gpu"], sample.get("thermal_pressure")
            millijoules = gpu.get("gpu_energy")
            return GpuReading(
                index=0,
                utilization=round(100 * (1 - gpu["idle_ratio"]), 2),
                power_watts=millijoules and round(millijoules / sample["elapsed_ns"] * 1e6, 4),
                throttled=pressure and pressure in ("Heavy", "Trapping", "Sleeping"),
            )
        except (ExpatError, ValueError, LookupError, TypeError, AttributeError, ZeroDivisionError):
            # Most often sudo wants a password, and it logs every refusal: do not ask again.
            self._powermetrics = None
            return None
