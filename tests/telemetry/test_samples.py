"""Captured output of the GPU tools, served by stand-ins. Other inputs here are synthetic."""

import json

import pytest

from bakeoff.records.hardware import Gpu
from bakeoff.telemetry.machine import describe_machine
from bakeoff.telemetry.monitor import Monitor

MIB = 2**20
_ = None
NAVI = "Navi 22 [Radeon RX 6700/6700 XT / 6800M]"
MI100 = "Arcturus GL-XL [Instinct MI100]"
H100 = "NVIDIA H100 80GB HBM3"

# Per GPU: name, utilisation, memory used, memory total, watts, temperature, throttled.
EXPECTED = {
    "nvidia-smi/a10-x4-noheader.csv": [
        ("NVIDIA A10", 0, 19676 * MIB, 23028 * MIB, 58.98, 45, _),
        ("NVIDIA A10", 0, 19638 * MIB, 23028 * MIB, 62.35, 45, _),
        ("NVIDIA A10", 0, 21700 * MIB, 23028 * MIB, 59.57, 44, _),
        ("NVIDIA A10", 0, 18222 * MIB, 23028 * MIB, 61.76, 45, _),
    ],
    "nvidia-smi/error-no-driver.txt": [],
    "nvidia-smi/gb10-loop.csv": [(_, 2, _, _, _, 38, _)],
    "nvidia-smi/gb10-unified.csv": [(_, 0, _, _, 11.17, 35, _)],
    "nvidia-smi/gtx770-not-supported.csv": [("GeForce GTX 770", _, _, _, _, 52, _)],
    "nvidia-smi/h100-loop-nounits.csv": [(H100, 98, 883 * MIB, 81559 * MIB, 691.57, 71, False)],
    "nvidia-smi/h100-mig.csv": [(H100, _, 11125 * MIB, 81559 * MIB, 433.78, 53, False)],
    "nvidia-smi/l40s.csv": [("NVIDIA L40S", 9, 1235 * MIB, 46068 * MIB, 110.23, 54, False)],
    "nvidia-smi/p100-nounits.csv": [("Tesla P100-PCIE-16GB", 0, 0, _, 28.16, 37, _)],
    "nvidia-smi/rtx2080s-windows-apps.csv": [],
    "nvidia-smi/rtx2080s-windows.csv": [
        ("NVIDIA GeForce RTX 2080 SUPER", 7, 1296 * MIB, 8192 * MIB, 97.43, 45, False)
    ],
    "nvidia-smi/rtx2080ti-unknown-error.csv": [("GeForce RTX 2080 Ti", 100, _, _, 228.82, 56, _)],
    "nvidia-smi/rtx4080s-linux-apps.csv": [],
    "nvidia-smi/rtx4080s-linux.csv": [
        ("NVIDIA GeForce RTX 4080 SUPER", 7, 1474 * MIB, 16376 * MIB, 84.24, 46, False)
    ],
    "rocm-smi/2019-lowercase-units.json": [(_, _, _, _, 222, 77, _)],
    "rocm-smi/apu-680m.json": [("Rembrandt [Radeon 680M]", 0, 445550592, 512 * MIB, 28.159, 49, _)],
    "rocm-smi/error-no-json.txt": [],
    "rocm-smi/mi100_rocm602.json": [
        (MI100, 0, 6750208, 34342961152, 36, 53, _),
        (MI100, 0, 6750208, 34342961152, 44, 55, _),
        (MI100, 0, 6750208, 34342961152, 43, 54, _),
        (MI100, 0, 6750208, 34342961152, 39, 51, _),
    ],
    "rocm-smi/rx6700xt_rocm430.json": [(_, 0, 1622728704, 12868124672, 6, 45, _)],
    "rocm-smi/rx6700xt_rocm571.json": [(NAVI, 0, 1564491776, 12868124672, 6, 45, _)],
    "rocm-smi/rx6700xt_rocm602.json": [(NAVI, 0, 1572757504, 12868124672, _, 45, _)],
    "rocm-smi/rx6700xt_rocm612.json": [(NAVI, 0, 1572745216, 12868124672, 6, 45, _)],
    "rocm-smi/vega-10-XT.json": [(_, 0, 17776640, 17163091968, 15, 39, _)],
    "rocm-smi/warning-low-power.stderr.txt": [],
    "amd-smi/rx6600-metric-list.json": [(_, 1, 202 * MIB, 8176 * MIB, 6, 36, _)],
    "ioreg/m1-macos12-first-lines.txt": [(_, 2, 340983808, _, _, _, _)],
    "powermetrics/m1.plist": [(_, 1.67, _, _, 0.0154, _, False)],
    "powermetrics/m2ultra.plist": [(_, 94.63, _, _, 71.7881, _, False)],
    "powermetrics/mac16-6.txt": [],  # text, where we ask for a plist
    "powermetrics/mac16-8-gpu-stream.plist": [(_, 1.75, _, _, 0.0038, _, _)],
    "powermetrics/mac16-8-gpu.plist": [(_, 0.47, _, _, 0.0018, _, _)],
}
# We ask for a header and for one moment, so the stand-in adds the one and picks the other.
HEADERS = {
    "a10-x4-noheader.csv": "index, name, temperature.gpu, memory.used [MiB], memory.total [MiB], "
    "utilization.gpu [%], power.draw [W]",
    "gtx770-not-supported.csv": "name, utilization.gpu [%], utilization.memory [%], "
    "temperature.gpu, power.draw [W], power.limit [W], fan.speed [%], pstate, clocks.gr [MHz], "
    "clocks.mem [MHz], power.max_limit [W], power.default_limit [W]",
}
MOMENTS = {"gb10-loop.csv": 2, "h100-loop-nounits.csv": 6}


