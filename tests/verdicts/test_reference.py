"""Whether a model is close enough to a reference, which may be a log's own replies."""

import csv
import io
import json
from pathlib import Path

import pytest

from bakeoff.archives.redaction import redact
from bakeoff.work.report import build_report
from benchmarks.closeness_simulation import JUST_BEYOND, SCENES, share_called_close
from tests.support.cli import adder, fair_judge, write_suite
from tests.support.runs import Model, make_run
from tests.support.scripted_gates import refusal

NO_TOOLS = refusal("m does not support tools")
EXAMPLE = Path(__file__).parents[2] / "examples" / "routing-log.jsonl"
STORED = ("planned", "started", "served", "probed", "timed", "answered", "checked", "ended")


def logged(prompt, reply, **more):
    request = {"model": "hosted", "messages": [{"role": "user", "content": prompt}]}
    return {"request": request, "response": {"choices": [{"message": {"content": reply}}]}, **more}


def log_of_sums(count):
    return [logged(f"What is {n} + 100?", str(n + 100)) for n in range(count)]


def by_name(report):
    return {each["name"]: each for each in report["entrants"]}


def against(*models, cases=200, **plan):
    hosted = Model("hosted", passes=lambda n: True, tps=200)
    plan = {"reference": "hosted", "within": 5} | plan
    return build_report(make_run([hosted, *models], cases, open_cases=0, judge=None, **plan))


def test_a_log_is_an_entrant_that_nobody_asks(race, cli):
    models = {"good": adder(), "poor": adder(lambda n: n % 3)}
    report = race(models, log_of_sums(48), "--reference", "hosted", "--within", 10)
    advice, entrants = report["recommendation"], by_name(report)
    assert advice["sentence"].startswith("good is close enough to hosted: it is level in Quality")
    assert (report["status"], advice["pick"], advice["incomplete"]) == ("done", "good", False)
    assert any("48 checked cases, the key is the logged reply" in s for s in advice["details"])
    assert entrants["poor"]["closeness"]["outcome"] == "not_close_enough"
    assert (entrants["poor"]["verdict"], entrants["poor"]["broken_limit"]) == (
        None,
        "Over 10 behind",
    )
    hosted = entrants["hosted"]
    assert (hosted["status"], hosted["quality"]) == ("done", 100)
    assert {hosted[name] for name in ("rank", "tps", "wait_s", "score", "verdict")} == {None}
    assert not any("hosted" in json.dumps(each.body) for each in race.server.requests)
    assert "hosted" not in cli("leaderboard", "--json").stdout

    table = cli("export", "last", "--format", "csv", "--output", "-").stdout
    rows = {row["name"]: row for row in csv.DictReader(io.StringIO(table))}
    assert (rows["good"]["closeness"], rows["good"]["reference"]) == ("close_enough", "hosted")
    assert "Against hosted" in cli("show", "last").stdout
    assert "hosted" not in cli.json("compare", "last", "last")["sentence"]

    events = cli.events(*STORED)
    shared = redact(events)
    assert build_report(shared).recommendation == build_report(events).recommendation
    assert "147" not in "".join(e.sample.text for e in shared if e.type == "answered")


def test_a_log_is_marked_like_its_rivals_and_can_be_wrong(race, cli):
    rows = [
        logged("What is 1 + 100?", "7", expected=101),
        {"prompt": "What is 2 + 100?", "expected": 102},
    ]
    rows += [
        logged(f"Describe thing {n}.", f"Item {n} is round, heavy and of an odd colour.")
        for n in (1, 2)
    ]
    models = {"good": adder(), "judge": fair_judge()}
    report = race(models, rows, entrants=["good", "logged"])
    log = by_name(report)["logged"]
    assert (report["status"], log["checks"], log["counts"]["cases"]) == ("done", 0, 3)
    assert log["judge"] == by_name(report)["good"]["judge"]
    assert not any("Reference: Item" in json.dumps(each.body) for each in race.server.requests)
    advice = report["recommendation"]
    assert "over the 3 cases of 4 graded for both" in advice["sentence"]
    assert any("2 open cases, the judge marked the logged reply" in s for s in advice["details"])

    race(models, rows)
    assert any("Reference: Item" in json.dumps(each.body) for each in race.server.requests)
    assert len(cli.sql("SELECT DISTINCT board FROM results")) == 2


