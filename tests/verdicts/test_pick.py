"""Which entrant is named, and in what words."""

import csv
import io
import json
import os
import pty
import re
import termios
import threading

import pytest

from tests.support.cli import adder, sums
from tests.support.runs import Model, make_run, make_suite
from tests.support.server import serving

THINKS = {"capabilities": ("completion", "thinking"), "thinking_tokens": 1500}


def waiting(name, right, wait_s):
    """It passes the first `right` cases, in exactly that time a reply."""
    tps = 100 if wait_s < 5 else 40
    tokens = round((wait_s - 0.05) * tps) + 1
    return Model(name, passes=lambda n: n < right, tps=tps, ttft_ms=50, jitter=0, tokens=tokens)


def made_up(*models, cases=100, **plan):
    return make_run(models, make_suite(cases, 0, categories=("general",)), **plan)


@pytest.mark.parametrize(
    ("figures", "needs", "pick"),
    [
        ([(69, 0.8), (99.7, 4)], {}, 1),
        ([(100, 0.8), (100, 17)], {}, 0),
        ([(78, 3), (84, 28)], {}, 0),
        ([(78, 3), (84, 28)], {"patience_s": 60}, 1),
        ([(78, 3), (90, 45)], {"patience_s": 60}, 1),
        ([(73, 0.1), (82, 0.3), (94, 0.9)], {}, 2),
        ([(90, 0.2), (90, 0.1)], {}, 1),
        ([(69, 0.8), (99.7, 4)], {"max_wait_s": 2}, 0),
    ],
)
def test_the_pick_is_the_best_quality_less_the_price_of_waiting(shown, figures, needs, pick):
    models = [waiting(f"m{n}", round(3 * q), wait_s) for n, (q, wait_s) in enumerate(figures)]
    assert shown(made_up(*models, cases=300, needs=needs))["recommendation"]["pick"] == f"m{pick}"


def test_the_trade_is_said_in_words_and_the_best_score_is_explained(shown, cli):
    small = Model("small", passes=lambda n: n < 7, tps=100, ttft_ms=100, jitter=0, tokens=71)
    large = Model("large", passes=lambda n: True, tps=12, ttft_ms=1000, jitter=0, tokens=37)
    report = shown(made_up(small, large, cases=11))
    advice = report["recommendation"]
    assert advice["sentence"].startswith(
        "Run large: it got 11 of 11, in 4.00 s a reply. small is 5 times quicker and got 7."
    )
    assert [entrant["name"] for entrant in report["entrants"]] == ["small", "large"]
    assert sum(line.startswith("small has the best Score") for line in advice["details"]) == 1
    by_score = cli.json("show", "last", "--weights", "35,15,50")["recommendation"]
    assert (by_score["pick"], by_score["basis"]) == ("small", "score")


def test_every_sentence_about_a_rival_names_the_same_one(shown):
    models = waiting("pick", 90, 1), waiting("near", 88, 1), waiting("far", 60, 1)
    advice = shown(made_up(*models))["recommendation"]
    assert (advice["rival"], advice["certainty"]) == ("near", "too_close")
    assert "far" not in " ".join([advice["sentence"], *advice["details"][:-1]])


def test_thinking_that_adds_nothing_is_not_worth_its_wait(race):
    models = {"m": adder(**THINKS | {"thinking_tokens": 900})}
    advice = race(models, sums(4), "--vary", "think=on,off")["recommendation"]
    assert (advice["pick"], advice["certainty"]) == ("m@think=off", "quicker")
    assert "too close" not in advice["sentence"]


@pytest.mark.parametrize(
    ("options", "pick"),
    [
        ((), "right"),
        (("--pick", "score"), "fast"),
        (("--weights", "35,15,50"), "fast"),
        (("--weights", "35,15,50", "--pick", "answers"), "right"),
        (("--max-wait", "200ms"), "fast"),
    ],
)
def test_the_options_choose_what_the_pick_goes_by(race, options, pick):
    models = {"fast": adder(lambda n: n > 0), "right": adder(ttft_ms=400, tokens=4)}
    assert race(models, sums(12), "--patience", "1m", *options)["recommendation"]["pick"] == pick


def test_the_api_picks_by_score_only_where_weights_are_given_and_repeats_that(tmp_path, scripted):
    plan = {"entrants": ["good"], "endpoint": scripted.url, "judge": None}
    plan["suite"] = {"name": "sums", "cases": sums(2)}
    with serving(tmp_path) as server:
        for given, basis in (({}, "pick"), ({"weights": {}}, "score")):
            first = server.finish(server.start(plan | given))
            again = server.finish(server.start(server.get(f"/api/runs/{first['id']}/plan")))
            assert [each["recommendation"]["basis"] for each in (first, again)] == [basis] * 2
            assert again["plan"]["growing_caps"] == ["max_tokens", "thinking_tokens"]


def test_repeats_have_their_own_seeds_and_count_as_one_case(race, cli, tmp_path):
    models = {"a": adder(), "b": adder(lambda n: n > 1)}
    entrants = ["a@temp=0.7", "b"]
    once = race(models, sums(6), "--no-cache", entrants=entrants)
    race.server.chats.clear()
    often = race(models, sums(6), "--repeat", 4, entrants=entrants)
    asked = [chat.body["options"] for chat in race.server.chats if "is 3 +" in chat.prompt]
    assert sorted((o["temperature"], o["seed"]) for o in asked) == [
        (temperature, seed) for temperature in (0, 0.7) for seed in (1, 2, 3, 4)
    ]
    for one, many in zip(once["entrants"], often["entrants"], strict=True):
        assert many["counts"]["answered"] == 24
        assert many["quality_interval"] == pytest.approx(one["quality_interval"])
    assert often["recommendation"]["certainty"] == "too_close"
    assert {lead["cases"] for lead in often["recommendation"]["leads"]} == {6}
    shared = json.loads(cli("share", "last", "--dry-run").stdout)["report"]
    assert [e["counts"] for e in shared["entrants"]] == [e["counts"] for e in often["entrants"]]


