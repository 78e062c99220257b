"""Which GPUs count as the machine's. The tools' output and the /sys trees are synthetic."""

import pytest

from bakeoff.telemetry.machine import describe_machine
from bakeoff.telemetry.monitor import Monitor

THREE_CARDS = (
    "index, uuid, name, memory.total\n"
    "0, GPU-aa11, First, 8192\n1, GPU-bb22, Second, 16384\n2, GPU-bb33, Third, 24576\n"
)
RADEON = r'"AMD Radeon RX 7900 XTX","PCI\VEN_1002&DEV_744C","4293918720","32.0.1"'
RADEON_APU = r'"AMD Radeon(TM) Graphics","PCI\VEN_1002&DEV_164E","536870912","32.0.1"'
ARC = r'"Intel(R) Arc(TM) A770 Graphics","PCI\VEN_8086&DEV_56A0","2147479552","32.0.101"'
UHD = r'"Intel(R) UHD Graphics 770","PCI\VEN_8086&DEV_4680","1073741824","32.0.101"'
NO_DRIVER = r'"Microsoft Basic Display Adapter","PCI\VEN_1002&DEV_744C","0","10.0"'


def windows_lists(tools, *rows):
    header = '"Name","PNPDeviceID","AdapterRAM","DriverVersion"'
    tools.prints("powershell", "\r\n".join([header, *rows, ""]))


async def found():
    return [(gpu.vendor, gpu.unified) for gpu in (await describe_machine()).gpus]


@pytest.mark.parametrize(
    ("chosen", "names"),
    [
        ("2, 0", ["First", "Third"]),
        ("GPU-bb2", ["Second"]),
        ("1,7,2", ["Second"]),
        ("GPU-bb", []),
        ("-1", []),
        ("", []),
        ("MIG-cc44", ["First", "Second", "Third"]),
    ],
)
async def test_cuda_visible_devices_picks_the_gpus_that_are_recorded_and_read(
    tools, monkeypatch, chosen, names
):
    tools.prints("nvidia-smi", THREE_CARDS)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", chosen)
    machine = await describe_machine()
    assert [gpu.name for gpu in machine.gpus] == names
    assert not machine.nvidia_failed
    async with Monitor() as monitor:
        assert [gpu.name for gpu in (await monitor.read()).gpus] == names


@pytest.mark.parametrize(
    ("rows", "gpus"),
    [
        ([UHD, RADEON], [("amd", False)]),
        ([RADEON_APU, ARC], [("amd", True), ("intel", False)]),
        ([UHD, NO_DRIVER], []),
    ],
)
async def test_windows_names_its_radeons_and_intel_cards(tools, rows, gpus):
    windows_lists(tools, *rows)
    assert await found() == gpus


async def test_the_memory_that_windows_caps_is_unknown(tools):
    windows_lists(tools, RADEON)
    (gpu,) = (await describe_machine()).gpus
    assert (gpu.name, gpu.memory_bytes) == ("AMD Radeon RX 7900 XTX", None)


async def test_beside_an_nvidia_card_no_other_adapter_is_looked_for(tools):
    windows_lists(tools, RADEON_APU)
    tools.prints("nvidia-smi", THREE_CARDS)
    assert await found() == [("nvidia", False)] * 3


async def test_linux_names_an_intel_card_and_integrated_graphics_only_on_request(
    tools, lay_out, monkeypatch
):
    for node, slot in enumerate(("0000:00:02.0", "0000:03:00.0"), start=128):
        root = lay_out({f"pci/{slot}/vendor": "0x8086", f"pci/{slot}/device": "0x56a0"})
        (root / f"drm/renderD{node}").mkdir(parents=True)
        (root / f"drm/renderD{node}/device").symlink_to(root / "pci" / slot)
    assert await found() == [("intel", False)]
    monkeypatch.setenv("OLLAMA_IGPU_ENABLE", "1")
    assert await found() == [("intel", True), ("intel", False)]
