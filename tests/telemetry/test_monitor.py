import asyncio
import subprocess
import sys
import time
from itertools import pairwise

import psutil
import pynvml
import pytest

from bakeoff.records.hardware import Energy
from bakeoff.telemetry import monitor as monitor_module
from bakeoff.telemetry import sensor
from bakeoff.telemetry.monitor import Monitor

HANG = 'sleep 60 &\necho $$ $! > "$0.tmp"\nmv "$0.tmp" "$0.pids"\nwait'
ROCM = '{"card0": {"GPU use (%)": "40"}}'


def power(*watts):
    return "\n".join(["power.draw [W]", *map(str, watts)])


async def pids_of(tools, name):
    file = tools.folder / f"{name}.pids"
    async with asyncio.timeout(10):
        while not file.exists():
            await asyncio.sleep(0.01)
    return [int(pid) for pid in file.read_text().split()]


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def clock(monkeypatch):
    """The monitor's own clock, which the test moves."""

    class Clock:
        now = 1000.0

        def monotonic(self):
            return self.now

    monkeypatch.setattr(monitor_module, "time", Clock())
    return monitor_module.time


@pytest.fixture
def nvml(monkeypatch):
    """Millijoules by GPU, in place of the driver. None is a GPU with no counter."""
    counters = []

    def energy(gpu):
        if counters[gpu] is None:
            raise pynvml.NVMLError(pynvml.NVML_ERROR_NOT_SUPPORTED)
        return counters[gpu]

    monkeypatch.setattr(pynvml, "nvmlInit", lambda: None)
    monkeypatch.setattr(pynvml, "nvmlShutdown", lambda: None)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetCount", lambda: len(counters))
    monkeypatch.setattr(pynvml, "nvmlDeviceGetHandleByIndex", lambda index: index)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetUUID", lambda gpu: f"GPU-{gpu}")
    monkeypatch.setattr(pynvml, "nvmlDeviceGetTotalEnergyConsumption", energy)
    return counters


async def test_a_machine_with_no_gpu_has_host_readings_and_no_energy(tools):
    async with Monitor() as monitor:
        mark = await monitor.energy_mark()
        await asyncio.sleep(0.15)
        reading = await monitor.read()
        assert await monitor.energy_since(mark) is None
    assert reading.gpus == ()
    assert 0 <= reading.cpu <= 100
    assert 0 < reading.ram_used_bytes < reading.ram_total_bytes == psutil.virtual_memory().total
    assert reading.swap_used_bytes is not None


@pytest.mark.timing
async def test_cpu_use_is_unknown_at_once_and_then_shows_another_program(tools):
    async with Monitor() as monitor:
        assert (await monitor.read()).cpu is None
        spin = "import time\nwhile time.process_time() < 0.4: pass"
        subprocess.run([sys.executable, "-c", spin], check=True)
        assert (await monitor.read()).cpu > 50 / psutil.cpu_count()


@pytest.mark.parametrize("tool", ["nvidia-smi", "amd-smi", "rocm-smi", "ioreg"])
@pytest.mark.parametrize(
    "output",
    [b"", b"\xff\xfe\x00,\n,", b'{"card0": {"GPU use', b"[1, null]", b"[" * 100_000],
    ids=["empty", "binary", "cut", "other JSON", "nested"],
)
async def test_a_garbled_tool_costs_only_its_own_readings(tools, tool, output):
    tools.prints(tool, output)
    async with Monitor() as monitor:
        reading = await monitor.read()
    assert reading.gpus == ()
    assert reading.ram_used_bytes > 0


async def test_a_tool_that_cannot_be_started_costs_only_its_own_readings(tools):
    tools.prints("rocm-smi", ROCM)
    tools.script("nvidia-smi", "")
    (tools.folder / "nvidia-smi").write_bytes(b"\x7fELF broken")
    async with Monitor() as monitor:
        assert [gpu.utilization for gpu in (await monitor.read()).gpus] == [40]


async def test_impossible_figures_are_unknown(tools):
    header = "utilization.gpu, power.draw, memory.used, temperature.gpu"
    tools.prints("nvidia-smi", f"{header}\n65535, nan, {'9' * 400}, 50")
    async with Monitor() as monitor:
        (gpu,) = (await monitor.read()).gpus
    assert gpu.model_dump(exclude_none=True) == {"index": 0, "temperature_c": 50}


