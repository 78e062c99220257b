"""GPUs that Ollama can use and no sensor reads: Intel's, and Radeons on Windows."""

import csv
import os
import re
from contextlib import suppress

from bakeoff.records.hardware import Gpu
from bakeoff.telemetry import amd
from bakeoff.telemetry.sensor import MIB, find_tool, in_thread, run_tool, size

_LIST_ADAPTERS = (
    "Get-CimInstance Win32_VideoController | Select-Object Name,PNPDeviceID,AdapterRAM,"
    "DriverVersion | ConvertTo-Csv -NoTypeInformation"
)
# Windows keeps an adapter's memory in 32 bits, so any larger card reads just under 4 GiB.
_CAPPED_BYTES = 4000 * MIB
_INTEL_CARD = re.compile(r"\bArc\b.* [AB]\d\d|Data Center GPU")
_INTEL_INTEGRATED_SLOT = "0000:00:02.0"


async def display_adapters() -> list[Gpu]:
    found = [*await in_thread(_from_kernel), *await _from_windows()]
    # Nearly every Intel processor has graphics, which Ollama passes by unless told otherwise.
    wanted = os.environ.get("OLLAMA_IGPU_ENABLE", "").lower() in ("1", "true")
    return [gpu for gpu in found if wanted or not (gpu.vendor == "intel" and gpu.unified)]


def _from_kernel() -> list[Gpu]:
    gpus = []
    for device in sorted(amd.DRM.glob("renderD*/device")):
        with suppress(OSError):
            if (device / "vendor").read_text().strip() == "0x8086":
                name = f"Intel GPU {(device / 'device').read_text().strip()}"
                integrated = device.resolve().name == _INTEL_INTEGRATED_SLOT
                gpus.append(Gpu(vendor="intel", name=name, unified=integrated))
    return gpus


async def _from_windows() -> list[Gpu]:
    arguments = "-NoProfile", "-NonInteractive", "-Command", _LIST_ADAPTERS
    listing = await run_tool(find_tool("powershell"), *arguments, discovering=True)
    return [gpu for row in csv.DictReader(listing.splitlines(), restval="") if (gpu := _gpu(row))]


def _gpu(row: dict[str, str]) -> Gpu | None:
    name, driver = row.get("Name", ""), row.get("DriverVersion") or None
    device = row.get("PNPDeviceID", "")
    # A card with no driver is listed too, as Microsoft's basic adapter.
    if "VEN_8086" in device and "Intel" in name:
        return Gpu(vendor="intel", name=name, unified=not _INTEL_CARD.search(name), driver=driver)
    if "VEN_1002" not in device or "Microsoft" in name:
        return None
    memory = size(row.get("AdapterRAM")) or _CAPPED_BYTES
    integrated = memory <= amd.MAX_APU_VRAM
    known = None if integrated or memory >= _CAPPED_BYTES else memory
    return Gpu(vendor="amd", name=name, memory_bytes=known, unified=integrated, driver=driver)
