import os
import time

import pytest
from filelock import FileLock

from tests.support.registry import open_shelf
from tests.support.server import until


def leave_partial(server, letter, age_s=3600):
    """As Ollama leaves one: the data, and a note of how far its one part got."""
    data = server.home / "models" / "blobs" / f"sha256-{letter * 64}-partial"
    data.parent.mkdir(parents=True, exist_ok=True)
    for path, content in ((data, b"x" * 8192), (data.with_name(f"{data.name}-0"), b"{}")):
        path.write_bytes(content)
        os.utime(path, (time.time() - age_s,) * 2)
    return data


def remove(server, name):
    return server.http.delete("/api/partials", params={"name": name}).status_code


def test_only_the_partial_files_that_are_named_are_removed(server, install):
    store = server.home / "models"
    install(store, "kept:1b")
    leave_partial(server, "a")
    kept = set(store.rglob("*"))
    leave_partial(server, "0")
    source = server.home / "imports" / ("c" * 16) / "sources" / "weights"
    source.parent.mkdir(parents=True)
    source.write_bytes(b"x" * 4096)

    listed = {each["name"]: each for each in server.get("/api/partials")}
    assert [each["kind"] for each in listed.values()] == ["import", "pull", "pull"]
    assert listed[f"sha256-{'0' * 64}"]["size_bytes"] == 8194
    assert [remove(server, name) for name in (f"sha256-{'0' * 64}", "c" * 16)] == [204, 204]
    assert {remove(server, name) for name in (f"sha256-{'0' * 64}", "..", "*")} == {404}
    assert set(store.rglob("*")) == kept
    assert not list((server.home / "imports").iterdir())


def test_the_files_of_a_download_under_way_are_never_removed(server):
    quiet, written = leave_partial(server, "a"), leave_partial(server, "b", age_s=0)
    assert remove(server, f"sha256-{'b' * 64}") == 409
    with quiet.open("ab"):
        assert remove(server, f"sha256-{'a' * 64}") == 409
    with FileLock(server.home / "library.lock"):
        assert remove(server, f"sha256-{'a' * 64}") == 409
    assert quiet.exists() and written.exists()


@pytest.mark.real
def test_what_a_cancelled_pull_left_can_be_removed_at_once(ollama, model_store, server):
    with open_shelf() as shelf:
        name = shelf.publish("small:1b", model_store)
        shelf.hold_at = 20 * 2**20
        server.http.post("/api/pulls", json={"name": name}).raise_for_status()
        until(lambda: (server.get("/api/pulls")[0]["completed_bytes"] or 0) >= shelf.hold_at)
        (partial,) = server.get("/api/partials")
        assert remove(server, partial["name"]) == 409
        server.http.delete("/api/pulls", params={"name": name})

    assert server.get("/api/partials")[0]["size_bytes"] >= shelf.hold_at
    assert remove(server, partial["name"]) == 204
    assert not list((server.home / "models" / "blobs").iterdir())