def test_close_enough_says_so_where_requests_could_not_be_answered(race):
    rows = log_of_sums(24)
    rows[0]["request"]["tools"] = [{"type": "function", "function": {"name": "add"}}]
    race.server.gate = lambda asked: NO_TOOLS if asked.body and asked.body.get("tools") else None
    report = race({"m": adder()}, rows, "--reference", "hosted", "--within", 20, exit_code=1)
    assert (
        "close enough to hosted, but it could not answer 1" in report["recommendation"]["sentence"]
    )


def test_the_example_keeps_to_a_budget_and_shows_the_logs_own_mistakes(race):
    models = {"m": adder(answer="orders")}
    report = race(models, str(EXAMPLE), "--no-judge", "--reference", "hosted", "--budget", "5m")
    assert by_name(report)["hosted"]["counts"]["passed"] == 58
    assert report["recommendation"]["sentence"].startswith("m is not close enough to hosted")


def test_a_reference_that_beats_all_is_never_the_pick():
    report = against(Model("local", passes=lambda n: n > 0))
    assert (report.entrants[0].name, report.recommendation.pick) == ("hosted", "local")
    assert report.recommendation.closeness == "close_enough"


def test_no_model_is_picked_when_none_is_close_enough():
    advice = against(
        *(Model(f"m{k}", passes=lambda n, k=k: n % k > 0) for k in (5, 7))
    ).recommendation
    assert advice.sentence.startswith("No model is close enough to hosted: the nearest, m7, is 1")
    assert (advice.pick, advice.closest, advice.outcome) == (None, "m7", "none_good_enough")


def test_a_few_cases_without_a_difference_prove_nothing():
    advice = against(Model("local", passes=lambda n: True), cases=20).recommendation
    assert advice.sentence.startswith("There are too few cases to say whether local is within 5")
    assert advice.sentence.endswith("more would settle it.")
    assert advice.details[0].startswith("If you must choose now, run local: it got 20 of 20")


def test_one_that_is_shown_to_be_close_goes_before_a_quicker_one_that_may_be():
    sure = Model("sure", passes=lambda n: True, tps=8, tokens=180)
    quick = Model("quick", passes=lambda n: n > 7, tps=150, tokens=80)
    advice = against(sure, quick).recommendation
    assert advice.pick == "sure"
    assert any(line.startswith("quick") and "too few cases" in line for line in advice.details)


def test_close_enough_but_too_slow_says_both():
    slow = Model("slow", passes=lambda n: True, tps=10, tokens=80)
    advice = against(slow, needs={"max_wait_s": 2}).recommendation
    assert advice.sentence.startswith("slow is close enough to hosted, but a reply takes")
    assert advice.pick is None


def test_a_reference_that_failed_lets_nobody_be_close():
    models = [Model("hosted", fails_at=0), Model("local", passes=lambda n: True)]
    advice = build_report(make_run(models, 200, reference="hosted")).recommendation
    assert advice.sentence.startswith("There are too few graded cases to hold any model against")
    assert advice.incomplete


@pytest.mark.parametrize("scene", SCENES)
def test_a_model_that_is_further_off_is_seldom_called_close(scene):
    assert share_called_close(scene, 150, 10 * JUST_BEYOND, 10, trials=150, seed=1) <= 0.05


def test_a_reference_that_cannot_be_meant_is_refused_before_anything_runs(cli, scripted, tmp_path):
    run = [
        "run",
        "good",
        "--endpoint",
        scripted.url,
        "--suite",
        write_suite(tmp_path, log_of_sums(3)),
    ]
    for options, remedy in (
        (["--reference", "hsoted"], "choose good, or the log's own replies: logged, hosted"),
        (["--reference", "good"], "name a model to hold against it"),
        (["--within", 3], "name one with --reference"),
        (["--reference", "logged", "--until-sure"], "use --budget"),
        (["logged@ctx=4096"], "takes no setting but a name"),
    ):
        assert remedy in " ".join(cli(*run, *options, exit_code=2).stderr.split())
    assert not scripted.requests
