"""What holds for both private runtimes, on real Ollama and a real engine."""

import asyncio
import io
import os
import subprocess
import sys
import tarfile
from contextlib import ExitStack, suppress

import docker
import psutil
import pytest

from bakeoff.library.rehearsal import gguf_of
from bakeoff.records.errors import BakeoffError
from bakeoff.records.hardware import Gpu
from bakeoff.records.sample import Message, Options, Request
from bakeoff.runtimes.choice import choose_runtime, remove_leftovers
from bakeoff.runtimes.ollama.versions import EMBEDDED
from bakeoff.runtimes.places.docker_engine import Engine
from bakeoff.runtimes.protocol import ServerSpec
from bakeoff.store.owners import current_owner, installation_id
from bakeoff.telemetry.machine import describe_machine
from tests.support.lab import STORED_SMALL, containers_of, snapshot
from tests.support.registry import open_shelf
from tests.support.server import until
from tests.support.stores import add_model

pytestmark = pytest.mark.real

SPEC = ServerSpec("run-1", "entrant")
HELLO = Request(
    model=STORED_SMALL,
    messages=(Message(role="user", content="Say hello."),),
    max_tokens=4,
    options=Options(num_ctx=512, num_thread=1),
)
OWNER = """
import asyncio, sys
from bakeoff.records.settings import read_settings
from bakeoff.runtimes.choice import choose_runtime
from bakeoff.runtimes.protocol import ServerSpec
from bakeoff.telemetry.machine import describe_machine

async def main():
    runtime = await choose_runtime(read_settings(), sys.argv[1], await describe_machine())
    async with runtime.serve(ServerSpec("run-2", "entrant")):
        print("ready", flush=True)
        sys.stdin.read()

asyncio.run(main())
"""
both = pytest.mark.parametrize("runtime", ["process", "docker"], indirect=True)
in_docker = pytest.mark.parametrize("runtime", ["docker"], indirect=True)
as_process = pytest.mark.parametrize("runtime", ["process"], indirect=True)


@pytest.fixture
async def runtime(request, lab_settings):
    if request.param == "docker":
        request.getfixturevalue("docker_engine")
    return await choose_runtime(lab_settings, request.param, await describe_machine())


@pytest.fixture
def servers(runtime, request):
    """An installation's containers or processes, as the engine or the system lists them."""

    def processes(home):
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("HOME", "").startswith(str(home)):
                    found.append(process)
        return found

    if runtime.kind == "process":
        return processes
    return lambda home: containers_of(request.getfixturevalue("docker_engine"), home)


@both
async def test_a_server_answers_is_measured_and_leaves_no_trace(runtime, lab_settings, servers):
    before = snapshot(lab_settings.ollama_models)
    spec = ServerSpec("run-1", "entrant", slots=2, kv="q8_0", version=EMBEDDED)
    assert await runtime.missing() == await runtime.using(EMBEDDED).missing() == []
    async with runtime.serve(spec) as server:
        idle, idle_cpu = await server.memory(), await server.cpu_seconds()
        assert (await server.client.chat(HELLO)).text
        loaded = await server.memory()
        assert 130e6 < loaded.anonymous_bytes - idle.anonymous_bytes < 400e6
        assert await server.cpu_seconds() > idle_cpu
        assert await server.unapplied() == ()
        assert await server.cause_of_death() is None
        assert servers(lab_settings.home)
    assert not servers(lab_settings.home)
    assert not list(lab_settings.home.glob("servers/*"))
    assert snapshot(lab_settings.ollama_models) == before


@as_process
async def test_a_setting_that_ollama_ignores_is_reported(runtime):
    async with runtime.serve(ServerSpec("run-1", "entrant", kv="q8_0", flash=False)) as server:
        await server.client.load(HELLO)
        assert await server.unapplied() == (
            "KV-cache type was set to q8_0, but Ollama used f16, since flash attention was off.",
        )


