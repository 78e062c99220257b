"""AMD GPUs: amd-smi, else rocm-smi, else the kernel's own files, which a container also sees."""

import json
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bakeoff.records.hardware import Gpu, GpuReading, Reading
from bakeoff.telemetry.sensor import MIB, figure, find_tool, in_thread, run_tool, size

DRM = Path("/sys/class/drm")
# An APU shows a small slice of RAM as VRAM and holds models in GTT. ROCm's cards have more.
MAX_APU_VRAM = 2048 * MIB
_ROCM_SMI_ARGUMENTS = (
    *("--showuse", "--showtemp", "--showpower", "--showproductname", "--showdriverversion"),
    *("--showmeminfo", "all", "--json"),
)


@dataclass(frozen=True)
class _Card:
    utilization: float | None
    watts: float | None
    celsius: float | None
    vram_used: int | None
    vram_total: int | None
    gtt_used: int | None
    gtt_total: int | None
    name: str | None = None
    driver: str | None = None

    @property
    def unified(self) -> bool:
        return self.vram_total is not None and self.vram_total <= MAX_APU_VRAM

    def memory(self, vram: int | None, gtt: int | None) -> int | None:
        return vram + gtt if self.unified and vram is not None and gtt else vram


class AmdSensor:
    def __init__(self) -> None:
        self._amd_smi = find_tool("amd-smi")
        self._rocm_smi = find_tool("rocm-smi")
        self._sources: list[Callable[[], Awaitable[list[_Card]]]] = [
            self._from_amd_smi,
            self._from_rocm_smi,
            lambda: in_thread(_from_kernel),
        ]

    @property
    def present(self) -> bool:
        return bool(self._amd_smi or self._rocm_smi or _kernel_devices())

    async def gpus(self) -> list[Gpu]:
        cards = await self._cards()
        labels = []
        if cards and self._sources[0] == self._from_amd_smi:
            output = await run_tool(self._amd_smi, "static", "--asic", "--driver", "--json")
            labels = _amd_smi_entries(output)
        return [
            Gpu(
                vendor="amd",
                name=card.name or _name(_leaf(label, "asic", "market_name")) or "AMD GPU",
                memory_bytes=card.memory(card.vram_total, card.gtt_total),
                unified=card.unified,
                driver=card.driver or _name(_leaf(label, "driver", "version")),
            )
            for card, label in zip(cards, [*labels, *[{}] * len(cards)], strict=False)
        ]

    async def read(self) -> Reading:
        gpus = (
            GpuReading(
                index=index,
                name=card.name,
                utilization=card.utilization,
                memory_used_bytes=card.memory(card.vram_used, card.gtt_used),
                memory_total_bytes=card.memory(card.vram_total, card.gtt_total),
                power_watts=card.watts,
                temperature_c=card.celsius,
            )
            for index, card in enumerate(await self._cards())
        )
        return Reading(gpus=tuple(gpus))

    async def _cards(self) -> list[_Card]:
        """From the first source that answers, which is then asked first next time."""
        for source in tuple(self._sources):
            if cards := await source():
                self._sources.sort(key=lambda other: other != source)
                return cards
        return []

    async def _from_amd_smi(self) -> list[_Card]:
        return [
            _Card(
                utilization=figure(_leaf(gpu, "usage", "gfx_activity"), at_most=100),
                watts=figure(_leaf(gpu, "power", "socket_power")),
                celsius=figure(_leaf(gpu, "temperature", "edge"))
                or figure(_leaf(gpu, "temperature", "hotspot")),
                vram_used=size(_leaf(gpu, "mem_usage", "used_vram"), MIB),
                vram_total=size(_leaf(gpu, "mem_usage", "total_vram"), MIB),
                gtt_used=size(_leaf(gpu, "mem_usage", "used_gtt"), MIB),
                gtt_total=size(_leaf(gpu, "mem_usage", "total_gtt"), MIB),
            )
            for gpu in _amd_smi_entries(await run_tool(self._amd_smi, "metric", "--json"))
        ]

    async def _from_rocm_smi(self) -> list[_Card]:
        document = _first_json(await run_tool(self._rocm_smi, *_ROCM_SMI_ARGUMENTS))
        if not isinstance(document, dict):
            return []
        driver = _name(_leaf(document, "system", "Driver version"))
        return [
            _rocm_smi_card({key.lower(): value for key, value in card.items()}, driver)
            for name, card in document.items()
            if name.startswith("card") and isinstance(card, dict)
        ]


def _rocm_smi_card(card: dict[str, object], driver: str | None) -> _Card:
    return _Card(
        utilization=figure(card.get("gpu use (%)"), at_most=100),
        watts=figure(card.get("current socket graphics package power (w)"))
        or figure(card.get("average graphics package power (w)")),
        celsius=figure(card.get("temperature (sensor edge) (c)"))
        or figure(card.get("temperature (sensor junction) (c)")),
        vram_used=size(card.get("vram total used memory (b)")),
        vram_total=size(card.get("vram total memory (b)")),
        gtt_used=size(card.get("gtt total used memory (b)")),
        gtt_total=size(card.get("gtt total memory (b)")),
        name=_name(card.get("card series")) or _name(card.get("device name")),
        driver=driver,
    )


def _kernel_devices() -> list[Path]:
    # Render nodes, since each GPU has one, while "card*" also lists its connectors.
    return sorted(file.parent for file in DRM.glob("renderD*/device/mem_info_vram_total"))


def _from_kernel() -> list[_Card]:
    def text(device: Path, *patterns: str) -> str:
        for file in (file for pattern in patterns for file in device.glob(pattern)):
            with suppress(OSError):  # a sleeping GPU refuses some reads
                return file.read_text(errors="replace").strip()
        return ""

    def scaled(cell: str, per_unit: int) -> float | None:
        return None if (count := figure(cell)) is None else count / per_unit

    return [
        _Card(
            utilization=figure(text(device, "gpu_busy_percent"), at_most=100),
            watts=scaled(text(device, "hwmon/*/power1_average", "hwmon/*/power1_input"), 10**6),
            celsius=scaled(text(device, "hwmon/*/temp1_input"), 1000),
            vram_used=size(text(device, "mem_info_vram_used")),
            vram_total=size(text(device, "mem_info_vram_total")),
            gtt_used=size(text(device, "mem_info_gtt_used")),
            gtt_total=size(text(device, "mem_info_gtt_total")),
            name=_name(text(device, "product_name")),
        )
        for device in _kernel_devices()
    ]


def _first_json(output: str) -> Any:
    """Warnings may come before the document, and a second document after it."""
    for start in re.finditer(r"^[\[{]", output, re.MULTILINE):
        with suppress(ValueError, RecursionError):
            return json.JSONDecoder().raw_decode(output, start.start())[0]
    return None


def _amd_smi_entries(output: str) -> list[dict[str, Any]]:
    document = _first_json(output)
    entries = document.get("gpu_data") if isinstance(document, dict) else document
    if not isinstance(entries, list):
        return []
    return [entry for entry in entries if isinstance(entry, dict) and "gpu" in entry]


def _leaf(entry: dict[str, Any], section: str, key: str) -> object:
    """A section, a leaf or its value may each be "N/A"."""
    values = entry.get(section)
    leaf = values.get(key) if isinstance(values, dict) else None
    return leaf.get("value") if isinstance(leaf, dict) else leaf


def _name(cell: object) -> str | None:
    """A tool that lacks the name gives a PCI id or "N/A" in its place."""
    return cell if isinstance(cell, str) and cell and not cell.startswith(("0x", "N/A")) else None
