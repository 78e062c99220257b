"""Whole runs on real Ollama with real models."""

import json
import re
import subprocess
import time
from contextlib import suppress

import docker
import pytest

from bakeoff.work.answers import batching
from bakeoff.work.answers.slowdown import SlowdownWatch
from tests.support.cli import Cli, sums, write_suite
from tests.support.kills import kill_and_resume, processes_of
from tests.support.lab import MEDIUM, SMALL, containers_of, snapshot
from tests.support.server import until

pytestmark = pytest.mark.real

ESSAYS = [
    {
        "id": f"essay-{n}",
        "prompt": f"Write a long essay on town {n}.",
        "expected": 1,
        "max_tokens": 200,
    }
    for n in range(3)
]


@pytest.fixture
def real(tmp_path, model_store):
    return Cli(tmp_path / "home", OLLAMA_MODELS=model_store)


def test_each_model_has_its_own_container_and_the_judge_comes_last(
    real, docker_engine, model_store, tmp_path
):
    before = snapshot(model_store)
    arguments = ["--suite", write_suite(tmp_path, sums(3, 1)), "--judge", SMALL, "--no-cache"]
    for mode in ("sequential", "parallel"):
        since = time.time()
        report = real.json("run", SMALL, MEDIUM, "--runtime", "docker", "--mode", mode, *arguments)
        assert (report["status"], report["mode"], report["judge"]["judged"]) == ("done", mode, 2)
        for entrant in report["entrants"]:
            assert (entrant["serving"]["runtime"], entrant["counts"]["answered"]) == ("docker", 4)
            assert min(entrant["tps"], entrant["load_s"], entrant["memory_bytes"] / 1e8) > 0

        # By the engine's own account: which containers were alive as each one started.
        alive, company, roles = {}, {}, {}
        wanted = {"label": f"bakeoff.run={report['id']}", "event": ["start", "destroy"]}
        for event in docker_engine.events(int(since), time.time() + 1, wanted, decode=True):
            container, role = event["Actor"]["ID"], event["Actor"]["Attributes"]["bakeoff.role"]
            roles[container[:12]] = role
            if event["Action"] == "destroy":
                del alive[container]
            else:
                company.setdefault(role, set()).update(alive.values())
                alive[container] = role
        assert list(company) == [SMALL, MEDIUM, "judge"]
        assert company["judge"] == set()
        assert company[MEDIUM] == ({SMALL} if mode == "parallel" else set())
        assert all(roles[e["serving"]["instance"]] == e["name"] for e in report["entrants"])
        assert not alive
        assert not containers_of(docker_engine, real.home)
    assert snapshot(model_store) == before


def test_variants_run_as_processes_and_say_what_did_not_hold(real, tmp_path):
    variants = [f"{SMALL}@kv=q8_0,ctx=1024,name=held", f"{SMALL}@ctx=16384,name=capped"]
    suite = write_suite(tmp_path, sums(4))
    report = real.json("run", *variants, "--runtime", "process", "--suite", suite, "--slots", 4)
    servings = {entrant["name"]: entrant["serving"] for entrant in report["entrants"]}
    assert (servings["held"]["unapplied"], servings["held"]["residency"]["context"]) == ([], 1024)
    assert "context of 8192" in servings["capped"]["unapplied"][0]
    assert [event.serving.slots for event in real.events("served")] == [1, 1, 4, 4]
    assert not processes_of(real.home)


async def test_only_an_entrant_that_stays_loaded_answers_before_the_next_is_timed(
    run, lab_settings, monkeypatch
):
    monkeypatch.setattr(batching, "repays_batch", lambda _, state, *__: state.label != "alone")
    entrants = [f"{SMALL}@ctx=512,name={name}" for name in ("first", "alone", "last")]
    plan = {"endpoint": None, "runtime": "process", "mode": "sequential", "cache": False}
    outcome = await run(*entrants, cases=sums(8), settings=lab_settings, **plan)
    steps = [(e.type, e.entrant) for e in outcome.events if e.type in ("timed", "answered")]
    assert list(dict.fromkeys(steps)) == [
        *[("timed", "first"), ("timed", "alone"), ("answered", "alone"), ("timed", "last")],
        *[("answered", "first"), ("answered", "last")],
    ]
    assert [event.serving.slots for event in outcome.of("served")] == [1, 1, 1, 8, 8]


