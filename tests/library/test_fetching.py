import asyncio
import json
import os

import pytest

from bakeoff.library.installed import installed_models, needs_of_installed
from bakeoff.library.library import Library
from bakeoff.library.needs import JINJA
from bakeoff.records.errors import BakeoffError, InputError, NotFoundError
from bakeoff.runtimes.choice import choose_runtime
from bakeoff.runtimes.ollama.versions import CURRENT, EMBEDDED
from bakeoff.runtimes.protocol import ServerSpec
from bakeoff.telemetry.machine import describe_machine
from tests.support.lab import snapshot
from tests.support.ollamas import noting_starts
from tests.support.registry import CHATML, tiny_model
from tests.support.stores import WEIGHTLESS, add_model

pytestmark = pytest.mark.real


@pytest.fixture
async def library(settings, ollama):
    return await library_on("process", settings)


async def library_on(kind, settings):
    return Library(settings, await choose_runtime(settings, kind, await describe_machine()))


def ignore(_):
    pass


def strays(store):
    """Files in the store that no model needs."""
    manifests = set(store.glob("manifests/*/*/*/*"))
    needed = {
        store / "blobs" / layer["digest"].replace(":", "-")
        for manifest in (json.loads(path.read_bytes()) for path in manifests)
        for layer in (manifest["config"], *manifest["layers"])
    }
    return {path for path in store.rglob("*") if path.is_file()} - manifests - needed


async def cancel_at(library, name, byte_count):
    reached = asyncio.Event()

    def watch(download):
        if (download.completed_bytes or 0) >= byte_count:
            reached.set()

    fetching = asyncio.create_task(library.fetch(name, None, watch))
    await asyncio.wait_for(reached.wait(), 60)
    fetching.cancel()
    with pytest.raises(asyncio.CancelledError):
        await fetching


async def test_what_is_read_from_disk_is_what_ollama_lists(lab_settings):
    runtime = await choose_runtime(lab_settings, "process", await describe_machine())
    async with runtime.serve(ServerSpec("run", "lister")) as server:
        listed = await server.client.models()
    chat = {"capabilities": ("completion",)}
    assert len(listed) == 2
    assert set(installed_models(lab_settings)) == {info.model_copy(update=chat) for info in listed}


async def test_a_cancelled_pull_resumes_where_it_stopped(library, settings, shelf, model_store):
    name = shelf.publish("small:1b", model_store)
    shelf.hold_at = 40 * 2**20
    await cancel_at(library, name, shelf.hold_at)
    assert installed_models(settings) == []

    shelf.release.set()
    steps = []
    await library.fetch(name, None, steps.append)
    (model,) = installed_models(settings)
    assert model.name == name
    assert steps[-1].completed_bytes == steps[-1].total_bytes == model.size_bytes
    assert shelf.bytes_sent < model.size_bytes + 2**20
    assert not strays(settings.ollama_models)


async def test_an_import_stores_the_model_and_nothing_else(library, settings, shelf):
    name = shelf.upload("org/Tiny", tiny_model())
    await library.fetch(name, None, ignore)
    await library.fetch(name, "f16", ignore)
    assert {model.name: model.quantization for model in installed_models(settings)} == {
        "hf/org/Tiny:q8_0": "Q8_0",
        "hf/org/Tiny:f16": "F16",
    }
    assert not strays(settings.ollama_models)
    assert not list(settings.home.glob("imports/*"))

    await library.delete(name)
    assert [model.name for model in installed_models(settings)] == ["hf/org/Tiny:f16"]
    assert not strays(settings.ollama_models)
    with pytest.raises(NotFoundError, match="did you mean hf/org/Tiny:f16"):
        await library.delete(name)


async def test_a_cancelled_import_resumes_where_it_stopped(library, settings, shelf):
    files = tiny_model()
    name = shelf.upload("org/tiny", files)
    shelf.hold_at = 2 * 2**20
    await cancel_at(library, name, shelf.hold_at)
    shelf.release.set()
    await library.fetch(name, None, ignore)
    assert len(installed_models(settings)) == 1
    assert shelf.bytes_sent < sum(map(len, files.values())) + 2**16


async def test_two_fetches_of_one_model_download_it_once(library, settings, shelf):
    files = tiny_model()
    name, steps = shelf.upload("org/tiny", files), []
    other = await library_on("process", settings)
    await asyncio.gather(*(one.fetch(name, None, steps.append) for one in (library, other)))
    assert "waiting for another download or a speed probe" in {step.status for step in steps}
    assert shelf.bytes_sent < sum(map(len, files.values())) + 2**16


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (tiny_model(chat_template=None), "no chat template; name its instruct"),
        (
            tiny_model(chat_template=None) | {"chat_template.jinja": CHATML.encode()},
            r"does not read chat_template\.jinja.*hf\.co/ORG/odd-GGUF",
        ),
        (tiny_model("Qwen3ForCausalLM"), r"cannot convert.*Qwen3ForCausalLM.*hf\.co/ORG/odd-GGUF"),
        (tiny_model() | {"config.json": b"[cut"}, "no config.json with an architecture"),
        ({"model.gguf": b"GGUF"}, r"name it hf\.co/org/odd"),
    ],
    ids=["no template", "template apart", "architecture", "no config", "GGUF"],
)
async def test_a_model_that_ollama_cannot_use_is_refused_before_its_download(
    library, settings, shelf, files, message
):
    with pytest.raises(InputError, match=message):
        await library.fetch(shelf.upload("org/odd", files), None, ignore)
    assert not [path for path in shelf.asked if path.endswith(".safetensors")]
    assert not snapshot(settings.ollama_models)
    assert not list(settings.home.glob("imports/*"))


