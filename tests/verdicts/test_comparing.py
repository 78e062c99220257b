"""Comparisons that know the machine, and say what they did not compare."""

import shutil
from datetime import UTC, datetime, timedelta
from itertools import permutations

import pytest

from bakeoff.records import events as ev
from tests.support.cli import adder, sums
from tests.support.runs import Model, make_run
from tests.support.server import seed, serving

ALL_CLEAR = "Nothing changed beyond noise."


def series(cli, *rates, **model):
    start = datetime(2026, 11, 5, tzinfo=UTC)
    runs = [
        make_run([Model("m", tps=tps, **model)], cases=0, seed=n, at=start + timedelta(hours=n))
        for n, tps in enumerate(rates)
    ]
    seed(cli.home, *runs)
    return [events[0].run_id for events in runs]


def test_an_unchanged_model_on_a_real_gpu_raises_few_alarms(tmp_path, shared):
    shutil.copyfile(shared / "released/gpu-history.db", tmp_path / "history.db")
    with serving(tmp_path) as server:
        reports = [server.get(f"/api/runs/{run['id']}") for run in server.get("/api/runs")["runs"]]
        ids = [
            report["id"]
            for report in reports
            if any(each["name"] == "w8b" and each["gpu_share"] == 1 for each in report["entrants"])
        ]
        alarms = [
            entrant["regressed"]
            for before, after in permutations(ids, 2)
            for entrant in server.get("/api/compare", before=before, after=after)["entrants"]
            if entrant["name"] == "w8b"
        ]
    assert len(alarms) >= 110
    assert sum(alarms) <= 2


@pytest.mark.parametrize(
    ("rates", "regressed"),
    [
        ((100, 100, 100, 100, 85), True),
        ((100, 86, 100, 100, 85), False),
        ((100, 86, 100, 100, 60), True),
        ((100, 100, 85, 85, 85, 85), True),
    ],
    ids=["steady", "it has dipped before", "far below any dip", "a fall that lasts"],
)
def test_drift_is_learnt_from_dips_that_the_machine_came_back_from(cli, rates, regressed):
    ids = series(cli, *rates)
    assert cli.json("compare", ids[0], ids[-1])["regressed"] == regressed


def test_a_dip_with_a_known_cause_teaches_nothing(cli):
    ids = series(cli, 100, 86, 100, 85, timed={"gpu_busy_before": 80})
    assert cli.json("compare", ids[0], ids[-1])["regressed"]


@pytest.mark.timing
def test_a_baseline_times_again_before_it_raises_an_alarm(race, cli):
    def model(tps):
        return adder(tps=tps, ttft_ms=40, tokens=48)

    baseline = ("--speed-only", "--baseline", race({"m": model(200)}, None, "--speed-only")["id"])
    assert race({"m": model(200)}, None, *baseline)["entrants"][0]["timings"] == 1
    assert race({"m": model(170)}, None, *baseline, exit_code=1)["entrants"][0]["timings"] == 2

    loads, passing = len(race.server.loads), model(150)

    def recover(prompt):
        if len(race.server.loads) > loads + 1:
            passing.tps = 200

    passing.answer = recover
    (entrant,) = race({"m": passing}, None, *baseline)["entrants"]
    assert (entrant["timings"], entrant["tps"]) == (2, pytest.approx(200, rel=0.05))


@pytest.mark.parametrize(("gpu", "slots", "listed"), [(True, 8, 0), (True, 1, 2), (False, 8, 2)])
def test_flips_from_batching_on_a_gpu_are_not_reported_as_changes(cli, gpu, slots, listed):
    def run(missed):
        model = Model("m", passes=lambda n: n != missed, serving={"slots": slots})
        return make_run([model], open_cases=0, gpu=gpu, seed=missed)

    seed(cli.home, run(1), run(2))
    (entrant,) = cli.json("compare", "run-0001", "run-0002")["entrants"]
    assert (len(entrant["flips"]), len(entrant["notes"])) == (listed, not listed)


def test_reused_answers_get_no_all_clear(race, cli):
    first = race({"m": adder()}, sums(4))["id"]
    race({"m": adder()}, sums(4))
    comparison = cli.json("compare", first, "last")
    assert "Not compared: 4 answers of m that were reused" in comparison["sentence"]
    assert comparison["entrants"][0]["shifts"][-1]["outcome"] == "unknown"


def test_a_cancelled_run_gets_no_all_clear_and_a_whole_one_does(cli):
    whole, other, stopped = (
        make_run([Model("m", skill=1)], open_cases=0, seed=n) for n in (1, 2, 3)
    )
    cut = next(n for n, event in enumerate(stopped) if getattr(event, "case_id", "") == "case-9")
    starred = ev.Starred(entrant="m", case_id="case-1", stars=1)
    seed(cli.home, whole, [*other, starred], [*stopped[:cut], ev.Ended(status="cancelled")])
    printed = cli("compare", "run-0001", "run-0002").stdout
    assert ALL_CLEAR in printed and "Stars are left out" in printed
    sentence = cli.json("compare", "run-0001", "run-0003")["sentence"]
    assert ALL_CLEAR not in sentence
    assert "cancelled" in sentence and "12 cases of m" in sentence
