import pytest

from bakeoff.app import pulls
from bakeoff.app.models import fit_of
from bakeoff.records.events import Ended
from bakeoff.records.hardware import Gpu
from bakeoff.records.models import Download
from tests.support.registry import open_shelf
from tests.support.runs import GIB, LAPTOP, WORKSTATION, make_run
from tests.support.server import messages, seed, until, with_store

MAC = LAPTOP.model_copy(update={"gpus": (Gpu(vendor="apple", name="M3", unified=True),)})


def installed(server):
    return {each["model"]["name"]: each for each in server.get("/api/models")["models"]}


@pytest.mark.parametrize(
    ("gigabytes", "machine", "fit"),
    [
        (5, WORKSTATION, "gpu"),
        (23, WORKSTATION, "partly"),
        (80, WORKSTATION, "too_large"),
        (5, LAPTOP, "cpu"),
        (14, LAPTOP, "too_large"),
        (5, MAC, "gpu"),
        (14, MAC, "too_large"),
    ],
)
def test_a_models_fit_leaves_room_for_its_context(gigabytes, machine, fit):
    assert fit_of(gigabytes * GIB, machine) == fit


def test_a_model_that_a_run_needs_cannot_be_deleted(api, install):
    for name in ("gemma3:1b", "entrant:latest", "critic:2b"):
        install(api.home / "models", name)
    suggested = {each["name"]: each["installed"] for each in api.get("/api/models")["suggestions"]}
    assert suggested["gemma3:1b"] and not suggested["gemma3:4b"]

    seed(api.home, make_run(["Entrant"], judge="critic:2b", run_id="needs-models")[:3])
    in_use = {name for name, each in installed(api).items() if each["in_use"]}
    refused = api.http.delete("/api/models", params={"name": "entrant"})
    with_store(api.home, lambda store: store.append("needs-models", [Ended(status="cancelled")]))
    assert in_use == {"entrant:latest", "critic:2b"}
    assert refused.status_code == 409
    assert not installed(api)["entrant:latest"]["in_use"]
    assert api.http.delete("/api/models", params={"name": "absent"}).status_code == 404


def test_a_name_that_is_no_models_is_refused_at_once(api):
    assert api.http.post("/api/pulls", json={"name": "no such name"}).status_code == 400
    assert api.get("/api/pulls") == []


def test_the_speed_of_a_resumed_download_leaves_out_what_it_had(monkeypatch):
    speedometer = pulls._Speedometer()

    def read(seconds, completed):
        monkeypatch.setattr(pulls, "monotonic", lambda: seconds)
        return speedometer.read(
            Download(name="m", status="", completed_bytes=completed, total_bytes=1000)
        )

    assert [read(0, 0), read(1, 800), read(2, 810), read(3, 820)] == [None, None, 10, 10]


@pytest.mark.real
def test_a_model_is_pulled_cancelled_resumed_and_deleted(ollama, model_store, server):
    def watch(wanted):
        with server.http.stream("GET", "/api/pulls/events") as response:
            return next(now[-1] for _, now in messages(response) if wanted(now[-1]))

    with open_shelf() as shelf:
        name = shelf.publish("small:1b", model_store)
        shelf.hold_at = 40 * 2**20
        server.http.post("/api/pulls", json={"name": name}).raise_for_status()
        held = watch(lambda pull: pull["error"] or (pull["completed_bytes"] or 0) >= shelf.hold_at)
        assert held["state"] == "running" and held["total_bytes"] > shelf.hold_at
        server.http.delete("/api/pulls", params={"name": name})
        assert server.get("/api/pulls")[0]["state"] == "cancelled" and not installed(server)

        shelf.release.set()
        server.http.post("/api/pulls", json={"name": name})
        assert watch(lambda pull: pull["state"] in ("done", "failed"))["error"] is None
        assert shelf.bytes_sent < installed(server)[name]["model"]["size_bytes"] + 2**20

        server.http.post("/api/pulls", json={"name": name.replace("small", "absent")})
        assert "absent" in until(lambda: server.get("/api/pulls")[-1]["error"])
    assert server.http.delete("/api/models", params={"name": name}).status_code == 204
    assert not installed(server)
