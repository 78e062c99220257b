"""Ollama's release archives, from a stand-in for their site."""

import asyncio
import platform

import pytest

from bakeoff.records.errors import BakeoffError
from bakeoff.records.hardware import Gpu
from bakeoff.runtimes.ollama.in_process import ProcessRuntime
from bakeoff.runtimes.ollama.release_build import ReleaseOllama
from bakeoff.runtimes.ollama.versions import CURRENT, EMBEDDED
from bakeoff.runtimes.protocol import ServerSpec
from tests.support.ollamas import stand_in

ARCHIVE = f"/v{CURRENT}/ollama-linux-amd64.tar.zst"


@pytest.fixture(autouse=True)
def published(releases, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    monkeypatch.setattr(platform, "machine", lambda: "x86_64")
    releases.publish(CURRENT, stand_in(CURRENT))


def runtime_for(settings, *vendors):
    return ProcessRuntime(settings, [Gpu(vendor=vendor, name="card") for vendor in vendors], "")


@pytest.mark.parametrize("vendor", ["nvidia", "amd", "intel"])
async def test_a_gpu_gets_the_release_that_can_use_it(settings, releases, vendor):
    runtime, steps = runtime_for(settings, vendor), []
    (announced,) = await runtime.missing()
    assert announced.name == f"Ollama {CURRENT}"
    await runtime.prepare(steps.append)
    assert steps[-1].completed_bytes == announced.total_bytes > 3 * 2**20
    assert bool(list(settings.home.glob("ollama/*/lib/ollama/rocm"))) == (vendor == "amd")
    assert not list(settings.home.glob("ollama/*/*.zst"))

    releases.shelf.files.clear()
    async with runtime_for(settings, vendor).serve(ServerSpec("run-1", "entrant")) as server:
        assert await server.client.version() == CURRENT


def test_a_cpu_or_a_mac_gets_the_small_build_and_your_own_comes_first(settings, tmp_path):
    assert runtime_for(settings).version == runtime_for(settings, "apple").version == EMBEDDED
    for own, used in (("0.40.18", "0.40.18"), ("0.20.7", "0.20.7"), ("0.9.6", CURRENT)):
        stand_in(own).write(tmp_path)
        assert runtime_for(settings, "nvidia").version == used


@pytest.mark.parametrize(
    ("system", "processor", "files"),
    [
        ("Windows", "AMD64", ["ollama.exe", "lib/ollama/rocm/library"]),
        ("Darwin", "arm64", ["ollama"]),
        ("Linux", "aarch64", ["bin/ollama"]),
    ],
)
async def test_each_system_gets_its_own_archives(settings, monkeypatch, system, processor, files):
    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setattr(platform, "machine", lambda: processor)
    await ReleaseOllama(settings.home, CURRENT, rocm=True).install(lambda _: None)
    (folder,) = settings.home.glob(f"ollama/{CURRENT}-*")
    assert all((folder / name).is_file() for name in files)


async def test_an_archive_that_fails_its_checksum_is_never_unpacked(settings, releases):
    whole = releases.shelf.files[ARCHIVE]
    releases.shelf.files[ARCHIVE] = whole[:-4] + b"oops"
    runtime = runtime_for(settings, "nvidia")
    with pytest.raises(BakeoffError, match=r"does not match its checksum.*try again"):
        await runtime.prepare(lambda _: None)
    assert not list(settings.home.glob("ollama/*/*"))
    releases.shelf.files[ARCHIVE] = whole
    await runtime.prepare(lambda _: None)
    assert await runtime.is_ready()


async def test_a_cancelled_download_resumes(settings, releases):
    shelf, runtime, arrived = releases.shelf, runtime_for(settings, "nvidia"), asyncio.Event()
    shelf.hold_at = 2**20
    preparing = asyncio.create_task(runtime.prepare(lambda _: arrived.set()))
    await asyncio.wait_for(arrived.wait(), 30)
    preparing.cancel()
    await asyncio.gather(preparing, return_exceptions=True)
    assert not await runtime.is_ready()
    shelf.release.set()
    await runtime.prepare(lambda _: None)
    assert await runtime.is_ready()
    assert shelf.bytes_sent < len(shelf.files[ARCHIVE]) + 2**18


async def test_a_version_that_was_never_released_is_told_from_a_site_that_is_down(
    settings, releases
):
    with pytest.raises(BakeoffError, match=r"no release 0\.99\.0.*name another"):
        await runtime_for(settings).using("0.99.0").missing()
    releases.shelf.statuses[f"/v{CURRENT}/sha256sum.txt"] = 503
    with pytest.raises(BakeoffError, match=r"HTTP 503.*try again"):
        await runtime_for(settings).using(CURRENT).missing()
