"""The /proc and /sys trees here are synthetic."""

import os

import psutil
import pytest

from bakeoff.telemetry import sensor
from bakeoff.telemetry.machine import describe_machine, linux_processor

CPU = "sys/devices/system/cpu/cpu"
GROUPS = "sys/fs/cgroup"
# Eight cores with two threads each: 0 and 1 are one core.
THREADS = {f"{CPU}{n}/topology/thread_siblings_list": f"{n // 2 * 2}-{n | 1}" for n in range(16)}


async def test_this_machine_is_described():
    machine = await describe_machine()
    assert 1 <= machine.cores <= os.cpu_count()
    assert machine.ram_bytes == psutil.virtual_memory().total
    assert machine.cpu and machine.os


async def test_an_nvidia_smi_that_lists_nothing_is_told_from_having_none(tools):
    assert not (await describe_machine()).nvidia_failed
    tools.prints(
        "nvidia-smi", "Failed to initialize NVML: Driver/library version mismatch", status=18
    )
    machine = await describe_machine()
    assert machine.nvidia_failed and not machine.gpus


async def test_a_card_that_is_slow_to_wake_is_still_found(tools, monkeypatch):
    monkeypatch.setattr(sensor, "TOOL_SECONDS", 0.1)
    tools.script("nvidia-smi", "sleep 0.5; printf 'name, memory.total\\nSleepy, 8192\\n'")
    machine = await describe_machine()
    assert [gpu.name for gpu in machine.gpus] == ["Sleepy"] and not machine.nvidia_failed


def test_the_processor_is_named(lay_out):
    root = lay_out({"proc/cpuinfo": "model\t\t: 97\nmodel name\t: AMD Ryzen 9 7950X"})
    assert linux_processor(root, {0}) == ("AMD Ryzen 9 7950X", 1)


@pytest.mark.parametrize(
    ("files", "allowed", "cores"),
    [
        pytest.param({}, range(16), 8, id="threads are not cores"),
        pytest.param({}, [0, 1, 2], 2, id="affinity"),
        pytest.param({"sys/devices/cpu_atom/cpus": "12-15"}, range(16), 6, id="Intel hybrid"),
        pytest.param({"sys/devices/cpu_atom/cpus": "12-15"}, [12, 14], 2, id="only slow cores"),
        pytest.param(
            {f"{CPU}{n}/cpu_capacity": 1024 if n < 4 else 414 for n in range(16)},
            range(16),
            2,
            id="big.LITTLE",
        ),
        pytest.param(
            {"proc/self/cgroup": "0::/", f"{GROUPS}/cpu.max": "350000 100000"},
            range(16),
            3,
            id="v2 in a container",
        ),
        pytest.param(
            {
                "proc/self/cgroup": "0::/work.slice/a:b.service",
                f"{GROUPS}/work.slice/cpu.max": "50000 100000",
                f"{GROUPS}/work.slice/a:b.service/cpu.max": "max 100000",
            },
            range(16),
            1,
            id="v2 half a core on a parent",
        ),
        *(
            pytest.param(
                {
                    "proc/self/cgroup": "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n0::/",
                    f"{GROUPS}/cpu/cpu.cfs_quota_us": quota,
                    f"{GROUPS}/cpu/cpu.cfs_period_us": 100000,
                },
                range(16),
                cores,
                id=f"v1 in a container, quota {quota}",
            )
            for quota, cores in [(200000, 2), (-1, 8), (3200000, 8)]
        ),
    ],
)
def test_cores_are_the_physical_fast_ones_that_we_may_use(lay_out, files, allowed, cores):
    assert linux_processor(lay_out(THREADS | files), set(allowed))[1] == cores
