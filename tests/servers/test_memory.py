"""Loading and unloading on a server that is not ours."""

import json

from tests.servers.reading import warnings
from tests.support.cli import adder, sums
from tests.support.scripted_gates import LlamaRouter, Reply, refusal


def test_a_model_that_someone_else_keeps_loaded_is_measured_with_no_load_time(race, cli):
    cli.env["BAKEOFF_STALL_SECONDS"] = "1"
    race.server.loaded["kept"] = 4096
    race.server.gate = lambda logged: (
        Reply(200, {}) if (logged.path, logged.model) == ("/api/generate", "kept:latest") else None
    )
    report = race({"kept": adder(), "free": adder()}, sums(2))

    kept, free = sorted(report["entrants"], key=lambda entrant: entrant["index"])
    assert (report["status"], kept["quality"], kept["load_s"]) == ("done", 100, None)
    assert kept["tps"] and free["load_s"]
    assert "server_in_use" in warnings(kept).keys() - warnings(free).keys()


def test_a_router_holds_each_entrant_alone_and_none_afterwards(race):
    race.server.gate = router = LlamaRouter(["a", "b"])
    report = race({"a": adder(), "b": adder()}, sums(2), v1=True)

    assert (router.company, router.in_memory) == ({"a": set(), "b": set()}, set())
    assert all(entrant["load_s"] >= router.DELAY_S for entrant in report["entrants"])


def test_a_model_that_the_router_cannot_load_fails_alone(race):
    race.server.gate = LlamaRouter(["a", "b"], broken=["a"])
    report = race({"a": adder(), "b": adder()}, sums(2), v1=True, exit_code=1)
    assert {e["name"]: e["quality"] for e in report["entrants"]} == {"a": None, "b": 100}
    assert "llama-server could not load a" in json.dumps(report)


def test_a_router_behind_a_proxy_for_v1_alone_is_still_measured(race):
    router = LlamaRouter(["a"])
    race.server.gate = lambda logged: (
        router(logged) if logged.path.startswith("/v1/") else refusal("Not found", 404)
    )
    (entrant,) = race({"a": adder()}, sums(2), v1=True)["entrants"]
    assert (entrant["quality"], entrant["load_s"]) == (100, None)