@as_process
async def test_a_process_gets_none_of_the_users_settings_or_secrets(runtime, monkeypatch):
    monkeypatch.setenv("OLLAMA_KV_CACHE_TYPE", "q4_0")
    monkeypatch.setenv("BAKEOFF_API_KEY", "secret")
    async with runtime.serve(SPEC) as server:
        environment = psutil.Process(int(server.instance)).environ()
    assert not {"OLLAMA_KV_CACHE_TYPE", "BAKEOFF_API_KEY"} & set(environment)
    assert environment["OLLAMA_NOPRUNE"] == environment["OLLAMA_NO_CLOUD"] == "1"


@in_docker
async def test_a_container_is_labelled_on_loopback_and_cannot_write_the_store(
    runtime, lab_settings, servers
):
    async with runtime.serve(SPEC) as server:
        (container,) = servers(lab_settings.home)
    assert container.id.startswith(server.instance)
    assert container.labels["bakeoff.owner"] == current_owner(lab_settings.home)
    assert (container.labels["bakeoff.run"], container.labels["bakeoff.role"]) == (
        "run-1",
        "entrant",
    )
    assert [port["HostIp"] for port in container.ports["11434/tcp"]] == ["127.0.0.1"]
    assert [mount["RW"] for mount in container.attrs["Mounts"]] == [False, False]


async def test_cudas_cache_outlives_a_container_and_a_load_that_adds_to_it_is_repeated(
    lab_settings, docker_engine, monkeypatch
):
    """The engine has no GPU to give, so the test writes the kernel in the driver's place."""
    monkeypatch.setattr(Engine, "_reaches_nvidia", True)
    host_config = docker.APIClient.create_host_config
    monkeypatch.setattr(
        docker.APIClient,
        "create_host_config",
        lambda api, device_requests, **rest: host_config(api, **rest),
    )
    card = {"gpus": (Gpu(vendor="nvidia", name="card"),)}
    machine = (await describe_machine()).model_copy(update=card)
    runtime = await choose_runtime(lab_settings, "docker", machine)
    with io.BytesIO() as packed:
        with tarfile.open(fileobj=packed, mode="w") as archive:
            archive.addfile(tarfile.TarInfo("0/a/kernel"))
        kernel = packed.getvalue()

    async def loads_in_a_new_container():
        async with runtime.serve(SPEC) as server:
            container = docker_engine.containers.get(server.instance)
            load, loads = server.client.load, []
            variables = dict(line.split("=", 1) for line in container.attrs["Config"]["Env"])

            async def compiling_load(request):
                container.put_archive(variables["CUDA_CACHE_PATH"], kernel)
                loads.append(await load(request))
                return loads[-1]

            monkeypatch.setattr(server.client, "load", compiling_load)
            assert await server.load(HELLO) == loads[-1] > 0
        return len(loads)

    try:
        assert [await loads_in_a_new_container() for _ in range(2)] == [2, 1]
    finally:
        docker_engine.volumes.get(f"bakeoff-cuda-{installation_id(lab_settings.home)}").remove()


@as_process
async def test_an_architecture_that_this_ollama_lacks_names_the_way_out(runtime, tmp_path):
    add_model(tmp_path, "library/novel/1b", {}, gguf_of({"general.architecture": "novel"}))
    async with runtime.serve(ServerSpec("run-1", "entrant", store=tmp_path)) as server:
        with pytest.raises(BakeoffError):
            await server.load(HELLO.model_copy(update={"model": "novel:1b"}))
        assert "architecture novel; install the newest Ollama" in await server.cause_of_death()


@both
async def test_cancelling_twice_in_the_middle_of_a_start_leaves_nothing(
    runtime, lab_settings, servers
):
    async def serve():
        async with runtime.serve(SPEC):
            await asyncio.Event().wait()

    serving = asyncio.create_task(serve())
    while not list(lab_settings.home.glob("servers/*")):
        await asyncio.sleep(0)
    while not serving.done():
        serving.cancel()
        await asyncio.sleep(0.005)
    assert serving.cancelled()
    assert not servers(lab_settings.home)
    assert not list(lab_settings.home.glob("servers/*"))