@pytest.fixture
def samples(shared):
    return shared / "gpu-samples"


@pytest.fixture
def serve(tools, samples):
    def serve(path):
        tool, name = path.split("/")
        output = (samples / path).read_bytes()
        if name in HEADERS:
            output = f"{HEADERS[name]}\n".encode() + output
        if name in MOMENTS:
            lines = output.splitlines(keepends=True)
            output = lines[0] + lines[MOMENTS[name]]
        if tool == "powermetrics":
            tools.prints("ioreg", "")
            tools.script("sudo", '[ "$1" = -n ] && shift && exec "$@"')
        tools.prints(tool, output)

    return serve


async def read_gpus():
    async with Monitor() as monitor:
        reading = await monitor.read()
    assert reading.ram_used_bytes > 0
    assert [gpu.index for gpu in reading.gpus] == list(range(len(reading.gpus)))
    return [tuple(gpu.model_dump(exclude={"index"}).values()) for gpu in reading.gpus]


def test_every_captured_file_is_covered(samples):
    assert {file.relative_to(samples).as_posix() for file in samples.glob("*/*")} == set(EXPECTED)


@pytest.mark.parametrize("path", EXPECTED)
async def test_captured_output_gives_the_right_readings_or_none(serve, path):
    serve(path)
    assert await read_gpus() == EXPECTED[path]


@pytest.mark.parametrize(
    ("path", "gpu"),
    [
        ("nvidia-smi/l40s.csv", ("nvidia", "NVIDIA L40S", 46068 * MIB, False, "595.80")),
        ("nvidia-smi/gb10-unified.csv", ("nvidia", "NVIDIA GPU", _, True, _)),
        ("rocm-smi/rx6700xt_rocm612.json", ("amd", NAVI, 12868124672, False, "6.3.6")),
        ("rocm-smi/apu-680m.json", ("amd", "Rembrandt [Radeon 680M]", 512 * MIB, True, _)),
        ("amd-smi/rx6600-metric-list.json", ("amd", "AMD GPU", 8176 * MIB, False, _)),
        ("ioreg/m1-macos12-first-lines.txt", ("apple", "Apple GPU", _, True, _)),
    ],
)
async def test_the_machine_lists_its_gpu(serve, path, gpu):
    serve(path)
    assert (await describe_machine()).gpus == (
        Gpu(**dict(zip(Gpu.model_fields, gpu, strict=True))),
    )


@pytest.mark.parametrize(("mask", "throttled"), [("0x04", False), ("0x24", True), ("[N/A]", None)])
async def test_heat_counts_as_throttling_but_the_power_cap_does_not(tools, mask, throttled):
    tools.prints("nvidia-smi", f"power.draw [W], clocks_throttle_reasons.active\n300, {mask}\n")
    assert await read_gpus() == [(_, _, _, _, 300, _, throttled)]