async def test_a_batch_that_has_slowed_goes_on_after_a_reload(run, lab_settings, monkeypatch):
    signs = iter([False, False, False, True])
    monkeypatch.setattr(SlowdownWatch, "calls_for_reload", lambda *_: next(signs, False))
    monkeypatch.setattr(batching, "repays_batch", lambda *_: True)
    cases = [*sums(7), {"id": "next", "prompt": "And why?", "follows": "sum-6", "max_tokens": 16}]
    plan = {"endpoint": None, "runtime": "process", "slots": 2}
    outcome = await run(SMALL, cases=cases, settings=lab_settings, **plan)
    steps = [event.type for event in outcome.events if event.type in ("served", "answered")]
    assert steps == ["served", "served", *["answered"] * 3, "served", *["answered"] * 5]
    answered = [event.case_id for event in outcome.of("answered") if not event.sample.failure]
    assert sorted(answered) == sorted(case["id"] for case in cases)
    assert (outcome.report.status, len(outcome.of("checked"))) == ("done", 7)


async def test_answers_that_prove_long_enough_move_to_a_batch(run, lab_settings, monkeypatch):
    monkeypatch.setattr(batching, "repays_batch", lambda _, state, *__: len(state.answers) >= 8)
    plan = {"endpoint": None, "runtime": "process"}
    outcome = await run(SMALL, cases=sums(16), settings=lab_settings, **plan)
    steps = [event.type for event in outcome.events if event.type in ("served", "answered")]
    assert steps == ["served", *["answered"] * 8, "served", *["answered"] * 8]
    assert [event.serving.slots for event in outcome.of("served")] == [1, 8]
    assert [event.alone for event in outcome.of("answered")] == [True] * 8 + [False] * 8


@pytest.mark.parametrize(
    ("fault", "message"),
    [("kill", "was killed"), ("memory", "out of memory"), ("engine", "Docker")],
)
def test_a_container_lost_mid_answer_is_named_and_the_run_is_resumed(
    real, docker_engine, private_engine, tmp_path, fault, message
):
    suite = write_suite(tmp_path, ESSAYS)
    arguments = ["run", SMALL, "--runtime", "docker", "--suite", suite, "--slots", 1, "--json"]
    with real.start(*arguments, stderr=subprocess.DEVNULL) as process:
        until(lambda: real.events("answered"), 120)
        (container,) = containers_of(docker_engine, real.home)
        if fault == "kill":
            container.kill()
        elif fault == "memory":
            squeeze(container)
        else:
            private_engine.restart()
        report = json.loads(process.communicate()[0])
    (entrant,) = report["entrants"]
    assert (process.returncode, report["status"], entrant["status"]) == (1, "incomplete", "failed")
    assert re.search(message, entrant["reason"]), entrant["reason"]
    assert entrant["score"] is None
    assert entrant["counts"]["graded"] == entrant["counts"]["answered"] < 3
    assert real.json("resume", "last")["entrants"][0]["counts"]["graded"] == 3
    assert not containers_of(docker_engine, real.home)


def squeeze(container):
    """A limit just above what the container holds, then idle servers that push it over."""
    counts = container.stats(stream=False, one_shot=True)["memory_stats"]["stats"]
    limit = counts.get("anon", counts.get("total_rss")) + 40 * 2**20
    container.update(mem_limit=limit, memswap_limit=limit)
    idle = {"OLLAMA_HOST": "127.0.0.1:0", "OLLAMA_MODELS": "/tmp/none"}
    for _ in range(10):
        with suppress(docker.errors.APIError):
            container.exec_run([container.attrs["Path"], "serve"], environment=idle, detach=True)


def test_a_killed_command_leaves_no_container_after_the_next_start(real, docker_engine):
    plan = {"entrants": [SMALL], "runtime": "docker", "suite": {"name": "sums", "cases": sums(3)}}
    kill_and_resume(real, plan, "cli", seed=0, events_in_a_run=10)
    assert not containers_of(docker_engine, real.home)
