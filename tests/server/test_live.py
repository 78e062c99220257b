"""What a run says of itself while it goes on."""

import re

from tests.support.cli import adder, sums, write_suite
from tests.support.scripted import Model


def first_progress(api, run_id, wanted):
    try:
        events = api.events(run_id, params={"types": "progress"})
        return next(progress for _, progress in events if wanted(progress))
    finally:
        api.http.post(f"/api/runs/{run_id}/cancel")
        api.finish(run_id)


def is_silent(progress):
    return any("no token" in (lane["detail"] or "") for lane in progress["lanes"])


def test_the_time_left_is_within_the_budget(api, scripted, plan):
    scripted.models["adder"] = adder(tps=20, tokens=4)
    suite = {"name": "many", "cases": sums(3000)}
    run_id = api.start(plan("adder", suite=suite, budget_s=30, judge=None))
    assert first_progress(api, run_id, lambda now: now["seconds_left"])["seconds_left"] <= 30


def test_a_hang_shows_as_silence_and_a_resumed_run_keeps_its_counts(api, scripted, plan):
    scripted.fail("stall", model="wrong", prompt="3+3", after=0, times=None)
    run_id = api.start(plan("right", "wrong", judge=None, cache=False))
    hung = first_progress(api, run_id, is_silent)
    assert re.fullmatch(r"no token for \d+ s", hung["lanes"][1]["detail"])
    assert (hung["lanes"][1]["tps"], hung["seconds_left"]) == (None, None)

    api.http.post(f"/api/runs/{run_id}/resume").raise_for_status()
    lanes = first_progress(api, run_id, bool)["lanes"]
    assert [(lane["done"], lane["total"]) for lane in lanes] == [(2, 2), (1, 2)]


def test_a_judge_that_hangs_says_so_and_is_resumed_with_its_count(api, scripted, plan):
    scripted.fail("stall", model="critic", prompt="thing 1", after=0, times=None)
    suite = {"name": "open", "cases": sums(0, open_cases=2)}
    run_id = api.start(plan("right", suite=suite, judge={"model": "critic"}, cache=False))
    first_progress(api, run_id, lambda now: "no answer for" in (now["lanes"][-1]["detail"] or ""))

    api.http.post(f"/api/runs/{run_id}/resume").raise_for_status()
    resumed = first_progress(api, run_id, lambda now: now["lanes"][-1]["stage"] == "judging")
    assert (resumed["lanes"][-1]["done"], resumed["lanes"][-1]["total"]) == (1, 2)


def test_the_terminal_tells_of_a_hang_in_place_of_a_speed(cli, scripted, tmp_path):
    scripted.models["hung"] = Model()
    scripted.fail("stall", prompt="+ 100")
    suite = write_suite(tmp_path, sums(1))
    with cli.start("run", "hung", "--endpoint", scripted.url, "--suite", suite) as process:
        line = next((line for line in process.stderr if "no token for" in line), "")
        process.terminate()
        process.communicate()
    assert "hung: answering" in line and "tok/s" not in line