async def test_a_lost_nvidia_gpu_does_not_hide_or_renumber_the_other(tools):
    output = "Unable to determine the device handle for GPU0\nindex, temperature.gpu\n1, 60\n"
    tools.prints("nvidia-smi", output, status=15)
    async with Monitor() as monitor:
        assert [(gpu.index, gpu.temperature_c) for gpu in (await monitor.read()).gpus] == [(1, 60)]


async def test_amd_smi_may_wrap_its_list_and_put_warnings_and_more_json_around_it(tools, samples):
    path = "amd-smi/rx6600-metric-list.json"
    wrapped = json.dumps({"gpu_data": json.loads((samples / path).read_text())})
    warning = (samples / "rocm-smi/warning-low-power.stderr.txt").read_text()
    tools.prints("amd-smi", f"[WARN] one\n{warning}\n{wrapped}\n{{}}", stderr=warning)
    assert await read_gpus() == EXPECTED[path]


async def test_amd_smi_names_its_gpu_and_may_lack_whole_sections(tools):
    gpu = {
        "gpu": 0,
        "usage": "N/A",
        "power": {"socket_power": {"value": "N/A", "unit": "W"}},
        "temperature": {"edge": "N/A", "hotspot": {"value": 61, "unit": "C"}},
        "asic": {"market_name": "AMD Instinct MI300X"},
        "driver": {"version": "6.10.5"},
    }
    tools.prints("amd-smi", json.dumps([gpu]))
    assert await read_gpus() == [(_, _, _, _, _, 61, _)]
    named = Gpu(vendor="amd", name="AMD Instinct MI300X", driver="6.10.5")
    assert (await describe_machine()).gpus == (named,)


async def test_rocm_smi_takes_over_from_a_broken_amd_smi_for_good(tools, serve):
    tools.prints("amd-smi", "Traceback (most recent call last):", status=1)
    serve("rocm-smi/vega-10-XT.json")
    async with Monitor() as monitor:
        for _reading in range(2):
            assert (await monitor.read()).gpus[0].power_watts == 15
    assert len(tools.calls("amd-smi")) == 1


async def test_a_container_without_amd_tools_reads_the_kernel_and_an_apu_adds_gtt(tools, lay_out):
    files = {
        "gpu_busy_percent": 87,
        "mem_info_vram_used": 400 * MIB,
        "mem_info_vram_total": 512 * MIB,
        "mem_info_gtt_used": 5000 * MIB,
        "mem_info_gtt_total": 16000 * MIB,
        "hwmon/hwmon3/power1_input": 28_500_000,
        "hwmon/hwmon3/temp1_input": 61_000,
    }
    lay_out({f"drm/renderD128/device/{name}": value for name, value in files.items()})
    assert await read_gpus() == [(_, 87, 5400 * MIB, 16512 * MIB, 28.5, 61, _)]


async def test_two_vendors_share_one_numbering(serve):
    paths = ["nvidia-smi/l40s.csv", "rocm-smi/apu-680m.json"]
    for path in paths:
        serve(path)
    assert await read_gpus() == [EXPECTED[path][0] for path in paths]


async def test_powermetrics_adds_power_to_the_memory_from_ioreg(serve):
    serve("powermetrics/m2ultra.plist")
    serve("ioreg/m1-macos12-first-lines.txt")
    assert await read_gpus() == [(_, 94.63, 340983808, _, 71.7881, _, False)]


async def test_sudo_is_asked_only_once_when_it_wants_a_password(tools, serve):
    serve("powermetrics/m1.plist")
    serve("ioreg/m1-macos12-first-lines.txt")
    tools.prints("sudo", "", stderr="sudo: a password is required", status=1)
    async with Monitor() as monitor:
        for _reading in range(2):
            (gpu,) = (await monitor.read()).gpus
            assert (gpu.utilization, gpu.power_watts) == (2, None)
    assert [call.split()[0] for call in tools.calls("sudo")] == ["-n"]


async def test_ioreg_gives_the_model_and_its_driver_twin_is_not_mistaken_for_memory(tools):
    statistics = '{"In use system memory (driver)"=0,"In use system memory"=77}'
    tools.prints("ioreg", f'+-o AGXAcceleratorG16X\n"P" = {statistics}\n"model" = "Apple M4 Pro"')
    assert await read_gpus() == [("Apple M4 Pro", _, 77, _, _, _, _)]
