"""What the machine is: recorded with every run."""

import asyncio
import os
import platform
import re
import sys
from pathlib import Path, PurePosixPath

import psutil

from bakeoff.records.hardware import Machine
from bakeoff.telemetry.adapters import display_adapters
from bakeoff.telemetry.monitor import detect_sensors
from bakeoff.telemetry.nvidia import NvidiaSensor
from bakeoff.telemetry.sensor import find_tool, in_thread, run_tool


async def describe_machine() -> Machine:
    sensors = await in_thread(detect_sensors)
    found = await asyncio.gather(*(sensor.gpus() for sensor in sensors))
    gpus = [gpu for some in found for gpu in some]
    # Beside a card that has a sensor, Ollama takes that card.
    if all(gpu.vendor == "amd" and gpu.unified for gpu in gpus):
        known = {gpu.vendor for gpu in gpus}
        gpus += [gpu for gpu in await display_adapters() if gpu.vendor not in known]
    cpu, cores = await _processor()
    mac = platform.mac_ver()[0]
    return Machine(
        hostname=platform.node() or None,
        os=f"macOS {mac}" if mac else f"{platform.system()} {platform.release()}",
        cpu=" ".join(cpu.split()) or platform.machine(),
        cores=cores or psutil.cpu_count(logical=False) or os.cpu_count() or 1,
        ram_bytes=psutil.virtual_memory().total,
        gpus=tuple(gpus),
        nvidia_failed=any(isinstance(one, NvidiaSensor) and one.listed_none for one in sensors),
    )


async def _processor() -> tuple[str, int | None]:
    """Its name, and the physical performance cores that we may use."""
    if sys.platform == "darwin":
        sysctl = find_tool("sysctl")
        name = await run_tool(sysctl, "-n", "machdep.cpu.brand_string")
        cores = (await run_tool(sysctl, "-n", "hw.perflevel0.physicalcpu")).strip()
        return name, int(cores) if cores.isdigit() else None
    elif sys.platform == "win32":  # noqa: RET505 - type checkers follow only this form
        import winreg

        path = r"HARDWARE\DESCRIPTION\System\CentralProcessor\0"
        with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, path) as key:
            name = winreg.QueryValueEx(key, "ProcessorNameString")[0]
        allowed = len(psutil.Process().cpu_affinity())
        return name, min(allowed, psutil.cpu_count(logical=False) or allowed)
    else:
        return await in_thread(lambda: linux_processor(Path("/"), os.sched_getaffinity(0)))


def linux_processor(root: Path, allowed: set[int]) -> tuple[str, int]:
    """As `/proc` and `/sys` under `root` describe the CPUs numbered in `allowed`."""
    name = re.search(r"^(?:model name|Model)\s*: (.+)", _text(root / "proc/cpuinfo"), re.MULTILINE)
    cpus = {cpu: root / f"sys/devices/system/cpu/cpu{cpu}" for cpu in allowed}
    # Intel lists its efficiency cores; ARM gives them a far lower capacity.
    capacity = {cpu: int(_text(folder / "cpu_capacity") or 1) for cpu, folder in cpus.items()}
    fast = {cpu for cpu in allowed if capacity[cpu] > max(capacity.values()) * 0.6}
    fast = fast - _cpu_list(_text(root / "sys/devices/cpu_atom/cpus")) or fast
    physical = {_text(cpus[cpu] / "topology/thread_siblings_list") or cpu for cpu in fast}
    return name[1] if name else "", max(1, min([len(physical), *_quotas(root)]))


def _quotas(root: Path) -> list[int]:
    """Whole CPUs allowed by our cgroup and by each one above it, in v1 or v2."""
    quotas = []
    for line in _text(root / "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        # A container may see its own group mounted at the top, under the host's name for it.
        group = PurePosixPath(path.lstrip("/"))
        for level in (group, *group.parents):
            if controllers:
                folder = root / "sys/fs/cgroup/cpu" / level
                quota, period = (_text(folder / f"cpu.cfs_{x}_us") for x in ("quota", "period"))
            else:
                quota, _, period = _text(root / "sys/fs/cgroup" / level / "cpu.max").partition(" ")
            if quota.isdigit() and period.isdigit():
                quotas.append(int(quota) // int(period))
    return quotas


def _cpu_list(text: str) -> set[int]:
    """The CPUs in a list such as `0-3,8`."""
    spans = re.findall(r"(\d+)(?:-(\d+))?", text)
    return {cpu for first, last in spans for cpu in range(int(first), int(last or first) + 1)}


def _text(file: Path) -> str:
    try:
        return file.read_text(errors="replace").strip()
    except OSError:
        return ""
