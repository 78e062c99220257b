import json
import sqlite3
from contextlib import closing

import pytest

from bakeoff.library.installed import find_installed, installed_models, is_chat_model
from bakeoff.library.registry import look_up
from bakeoff.records.errors import BakeoffError, NotFoundError
from bakeoff.records.settings import Settings, read_settings
from bakeoff.runtimes.ollama import model_store
from tests.support.registry import open_shelf
from tests.support.stores import add_blob, add_model


@pytest.fixture
def usual_store(tmp_path, monkeypatch):
    for name in ("OLLAMA_MODELS", "LOCALAPPDATA"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    monkeypatch.setattr(model_store, "_SERVICE_STORE", tmp_path / "service")
    return tmp_path / ".ollama" / "models"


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
    add_blob(store, b"lost").unlink()
    assert [model.name for model in installed_models(settings)] == ["whole:1b"]


def test_a_name_matches_in_any_case_but_never_in_part(settings):
    add_model(settings.ollama_models, "library/llama3.2/3b", {}, b"weights")
    assert find_installed(settings, "LLaMA3.2:3B")
    assert not find_installed(settings, "llama3.2")
    assert not find_installed(settings, "llama3")


def test_the_store_is_the_named_one_then_the_users_then_the_services(tmp_path, usual_store):
    own, service = usual_store, tmp_path / "service"
    assert model_store.find_store(read_settings()) == own
    add_model(service, "library/a/b", {})
    assert model_store.find_store(read_settings()) == service
    add_model(own, "library/a/b", {})
    assert model_store.find_store(read_settings()) == own
    assert model_store.find_store(Settings(ollama_models=tmp_path / "x")) == tmp_path / "x"


@pytest.mark.parametrize("system", ["macOS", "Windows"])
def test_the_store_is_found_where_the_desktop_app_moved_it(
    system, tmp_path, usual_store, monkeypatch
):
    data, moved = tmp_path / "Library" / "Application Support", tmp_path / "disk #2" / "models"
    if system == "Windows":
        data = tmp_path / "100% Local"
        monkeypatch.setenv("LOCALAPPDATA", str(data))
    (data / "Ollama").mkdir(parents=True)
    add_model(usual_store, "library/left-behind/1b", {})
    with closing(sqlite3.connect(data / "Ollama" / "db.sqlite", isolation_level=None)) as app:
        app.execute("PRAGMA journal_mode = WAL")
        app.execute("CREATE TABLE settings (id INTEGER PRIMARY KEY, models TEXT DEFAULT '')")
        app.execute("INSERT INTO settings (id) VALUES (1)")
        assert model_store.find_store(read_settings()) == usual_store
        app.execute("UPDATE settings SET models = ?", [str(moved)])
        assert model_store.find_store(read_settings()) == usual_store  # The disk is unplugged.
        add_model(moved, "library/moved/1b", {})
        assert [model.name for model in installed_models(read_settings())] == ["moved:1b"]
    before = (data / "Ollama" / "db.sqlite").read_bytes()
    assert model_store.find_store(read_settings()) == moved
    assert (data / "Ollama" / "db.sqlite").read_bytes() == before
    assert model_store.find_store(Settings(ollama_models=tmp_path / "x")) == tmp_path / "x"
    (data / "Ollama" / "db.sqlite").write_text("not a database")
    assert model_store.find_store(read_settings()) == usual_store


def test_the_layout_of_ollama_0_40_is_read_and_lists_each_model_once(settings):
    store = settings.ollama_models
    child = add_model(store, f"library/llamacpp/{'a' * 64}", {"file_type": "Q8_0"}, b"weights")
    builds = [add_blob(store, child.read_bytes()).name.replace("-", ":"), f"sha256:{'0' * 64}"]
    listed = json.dumps({"manifests": [{"digest": digest} for digest in reversed(builds)]})
    twin = add_model(store, "library/both/1b", {"file_type": "F16"}, b"other").read_bytes()
    for model, content in (("new", listed.encode()), ("both", twin)):
        entry = store / "manifests-v2" / "ollama.com" / "library" / model / "1b"
        entry.parent.mkdir(parents=True)
        entry.symlink_to(f"../../../../blobs/{add_blob(store, content).name}")
    found = [(model.name, model.quantization) for model in installed_models(settings)]
    assert found == [("both:1b", "F16"), ("new:1b", "Q8_0")]


async def test_the_size_of_a_download_is_known_beforehand(shelf, tmp_path):
    add_model(tmp_path, "library/a/b", {}, bytes(1000), template=None)
    assert (await look_up(shelf.publish("model:1b", tmp_path), None)).size == 1002


async def test_an_unknown_model_is_told_from_a_registry_that_will_not_say(shelf):
    with pytest.raises(NotFoundError, match="no model"):
        await look_up(f"{shelf.host}/library/none", None)
    shelf.statuses["/v2/library/private/manifests/latest"] = 401
    assert (await look_up(f"{shelf.host}/library/private", None)).size is None


async def test_a_registry_that_is_down_is_not_an_unknown_model():
    with open_shelf() as gone:
        pass
    with pytest.raises(BakeoffError, match="cannot be reached"):
        await look_up(f"{gone.host}/library/model", None)
