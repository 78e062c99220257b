"""Judging a run again never costs it the result that it has."""

import pytest

from tests.support.cli import adder, fair_judge, is_planted, sums
from tests.support.scripted import Model
from tests.support.server import serving, until


def harsh(**settings):
    fair = fair_judge().mark
    return Model(
        mark=lambda said: 2 if "Describe thing" in said and not is_planted(said) else fair(said),
        **settings,
    )


def result(report):
    figures = [(e["name"], e["quality"], e["score"], e["verdict"]) for e in report["entrants"]]
    return report["status"], report["judge"], figures


@pytest.fixture
def judged(race):
    report = race({"a": adder(), "b": adder(lambda n: n), "judge": fair_judge()}, sums(2, 4))
    race.server.models["new"] = harsh()
    return report


@pytest.mark.parametrize("fault", ["down", "midway", "one answer", "audit", "fooled"])
def test_old_marks_stand_when_the_new_judge_fails(race, cli, judged, fault):
    server, options = race.server, ()
    if fault == "down":
        options = ("--judge-endpoint", "http://127.0.0.1:9")
    elif fault == "midway":
        server.fail("refuse", nth=20, times=None, model="new")
    elif fault == "one answer":
        server.fail("garbage", times=2, model="new", prompt="thing 1")
    elif fault == "audit":
        server.models["new"] = Model(mark=4)
    else:
        fair = fair_judge().mark
        server.models["new"] = Model(
            mark=lambda said: 5 if "Describe thing" in said else fair(said)
        )
    after = cli.json("judge", "last", "--judge", "new", *options, exit_code=1)
    assert result(after) == result(judged)
    assert after["not_judged_again"] in after["notes"]
    assert result(cli.json("resume", "last")) == result(judged)


def test_a_cancelled_judging_changes_nothing_and_a_resume_finishes_it(race, cli, judged):
    race.server.fail("stall", model="new")
    with cli.start("judge", "last", "--judge", "new") as process:
        until(lambda: race.server.chats[-1].model.startswith("new"))
        process.terminate()
        process.communicate()
    assert result(cli.json("show", "last")) == result(judged)
    after = cli.json("resume", "last")
    assert (after["judge"]["model"], after["not_judged_again"]) == ("new", None)
    assert after["entrants"][0]["judge"] == pytest.approx(25)


def test_judge_again_and_run_again_use_the_current_judge(race, cli, judged):
    run = f"/api/runs/{judged['id']}"
    cli("judge", "last", "--judge", "new")
    assert cli.json("judge", "last")["judge"]["model"] == "new"
    race.server.models["saved"] = fair_judge()
    with serving(cli.home) as server:
        again = server.http.post(f"{run}/again").json()["id"]
        assert server.finish(again)["judge"]["model"] == "new"
        assert server.http.put("/api/judge", json={"model": "not a name!"}).is_client_error
        server.http.put("/api/judge", json={"model": "saved"}).raise_for_status()
        assert server.get(f"{run}/judge")["model"] == "saved"
        assert server.get(f"{run}/plan")["judge"]["model"] == "saved"
    assert cli.json("judge", judged["id"])["judge"]["model"] == "saved"


def test_resuming_a_finished_run_through_the_api_does_nothing(cli, judged):
    with serving(cli.home) as server:
        assert server.http.post(f"/api/runs/{judged['id']}/resume").json()["status"] == "done"
        assert server.get(f"/api/runs/{judged['id']}")["hash"] == judged["hash"]