async def test_the_size_of_an_import_is_that_of_the_files_it_needs(library, shelf):
    files = tiny_model()
    shelf.upload("org/model", files | {"pytorch_model.bin": bytes(99)})
    offer = await library.offer("hf/org/model:q8_0", to_chat=True)
    assert offer.size == sum(map(len, files.values()))
    with pytest.raises(NotFoundError, match="no model"):
        await library.offer("hf/org/none:q8_0", to_chat=True)


async def test_a_template_that_only_a_newer_ollama_runs_gets_one_or_is_refused(
    settings, shelf, ollama, releases, tmp_path
):
    name = shelf.upload("org/novel", tiny_model(chat_template="{{ messages }} novel " * 120))
    runtime = await choose_runtime(settings, "process", await describe_machine())
    with pytest.raises(InputError, match=r"needs Ollama 0\.30\.0.*Or name a GGUF build"):
        await Library(settings, runtime.using(EMBEDDED)).fetch(name, None, ignore)
    assert not [path for path in shelf.asked if path.endswith(".safetensors")]

    releases.publish(CURRENT, noting_starts(ollama, tmp_path / "started"))
    await Library(settings, runtime).fetch(name, None, ignore)
    assert (tmp_path / "started").exists()
    assert needs_of_installed(settings, "hf/org/novel:q8_0") == [JINJA]


async def test_the_puller_is_the_version_that_the_model_needs(
    library, settings, shelf, ollama, releases, tmp_path
):
    add_model(tmp_path / "new", "library/a/b", {"requires": "0.31.0"}, WEIGHTLESS)
    releases.publish(CURRENT, noting_starts(ollama, tmp_path / "started"))
    await library.fetch(shelf.publish("new:1b", tmp_path / "new"), None, ignore)
    assert (tmp_path / "started").exists()
    assert [model.requires for model in installed_models(settings)] == ["0.31.0"]


async def test_a_pull_that_the_registry_refuses_as_too_old_names_the_way_out(
    library, shelf, tmp_path
):
    add_model(tmp_path / "new", "library/a/b", {}, WEIGHTLESS)
    offer = await library.offer(shelf.publish("new:1b", tmp_path / "new"), to_chat=True)
    shelf.least_ollama["/v2/library/new/manifests/1b"] = "0.30.0"
    with pytest.raises(InputError, match=r"too new for Ollama 0\.24\.0; install the newest"):
        await library.take(offer, ignore)


async def test_an_older_ollama_deletes_nothing_that_a_newer_ones_model_may_share(library, settings):
    store = settings.ollama_models
    old = add_model(store, "library/old/1b", {}, WEIGHTLESS)
    new = store / "manifests-v2" / "ollama.com" / "library" / "new" / "1b"
    new.parent.mkdir(parents=True)
    new.write_bytes(old.read_bytes())
    with pytest.raises(InputError, match="ollama rm old:1b"):
        await library.delete("old:1b")
    assert len(installed_models(settings)) == 2


async def test_damaged_weights_are_refused_and_fetched_anew(library, settings, shelf):
    name = shelf.upload("org/tiny", tiny_model())
    path = "/org/tiny/resolve/main/model.safetensors"
    whole = shelf.files[path]
    shelf.files[path] = whole[:-4] + b"oops"
    with pytest.raises(BakeoffError, match="arrived damaged"):
        await library.fetch(name, None, ignore)
    shelf.files[path] = whole
    await library.fetch(name, None, ignore)
    assert len(installed_models(settings)) == 1


async def test_a_model_that_the_registry_lacks_is_not_found(library, shelf):
    with pytest.raises(NotFoundError):
        await library.fetch(f"{shelf.host}/library/none:1b", None, ignore)


async def test_a_store_that_may_not_be_written_gets_a_remedy_before_any_download(
    library, shelf, monkeypatch
):
    # No mode bits stop root, as whom the tests may run.
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK and access(path, mode))
    with pytest.raises(BakeoffError, match="set OLLAMA_MODELS"):
        await library.fetch(shelf.upload("org/tiny", tiny_model()), None, ignore)
    assert shelf.bytes_sent == 0


@pytest.mark.skipif(os.name == "nt", reason="Windows has no user ids")
@pytest.mark.parametrize("kind", ["process", "docker"])
async def test_new_files_belong_to_the_owner_of_the_store(kind, settings, shelf, ollama, request):
    if kind == "docker":
        request.getfixturevalue("docker_engine")
    store = settings.ollama_models
    store.mkdir()
    owner = os.geteuid() or 4321
    os.chown(store, owner, -1)
    library = await library_on(kind, settings)
    await library.fetch(shelf.upload("org/tiny", tiny_model()), None, ignore)
    assert len(installed_models(settings)) == 1
    assert {path.stat().st_uid for path in store.rglob("*")} == {owner}