def test_until_sure_draws_a_case_with_all_its_repeats(race, cli):
    models = {"a": adder(), "b": adder(lambda n: n % 5 == 0)}
    report = race(models, sums(80), "--repeat", 2, "--until-sure", exit_code=0)
    assert report["recommendation"]["pick"] == "a"
    first = cli.events("round")[0].case_ids
    assert sorted(first) == sorted(f"{c}{n}" for c in first if "#" not in c for n in ("", "#2"))


def test_a_broken_limit_stands_where_the_verdict_would(race, cli):
    (entrant,) = race({"m": adder(lambda n: n > 0)}, sums(10), "--min-quality", 95)["entrants"]
    assert (entrant["verdict"], entrant["broken_limit"]) == (None, "Quality under 95")
    for text in (
        cli("show", "last").stdout,
        cli("export", "last", "--format", "md", "-o", "-").stdout,
    ):
        assert re.search(r"\bm\b.*Quality under 95", text)
        assert not re.search(r"\bm\b.*EXCELLENT", text)


def test_a_run_whose_judge_failed_has_no_verdict_and_names_no_model(race):
    models = {"m": adder(), "judge": adder(load_error="out of memory")}
    report = race(models, sums(0, 3), exit_code=1)
    assert (report["entrants"][0]["verdict"], report["recommendation"]["pick"]) == (None, None)


def test_a_speed_only_run_calls_its_verdict_hardware_fit(race, cli):
    race({"m": adder()}, None, "--speed-only")
    printed = cli("show", "last").stdout
    assert "Hardware fit" in printed and "Verdict" not in printed


def test_stars_on_one_case_of_eight_give_no_verdict(race, cli):
    race({"a": adder(), "b": adder()}, sums(0, 8))
    for name in "ab":
        cli("star", "last", name, "open-0", 5)
    entrants = cli.json("show", "last")["entrants"]
    assert {(each["quality"], each["verdict"]) for each in entrants} == {(None, None)}


def test_stars_move_quality_and_leave_the_pass_rate(race, cli):
    (before,) = race({"m": adder()}, sums(4))["entrants"]
    cli("star", "last", "m", "sum-0", 1)
    (after,) = cli.json("show", "last")["entrants"]
    assert (after["checks"], after["categories"]) == (before["checks"], before["categories"])
    assert after["quality"] == 87.5


def test_a_wait_is_labelled_as_for_one_user_beside_what_a_crowd_got(race, cli):
    race.server.slots = threading.Semaphore(1)
    report = race({"m": adder(ttft_ms=60)}, sums(20), "--slots", 20)
    (note,) = [note for note in report["notes"] if "for one user" in note]
    assert int(re.search(r"20 requests at once, a reply took (\d+) ms", note)[1]) > 400
    assert "for one user" in cli("export", "last", "--format", "md", "-o", "-").stdout


def test_readings_of_entrants_loaded_side_by_side_are_labelled_as_everyones(shown, cli):
    planned, started, *rest = make_run()
    report = shown([planned, started.model_copy(update={"mode": "parallel"}), *rest])
    assert all(entrant["telemetry"]["shared"] for entrant in report["entrants"])
    for command in (("show", "last"), ("export", "last", "--format", "md", "-o", "-")):
        assert "everyone's together" in cli(*command).stdout.replace("\\", "")


def test_the_entrant_csv_holds_the_weights_behind_its_scores(shown, cli):
    shown(make_run())
    text = cli("export", "last", "--format", "csv", "--weights", "1,2,3", "-o", "-").stdout
    row = next(csv.DictReader(io.StringIO(text)))
    assert [row[f"weight_{part}"] for part in ("tps", "ttft", "quality")] == ["1.0", "2.0", "3.0"]


def test_a_narrow_terminal_shows_every_verdict_and_explains_each_figure(shown, cli):
    shown(made_up(waiting("llama3.2:3b@ctx=8192", 100, 12), waiting("gemma3:4b", 10, 1)))
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, 60))
    cli.env |= {"COLUMNS": "60", "NO_COLOR": "1"}
    with cli.start("resume", "last", stdout=theirs) as process:
        process.wait()
    os.close(theirs)
    printed = re.sub(r"\x1b\[[\d;]*m", "", os.read(ours, 2**16).decode())
    os.close(ours)
    assert max(map(len, printed.splitlines())) <= 60
    assert "EXCELLENT" in printed
    assert all(f"\n{name}: " in printed for name in ("Quality", "Wait", "Score", "Verdict"))


def test_a_slow_thinker_that_alone_is_right_is_the_pick_and_says_why_its_verdict_is_poor(shown):
    thinker = Model("thinker", passes=lambda n: True, tps=10, tokens=20, thinking=500)
    advice = shown(made_up(thinker, waiting("tiny", 4, 0.8), cases=16))["recommendation"]
    assert advice["pick"] == "thinker"
    assert "NOT RECOMMENDED, because 16 answers took too long" in advice["details"][0]
    assert "thinker@think=off" in advice["details"][1]