@pytest.mark.timing
async def test_a_hanging_tool_is_started_once_spares_the_rest_and_is_not_left(tools, monkeypatch):
    monkeypatch.setattr(monitor_module, "PATIENCE", 0.4)
    tools.script("nvidia-smi", HANG)
    tools.prints("rocm-smi", ROCM)
    async with Monitor() as monitor:
        for _ in range(2):
            reading = asyncio.create_task(monitor.read())
            ticks = 0
            while not reading.done():
                await asyncio.sleep(0.01)
                ticks += 1
            assert ticks > 10, "the event loop was blocked"
            assert [gpu.utilization for gpu in reading.result().gpus] == [40]
        pids = await pids_of(tools, "nvidia-smi")
        assert all(map(alive, pids))
    assert len(tools.calls("nvidia-smi")) == 1
    assert not any(map(alive, pids))


async def test_a_hanging_tool_is_ended_at_its_deadline(tools, monkeypatch):
    monkeypatch.setattr(sensor, "TOOL_SECONDS", 1)
    tools.script("nvidia-smi", HANG)
    assert await sensor.run_tool(sensor.find_tool("nvidia-smi")) == ""
    assert not any(map(alive, await pids_of(tools, "nvidia-smi")))


async def test_old_figures_are_not_repeated_when_a_tool_starts_to_hang(tools, clock, monkeypatch):
    tools.prints("nvidia-smi", power(100))
    tools.prints("rocm-smi", ROCM)
    async with Monitor() as monitor:
        assert [gpu.index for gpu in (await monitor.read()).gpus] == [0, 1]
        monkeypatch.setattr(monitor_module, "PATIENCE", 0.8)
        tools.script("nvidia-smi", HANG)
        clock.now += 2
        assert [gpu.index for gpu in (await monitor.read()).gpus] == [1]


@pytest.mark.timing
async def test_readings_keep_their_pace_however_long_the_tool_takes(tools, monkeypatch):
    monkeypatch.setattr(monitor_module, "INTERVAL", 0.2)
    monkeypatch.setattr(monitor_module, "PATIENCE", 0.18)
    tools.script("nvidia-smi", "sleep 0.1")
    times = []
    async with Monitor() as monitor:
        async for _ in monitor.readings():
            times.append(time.monotonic())
            if len(times) == 4:
                break
    assert [after - before for before, after in pairwise(times)] == pytest.approx(
        [0.2] * 3, abs=0.07
    )


async def test_energy_comes_from_the_counters_of_all_gpus(tools, nvml):
    tools.prints("nvidia-smi", power(100, 100))
    nvml[:] = [5_000, 70_000]
    async with Monitor() as monitor:
        mark = await monitor.energy_mark()
        nvml[:] = [305_000, 90_500]
        assert await monitor.energy_since(mark) == Energy(joules=320.5, source="counter")


@pytest.mark.parametrize(
    ("steps", "joules"),
    [
        # 1 s at 100 W, 2 s at a mean of 200, 4 s at a mean of 250, and a last second at 200.
        ([(1, (60, 40)), (2, (200, 100)), (4, (100, 100))], 1700),
        ([(1, (60, 40)), (2, (200, 100)), (2, (100, "[N/A]")), (2, (100, 100))], 1700),
        ([(2, (60, 40)), (2, (60, 40))], None),
        ([(2, (60, 40)), (30, (60, 40)), (2, (60, 40))], None),
    ],
    ids=["steady", "one GPU drops out once", "too few readings", "a long gap"],
)
async def test_without_a_counter_power_readings_are_integrated(tools, nvml, clock, steps, joules):
    nvml[:] = [5_000, None]
    tools.prints("nvidia-smi", power(900, 900))
    async with Monitor() as monitor:
        await monitor.read()
        clock.now += 1
        mark = await monitor.energy_mark()
        for seconds, watts in steps:
            clock.now += seconds
            tools.prints("nvidia-smi", power(*watts))
            await monitor.read()
        clock.now += 1
        expected = joules and Energy(joules=joules, source="power")
        assert await monitor.energy_since(mark) == expected


async def test_a_hidden_gpus_energy_is_left_out(tools, nvml, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    tools.prints("nvidia-smi", power(100, 100))
    nvml[:] = [5_000, 70_000]
    async with Monitor() as monitor:
        mark = await monitor.energy_mark()
        nvml[:] = [305_000, 90_500]
        assert await monitor.energy_since(mark) == Energy(joules=20.5, source="counter")


async def test_a_counter_that_was_reset_gives_no_figure(tools, nvml):
    tools.prints("nvidia-smi", power(100))
    nvml[:] = [900_000]
    async with Monitor() as monitor:
        mark = await monitor.energy_mark()
        nvml[:] = [1_000]
        assert await monitor.energy_since(mark) is None


async def test_the_real_nvml_binding_gives_no_figure_for_no_readings_or_else_its_counter(tools):
    tools.prints("nvidia-smi", power(100))
    async with Monitor() as monitor:
        energy = await monitor.energy_since(await monitor.energy_mark())
    assert energy is None or energy.source == "counter"