@both
async def test_a_killed_server_is_named_and_its_runner_goes_too(runtime, lab_settings, servers):
    async with runtime.serve(SPEC) as server:
        await server.client.load(HELLO)
        if runtime.kind == "docker":
            servers(lab_settings.home)[0].kill()
        else:
            psutil.Process(int(server.instance)).kill()
        assert (await server.client.chat(HELLO)).failure
        async with asyncio.timeout(10):
            while not (cause := await server.cause_of_death()):
                await asyncio.sleep(0.01)
        assert "killed" in cause or os.name == "nt"
        assert await server.memory() is None
    assert not servers(lab_settings.home)


@in_docker
async def test_running_out_of_memory_is_named(runtime, lab_settings, servers):
    async with runtime.serve(SPEC) as server:
        await server.client.load(HELLO)
        (container,) = servers(lab_settings.home)
        limit = (await server.memory()).anonymous_bytes + 30 * 2**20
        container.update(mem_limit=limit, memswap_limit=limit)
        larger = HELLO.model_copy(update={"options": Options(num_ctx=8192, num_thread=1)})
        assert (await server.client.chat(larger)).failure
        assert "out of memory" in await server.cause_of_death()


@both
async def test_a_server_that_cannot_start_says_why(runtime, lab_settings, servers, tmp_path):
    # Ollama insists on a folder for its blobs.
    (tmp_path / "blobs").touch()
    with pytest.raises(BakeoffError, match=r"could not start.*exited with status 1.*blobs"):
        async with runtime.serve(ServerSpec("run-1", "entrant", store=tmp_path)):
            pass
    assert not servers(lab_settings.home)


@both
async def test_a_sweep_removes_only_what_dead_owners_of_this_installation_left(
    runtime, lab_settings, servers, tmp_path
):
    other = lab_settings.model_copy(update={"home": tmp_path / "other"})
    with ExitStack() as stack:
        owners = [
            stack.enter_context(
                subprocess.Popen(
                    [sys.executable, "-c", OWNER, runtime.kind],
                    env=os.environ
                    | {"BAKEOFF_HOME": str(one.home), "OLLAMA_MODELS": str(one.ollama_models)},
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                )
            )
            for one in (lab_settings, other)
        ]
        assert [owner.stdout.readline().strip() for owner in owners] == [b"ready"] * 2
        assert await remove_leftovers(lab_settings) == 0
        for owner in owners:
            owner.kill()
    async with runtime.serve(SPEC) as alive:
        # A new server looks for GPUs in a child process, which may outlast its start.
        until(lambda: len(servers(lab_settings.home)) == 2)
        assert await remove_leftovers(lab_settings) == 1
        assert await alive.client.version()
    assert not servers(lab_settings.home)
    assert not list(lab_settings.home.glob("servers/*"))
    assert servers(other.home)
    assert await remove_leftovers(other) == 1


@in_docker
async def test_an_engine_that_stops_is_named_and_serves_again_once_it_is_back(
    runtime, lab_settings, servers, private_engine
):
    async with runtime.serve(SPEC) as server:
        private_engine.stop()
        assert "engine stopped answering" in await server.cause_of_death()
        assert await server.memory() is None
    with pytest.raises(BakeoffError, match="engine does not answer"):
        async with runtime.serve(SPEC):
            pass
    private_engine.start()
    async with runtime.serve(SPEC) as server:
        assert await server.client.version()
    assert not servers(lab_settings.home)


@in_docker
async def test_a_missing_image_is_announced_and_a_failed_pull_is_named(runtime, lab_settings):
    with open_shelf() as registry:
        image = f"{registry.host}/ollama:none"
        settings = lab_settings.model_copy(update={"ollama_image": image})
        runtime = await choose_runtime(settings, "docker", await describe_machine())
        missing = await runtime.missing() + await runtime.using("0.20.7").missing()
        assert [download.name for download in missing] == [image, f"{registry.host}/ollama:0.20.7"]
        with pytest.raises(BakeoffError, match=f"could not pull {image}"):
            await runtime.prepare(lambda _: None)
