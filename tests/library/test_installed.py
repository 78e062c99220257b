import hashlib
import json

import pytest

from bakeoff.library.installed import find_installed, installed_models, is_chat_model
from bakeoff.library.sizes import download_size
from bakeoff.records.errors import BakeoffError, InputError, NotFoundError
from bakeoff.records.settings import Settings, read_settings
from bakeoff.runtimes import model_store
from tests.support.registry import open_shelf, tiny_model


def add_model(store, place, config, weights=None):
    def layer(kind, content):
        digest = hashlib.sha256(content).hexdigest()
        (store / "blobs").mkdir(parents=True, exist_ok=True)
        (store / "blobs" / f"sha256-{digest}").write_bytes(content)
        media_type = f"application/vnd.ollama.image.{kind}"
        return {"mediaType": media_type, "digest": f"sha256:{digest}", "size": len(content)}

    manifest = store / "manifests" / "registry.ollama.ai" / place
    manifest.parent.mkdir(parents=True, exist_ok=True)
    layers = weights and [layer("model", weights)]
    content = {"config": layer("config", json.dumps(config).encode()), "layers": layers}
    manifest.write_text(json.dumps(content))
    return manifest


def test_chat_models_are_told_from_embedding_and_remote_ones(settings):
    store, family = settings.ollama_models, {"model_family": "qwen3"}
    add_model(store, "library/chat/1b", family, b"GGUF qwen3.block_count")
    add_model(store, "library/embed/latest", family, b"GGUF qwen3.pooling_type")
    add_model(store, "me/far/1b", {"remote_host": "https://x", "capabilities": ["completion"]})
    assert {model.name: is_chat_model(model) for model in installed_models(settings)} == {
        "chat:1b": True,
        "embed:latest": False,
        "me/far:1b": False,
    }


def test_a_damaged_model_counts_as_missing_and_hides_no_other(settings):
    store = settings.ollama_models
    add_model(store, "library/whole/1b", {}, b"kept")
    add_model(store, "library/cut/1b", {}, b"cut").write_text("{")
    add_model(store, "library/hollow/1b", {}, b"lost")
    (store / "blobs" / f"sha256-{hashlib.sha256(b'lost').hexdigest()}").unlink()
    assert [model.name for model in installed_models(settings)] == ["whole:1b"]


def test_a_name_matches_in_any_case_but_never_in_part(settings):
    add_model(settings.ollama_models, "library/llama3.2/3b", {}, b"weights")
    assert find_installed(settings, "LLaMA3.2:3B")
    assert not find_installed(settings, "llama3.2")
    assert not find_installed(settings, "llama3")


def test_the_store_is_the_named_one_then_the_users_then_the_services(tmp_path, monkeypatch):
    own, service = tmp_path / ".ollama" / "models", tmp_path / "service"
    monkeypatch.delenv("OLLAMA_MODELS", raising=False)
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    monkeypatch.setattr(model_store, "_SERVICE_STORE", service)
    assert model_store.find_store(read_settings()) == own
    add_model(service, "library/a/b", {})
    assert model_store.find_store(read_settings()) == service
    add_model(own, "library/a/b", {})
    assert model_store.find_store(read_settings()) == own
    assert model_store.find_store(Settings(ollama_models=tmp_path / "x")) == tmp_path / "x"


async def test_the_size_of_a_download_is_known_beforehand(shelf, tmp_path):
    add_model(tmp_path, "library/a/b", {}, bytes(1000))
    assert await download_size(shelf.publish("model:1b", tmp_path)) == 1002
    files = tiny_model()
    name = shelf.upload("org/model", files | {"pytorch_model.bin": bytes(99)})
    assert await download_size(name) == sum(map(len, files.values()))


async def test_an_unknown_model_is_told_from_a_registry_that_will_not_say(shelf):
    for name in (f"{shelf.host}/library/none", "hf:org/none"):
        with pytest.raises(NotFoundError, match="no model"):
            await download_size(name)
    shelf.statuses["/v2/library/private/manifests/latest"] = 401
    assert await download_size(f"{shelf.host}/library/private") is None


async def test_a_registry_that_is_down_is_not_an_unknown_model():
    with open_shelf() as gone:
        pass
    with pytest.raises(BakeoffError, match="cannot be reached"):
        await download_size(f"{gone.host}/library/model")


async def test_a_repository_of_gguf_files_is_given_its_right_name(shelf):
    with pytest.raises(InputError, match=r"name it hf\.co/org/model"):
        await download_size(shelf.upload("org/model", {"model.gguf": b"GGUF"}))
