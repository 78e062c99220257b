"""The command on a machine with a GPU. nvidia-smi is a stand-in, and so is Ollama unless `real`."""

import os
from pathlib import Path

import psutil
import pytest
from filelock import FileLock

from bakeoff.records.hardware import Gpu
from bakeoff.runtimes.ollama.in_process import ProcessRuntime
from bakeoff.runtimes.ollama.versions import CURRENT
from bakeoff.runtimes.protocol import ServerSpec
from tests.support.cli import Cli
from tests.support.lab import STORED_SMALL
from tests.support.ollamas import ONE_TIME_SECONDS, stand_in
from tests.support.stores import WEIGHTLESS, add_model

SPEED = ("run", "small:1b", "--speed-only")


@pytest.fixture
def tools(tmp_path):
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "nvidia-smi").write_text("#!/bin/sh\necho name, memory.total; echo Card, 8192\n")
    (folder / "nvidia-smi").chmod(0o755)
    return folder


@pytest.fixture
def cli(tmp_path, tools):
    cli = Cli(tmp_path / "home", PATH=tools, DOCKER_HOST=f"unix://{tmp_path}/none.sock")
    cli.env.pop("CUDA_VISIBLE_DEVICES", None)
    add_model(cli.home / "models", "library/small/1b", {}, WEIGHTLESS)
    add_model(cli.home / "models", "library/large/9b", {}, WEIGHTLESS + bytes(999))
    return cli


def gpu_test(cli, exit_code=0):
    found = cli.json("doctor", exit_code=exit_code)
    return next(f"{one['detail']} {one['fix']}" for one in found if one["name"] == "GPU test")


@pytest.mark.parametrize(
    ("behaviour", "exit_code", "said"),
    [
        ({"gpu_share": 1}, 0, "small:1b answered from the GPU."),
        ({"gpu_share": 0.55}, 0, "only 55% of it on the GPU. Close"),
        ({"gpu_share": 0}, 1, "small:1b ran on the CPU. Update NVIDIA's driver"),
        ({"load_error": "CUDA error: no kernel image"}, 1, "no kernel image"),
    ],
)
def test_the_doctor_loads_the_smallest_model_to_see_where_it_lands(
    cli, tools, behaviour, exit_code, said
):
    stand_in(CURRENT, "small:1b", **behaviour).write(tools)
    assert said in gpu_test(cli, exit_code)
    assert not list(cli.home.glob("servers/*"))


def test_the_doctor_downloads_nothing_and_disturbs_no_run(cli, tmp_path):
    assert f"Not tried, since Ollama {CURRENT} is not downloaded" in gpu_test(cli)
    with FileLock(cli.home / "run.lock"):
        assert "Not tried, since a run" in gpu_test(cli)
    cli.env["OLLAMA_MODELS"] = str(tmp_path / "empty")
    assert "no chat model is installed. Run `bakeoff run" in gpu_test(cli)


@pytest.mark.real
def test_the_doctor_catches_a_real_build_that_has_no_cuda(cli, tools, ollama, model_store):
    cli.env["PATH"] = f"{tools}{os.pathsep}{Path(ollama).parent}"
    cli.env["OLLAMA_MODELS"] = str(model_store)
    assert f"{STORED_SMALL} ran on the CPU" in gpu_test(cli, exit_code=1)


def test_compiling_kernels_is_not_load_time(cli, tools):
    stand_in(CURRENT, "small:1b", gpu_share=1, compiles=True).write(tools)
    cli(*SPEED)
    assert list(cli.home.glob("cuda/*/*/kernel"))
    assert 0 < cli.events("served")[0].serving.load_s < ONE_TIME_SECONDS


def test_a_model_that_ollama_rewrites_is_timed_and_recorded_as_it_is_afterwards(cli, tools):
    stand_in("0.40.18", "small:1b", gpu_share=1, rewrites=True).write(tools)
    cli(*SPEED)
    serving = cli.events("served")[0].serving
    assert serving.model.digest == "b" * 64
    assert 0 < serving.load_s < ONE_TIME_SECONDS


@pytest.mark.parametrize(("chosen", "passed"), [("1", "1"), ("", "-1")])
async def test_a_process_keeps_to_cuda_visible_devices_and_keeps_no_prompts_in_ram(
    settings, tools, monkeypatch, chosen, passed
):
    stand_in(CURRENT).write(tools)
    for name, value in {
        "PATH": tools,
        "CUDA_VISIBLE_DEVICES": chosen,
        "LLAMA_ARG_CACHE_RAM": 8192,
    }.items():
        monkeypatch.setenv(name, str(value))
    runtime = ProcessRuntime(settings, [Gpu(vendor="nvidia", name="Card")], "")
    async with runtime.serve(ServerSpec("run-1", "entrant", kv="q8_0", flash=False)) as server:
        environment = psutil.Process(int(server.instance)).environ()
    assert environment["CUDA_VISIBLE_DEVICES"] == passed
    assert environment["OLLAMA_VULKAN"] == environment["LLAMA_ARG_CACHE_RAM"] == "0"
    assert "OLLAMA_KV_CACHE_TYPE" not in environment
