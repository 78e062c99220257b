import subprocess
import sys
from types import SimpleNamespace

import docker
import pytest

from bakeoff.records.errors import BakeoffError
from bakeoff.records.hardware import Gpu, Machine
from bakeoff.runtimes import docker_engine
from bakeoff.runtimes.choice import choose_runtime, diagnose
from bakeoff.runtimes.docker_engine import Engine
from bakeoff.runtimes.protocol import ServerSpec

linux = pytest.mark.skipif(sys.platform != "linux", reason="describes an engine on Linux")
TOOLKIT = {"Runtimes": {"nvidia": {}}}


def machine(*vendors):
    gpus = tuple(Gpu(vendor=vendor, name=f"{vendor} card") for vendor in vendors)
    return Machine(os="Linux", cpu="cpu", cores=2, ram_bytes=2**34, gpus=gpus)


@pytest.fixture(autouse=True)
def no_engine(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none.sock")
    monkeypatch.setenv("PATH", str(tmp_path))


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
    def install(info, kfd=False, own_container=None):
        engine = Engine(RecordingApi(info))
        engine.own_container = own_container
        monkeypatch.setattr(docker_engine, "find_engine", lambda: engine)
        monkeypatch.setattr(docker_engine, "_KFD", SimpleNamespace(exists=lambda: kfd))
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
    ("vendors", "info", "kfd", "kind"),
    [
        ((), {}, False, "docker"),
        (("nvidia",), TOOLKIT, False, "docker"),
        (("nvidia",), {}, False, "process"),
        (("nvidia",), TOOLKIT | {"OperatingSystem": "Docker Desktop"}, False, "process"),
        (("amd",), {}, True, "docker"),
        (("amd",), {}, False, "process"),
        (("amd", "nvidia"), {}, True, "process"),
    ],
)
async def test_auto_is_docker_only_where_it_reaches_the_gpu(
    settings, engine_with, vendors, info, kfd, kind
):
    engine_with(info, kfd)
    assert (await choose_runtime(settings, "auto", machine(*vendors))).kind == kind


@linux
async def test_an_nvidia_gpu_is_passed_to_entrants_and_not_to_the_puller(settings, engine_with):
    engine = engine_with(TOOLKIT)
    runtime = await choose_runtime(settings, "auto", machine("amd", "nvidia"))
    config = await requested(engine, runtime)
    assert config["Image"] == "ollama/ollama:0.24.0"
    assert [one["Capabilities"] for one in config["HostConfig"]["DeviceRequests"]] == [[["gpu"]]]
    puller = await requested(engine, runtime, writes_store=True)
    assert "DeviceRequests" not in puller["HostConfig"]


@linux
async def test_an_amd_gpu_gets_its_devices_and_the_rocm_image(settings, engine_with):
    engine = engine_with({}, kfd=True)
    runtime = await choose_runtime(settings, "auto", machine("amd"))
    config = await requested(engine, runtime, ollama="0.20.7")
    assert config["Image"] == "ollama/ollama:0.20.7-rocm"
    devices = [device["PathOnHost"] for device in config["HostConfig"]["Devices"]]
    assert devices == ["/dev/kfd", "/dev/dri"]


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
    assert (host["NetworkMode"], host["Mounts"][0]["Source"]) == ("stack", "/srv/ollama/models")
    assert "PortBindings" not in host

    told = settings.model_copy(update={"docker_network": "mine", "host_models": "/mine"})
    host = (await requested(engine, await choose_runtime(told, "auto", machine())))["HostConfig"]
    assert (host["NetworkMode"], host["Mounts"][0]["Source"]) == ("mine", "/mine")


@linux
async def test_the_doctor_finds_fault_only_with_what_spoils_a_run(settings):
    plain = await diagnose(settings, machine())
    assert [(finding.name, finding.ok) for finding in plain] == [
        (name, True) for name in ("Docker", "Ollama", "GPU", "Store")
    ]
    settings.ollama_models.touch()
    faults = [finding for finding in await diagnose(settings, machine("amd")) if not finding.ok]
    assert [finding.name for finding in faults] == ["GPU", "Store"]
    assert all(finding.fix for finding in faults)


def test_a_start_with_nothing_left_over_imports_no_runtime(tmp_path):
    code = (
        "import asyncio, sys\n"
        "from bakeoff.records.settings import Settings\n"
        "from bakeoff.runtimes.choice import sweep_leftovers\n"
        "assert asyncio.run(sweep_leftovers(Settings(home=sys.argv[1]))) == 0\n"
        "print(*{'docker', 'psutil', 'httpx', 'rattler'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path]).strip() == b""
