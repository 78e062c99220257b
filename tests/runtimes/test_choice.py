import os
import subprocess
import sys
from types import SimpleNamespace

import docker
import pytest

from bakeoff.records.errors import BakeoffError
from bakeoff.records.hardware import Gpu, Machine
from bakeoff.runtimes.choice import choose_runtime, diagnose
from bakeoff.runtimes.ollama.versions import CURRENT
from bakeoff.runtimes.places import docker_engine
from bakeoff.runtimes.places.docker_engine import Engine
from bakeoff.runtimes.protocol import ServerSpec
from tests.support.ollamas import stand_in

linux = pytest.mark.skipif(sys.platform != "linux", reason="describes an engine on Linux")
TOOLKIT = {"Runtimes": {"nvidia": {}}}
DESKTOP = {"OperatingSystem": "Docker Desktop"}


def machine(*vendors):
    gpus = tuple(Gpu(vendor=vendor, name=f"{vendor} card") for vendor in vendors)
    return Machine(os="Linux", cpu="cpu", cores=2, ram_bytes=2**34, gpus=gpus)


@pytest.fixture(autouse=True)
def no_engine(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none.sock")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


@pytest.fixture
def settings(settings):
    return settings.model_copy(update={"ollama_image": None})


class RecordingApi(docker.APIClient):
    """Stands for an engine with a GPU, up to the request that would create a container."""

    def __init__(self, info):
        super().__init__("unix:///none.sock", version="1.41")
        self.info = lambda: info
        self.inspect_image = self.remove_container = lambda *_, **__: {}

    def create_container_from_config(self, config, *_):
        self.created = config
        raise docker.errors.APIError("", explanation="recorded")


@pytest.fixture
def engine_with(monkeypatch):
    def install(info, devices=False, own_container=None):
        engine = Engine(RecordingApi(info))
        engine.own_container = own_container
        monkeypatch.setattr(docker_engine, "find_engine", lambda: engine)
        for device in ("_KFD", "_DRI"):
            monkeypatch.setattr(docker_engine, device, SimpleNamespace(exists=lambda: devices))
        return engine

    return install


async def requested(engine, runtime, **spec):
    with pytest.raises(BakeoffError, match="recorded"):
        async with runtime.serve(ServerSpec("run-1", "entrant", **spec)):
            pass
    return engine.api.created


@linux
async def test_with_no_engine_auto_is_a_process_and_docker_says_what_was_tried(settings):
    runtime = await choose_runtime(settings, "auto", machine())
    assert runtime.kind == "process"
    assert "none.sock" in runtime.why
    with pytest.raises(BakeoffError, match=r"none\.sock.*--runtime process"):
        await choose_runtime(settings, "docker", machine())


async def test_macos_gets_a_process_even_with_an_engine(settings, engine_with, monkeypatch):
    engine_with({})
    monkeypatch.setattr(sys, "platform", "darwin")
    assert (await choose_runtime(settings, "auto", machine("apple"))).kind == "process"


@linux
@pytest.mark.parametrize(
    ("vendors", "info", "devices", "kind"),
    [
        ((), {}, False, "docker"),
        (("nvidia",), TOOLKIT, False, "docker"),
        (("nvidia",), {}, False, "process"),
        (("nvidia",), TOOLKIT | DESKTOP, False, "process"),
        (("amd",), {}, True, "docker"),
        (("amd",), {}, False, "process"),
        (("amd",), DESKTOP, True, "process"),
        (("intel",), {}, True, "docker"),
        (("intel",), {}, False, "process"),
        (("intel",), DESKTOP, True, "process"),
        (("amd", "nvidia"), {}, True, "process"),
    ],
)
async def test_auto_is_docker_only_where_it_reaches_the_gpu(
    settings, engine_with, vendors, info, devices, kind
):
    engine_with(info, devices)
    assert (await choose_runtime(settings, "auto", machine(*vendors))).kind == kind


@linux
async def test_an_nvidia_gpu_is_passed_to_entrants_and_not_to_the_puller(settings, engine_with):
    engine = engine_with(TOOLKIT)
    runtime = await choose_runtime(settings, "auto", machine("amd", "nvidia"))
    config = await requested(engine, runtime)
    assert config["Image"] == f"ollama/ollama:{CURRENT}"
    assert [one["Capabilities"] for one in config["HostConfig"]["DeviceRequests"]] == [[["gpu"]]]
    puller = await requested(engine, runtime, writes_store=True)
    assert "DeviceRequests" not in puller["HostConfig"]


@linux
async def test_an_amd_gpu_gets_its_devices_and_the_rocm_image(settings, engine_with):
    engine = engine_with({}, devices=True)
    runtime = await choose_runtime(settings, "auto", machine("amd"))
    config = await requested(engine, runtime, version="0.20.7")
    assert config["Image"] == "ollama/ollama:0.20.7-rocm"
    devices = [device["PathOnHost"] for device in config["HostConfig"]["Devices"]]
    assert devices == ["/dev/kfd", "/dev/dri"]


@linux
async def test_an_intel_gpu_gets_its_device_and_vulkan(settings, engine_with):
    engine = engine_with({}, devices=True)
    config = await requested(engine, await choose_runtime(settings, "auto", machine("intel")))
    assert config["Image"] == f"ollama/ollama:{CURRENT}"
    assert [device["PathOnHost"] for device in config["HostConfig"]["Devices"]] == ["/dev/dri"]
    assert "OLLAMA_VULKAN=1" in config["Env"]


@linux
async def test_a_container_keeps_to_cuda_visible_devices(settings, engine_with, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    engine = engine_with(TOOLKIT)
    config = await requested(engine, await choose_runtime(settings, "auto", machine("nvidia")))
    wanted = {"CUDA_VISIBLE_DEVICES=1", "CUDA_DEVICE_ORDER=PCI_BUS_ID", "OLLAMA_VULKAN=0"}
    assert wanted <= set(config["Env"])


@linux
@pytest.mark.parametrize(
    ("own", "tag"),
    [("0.40.18", "0.40.18"), ("0.24.0", CURRENT), ("0.41.0-rc1", CURRENT), ("0.0.0", CURRENT)],
)
async def test_the_image_is_the_users_own_release_where_that_is_newer_and_so_is_the_pullers(
    settings, engine_with, tmp_path, own, tag
):
    stand_in(own).write(tmp_path)
    engine = engine_with({})
    runtime = await choose_runtime(settings, "auto", machine())
    for writes_store in (False, True):
        config = await requested(engine, runtime, writes_store=writes_store)
        assert config["Image"] == f"ollama/ollama:{tag}"


@linux
async def test_a_reader_may_add_folders_beside_the_stores_and_change_none(settings, engine_with):
    (settings.ollama_models / "manifests-v2").mkdir(parents=True)
    engine = engine_with({})
    config = await requested(engine, await choose_runtime(settings, "auto", machine()))
    assert {mount["Target"]: mount["ReadOnly"] for mount in config["HostConfig"]["Mounts"]} == {
        f"/models/{name}": True for name in ("blobs", "manifests", "manifests-v2")
    }
    assert "LLAMA_ARG_CACHE_RAM=0" in config["Env"]


@linux
async def test_from_inside_a_container_siblings_get_its_network_and_the_hosts_path(
    settings, engine_with, tmp_path
):
    own = {
        "NetworkSettings": {"Networks": {"stack": {}}},
        "Mounts": [{"Destination": str(tmp_path), "Source": "/srv/ollama"}],
    }
    engine = engine_with({}, own_container=own)
    runtime = await choose_runtime(settings, "auto", machine("amd"))
    host = (await requested(engine, runtime))["HostConfig"]
    assert (host["NetworkMode"], host["Mounts"][0]["Source"]) == (
        "stack",
        "/srv/ollama/models/blobs",
    )
    assert "PortBindings" not in host

    told = settings.model_copy(update={"docker_network": "mine", "host_models": "/mine"})
    host = (await requested(engine, await choose_runtime(told, "auto", machine())))["HostConfig"]
    assert (host["NetworkMode"], host["Mounts"][0]["Source"]) == ("mine", "/mine/blobs")


@linux
async def test_the_doctor_finds_fault_only_with_what_spoils_a_run(settings):
    plain = await diagnose(settings, machine())
    assert [(finding.name, finding.ok) for finding in plain] == [
        (name, True) for name in ("Docker", "Ollama", "GPU", "Store")
    ]
    settings.ollama_models.touch()
    no_driver = machine().model_copy(update={"nvidia_failed": True})
    faults = [finding for finding in await diagnose(settings, no_driver) if not finding.ok]
    assert [finding.name for finding in faults] == ["GPU", "Store"]
    assert all(finding.fix for finding in faults)


def test_a_command_that_starts_no_server_imports_neither_docker_nor_conda(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "bakeoff", "history"]
    environment = os.environ | {"BAKEOFF_HOME": str(tmp_path / "home")}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "bakeoff.runtimes.choice" in imported
    assert not {"docker", "rattler"} & imported
