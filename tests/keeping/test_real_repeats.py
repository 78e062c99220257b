"""Running and judging again, on real Ollama."""

import json

import pytest

from tests.support.cli import Cli, adder, fair_judge, sums, write_suite
from tests.support.lab import SMALL, STORED_SMALL, containers_of
from tests.support.scripted import ScriptedServer
from tests.support.server import serving, until

pytestmark = pytest.mark.real


@pytest.fixture
def real(tmp_path, model_store):
    return Cli(tmp_path / "home", OLLAMA_MODELS=model_store)


def test_a_sweep_is_run_again_and_compared(real):
    plan = {"entrants": [SMALL], "sweep": {"max_ctx": 1024}, "runtime": "process", "judge": None}
    with serving(real.home, env=real.env) as server:
        first = server.finish(server.start(plan))
        again = server.http.post(f"/api/runs/{first['id']}/again").raise_for_status().json()
        second = server.finish(again["id"])
        compared = server.get("/api/compare", before=first["id"], after=second["id"])
    for report in (first, second):
        steps = report["entrants"][0]["sweep"]["steps"]
        assert report["status"] == "done"
        assert [step["ctx"] for step in steps] == [512, 1024]
        assert all(step["ctx"] / 2 < step["prompt_tokens"] < step["ctx"] for step in steps)
    assert compared["same_fingerprint"] and not compared["not_compared"]
    assert "usable_ctx" in [shift["measure"] for shift in compared["entrants"][0]["shifts"]]
    assert real.json("compare", first["id"], second["id"]) == compared


def test_a_judge_in_docker_marks_runs_whose_endpoint_is_off(real, docker_engine, tmp_path):
    with ScriptedServer({"a": adder(), "judge": fair_judge()}) as endpoint:
        suite = write_suite(tmp_path, sums(1, 1))
        run = ["run", "a", "--endpoint", endpoint.url, "--suite", suite, "--runtime", "docker"]
        unjudged, judged = real.json(*run, "--no-judge"), real.json(*run, "--judge", "judge")

    with real.start("judge", judged["id"], "--judge", SMALL, "--json") as process:
        until(lambda: [c for c in containers_of(docker_engine, real.home) if c.status == "running"])
        containers_of(docker_engine, real.home)[0].kill()
        kept = json.loads(process.communicate()[0])
    assert process.returncode == 1 and "changed nothing" in kept["not_judged_again"]
    assert (kept["judge"], kept["entrants"]) == (judged["judge"], judged["entrants"])

    # Where no marks count yet, the new ones are stored however the judge does in its audit.
    marked = real.json("judge", unjudged["id"], "--judge", SMALL)
    assert (marked["status"], marked["not_judged_again"]) == ("done", None)
    assert (marked["judge"]["judged"], marked["judge"]["audit"]["ungraded"]) == (1, 0)
    served = real.events("judge_seated")[-1].serving
    assert (served.runtime, served.model.name) == ("docker", STORED_SMALL)
    assert not containers_of(docker_engine, real.home)
