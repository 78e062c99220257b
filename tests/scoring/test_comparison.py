from dataclasses import replace

import pytest

from bakeoff.records import events as ev
from bakeoff.records.comparison import Change
from bakeoff.records.errors import InputError
from bakeoff.work.comparison import compare_runs
from benchmarks import statistics_simulation as simulation
from tests.support.runs import WORKSTATION, Model, make_run

BASE = Model("a", passes=lambda n: True, mark=lambda n: 3 + n % 2)


def compare(options=None, **changes):
    return compare_runs(
        make_run([BASE]), make_run([replace(BASE, **changes)], seed=2, **options or {})
    )


def outcomes(comparison):
    return {shift.measure: shift.outcome for shift in comparison.entrants[0].shifts}


def test_an_unchanged_run_shows_no_change():
    comparison = compare()
    assert set(outcomes(comparison).values()) == {"noise"}
    assert (comparison.regressed, comparison.same_fingerprint) == (False, True)
    assert comparison.changes + comparison.entrants[0].changes == ()


@pytest.mark.parametrize("tps", [60 * 0.85, 60 / 1.15])
def test_a_fifteen_percent_slowdown_is_a_regression(tps):
    comparison = compare(tps=tps)
    assert comparison.regressed
    assert comparison.sentence.startswith("Regressed. a: TPS went from")


def test_unchanged_runs_that_vary_more_than_their_probes_rarely_raise_an_alarm():
    assert simulation.alarms(0, drift=1, trials=200) <= 1 / 40


@pytest.mark.parametrize(
    ("jitter", "fall", "regressed"), [(0.01, 0.12, True), (0.06, 0.12, False), (0.06, 0.5, True)]
)
def test_a_machine_whose_probes_disagree_needs_a_larger_fall(jitter, fall, regressed):
    # The same seed scatters both runs' probes alike, so only the fall differs.
    before, after = (make_run([Model("a", tps=60 * f, jitter=jitter)]) for f in (1, 1 - fall))
    assert compare_runs(before, after).regressed == regressed


def test_one_stalled_probe_does_not_excuse_half_the_speed():
    before, after = make_run([BASE]), make_run([replace(BASE, tps=30)])
    last = max(n for n, event in enumerate(after) if event.type == "probed")
    probe = after[last]
    stalled = probe.sample.model_copy(update={"window_ms": probe.sample.window_ms * 10})
    after[last:last] = [probe, probe, probe.model_copy(update={"sample": stalled})]
    assert compare_runs(before, after).regressed


def test_getting_faster_is_no_regression_but_a_late_first_token_is():
    assert (outcomes(compare(tps=80))["tps"], compare(tps=80).regressed) == ("better", False)
    assert outcomes(compare(ttft_ms=400))["ttft_ms"] == "worse"


def test_a_few_milliseconds_are_noise_however_short_the_wait():
    before, after = (make_run([Model("a", ttft_ms=ms)], cases=0) for ms in (3, 9))
    assert not compare_runs(before, after).regressed


def test_one_flipped_case_is_listed_and_many_are_a_regression():
    one = compare(passes=lambda n: n != 4)
    assert [(flip.case_id, flip.passes_now) for flip in one.entrants[0].flips] == [
        ("case-5", False)
    ]
    assert not one.regressed
    assert outcomes(compare(passes=lambda n: n > 7))["quality"] == "worse"


def test_a_harsher_judge_is_a_change_and_not_a_regression():
    comparison = compare({"judge": "other"}, mark=lambda n: 1 + n % 2 / 2)
    assert [change.what for change in comparison.changes] == ["Judge"]
    assert not comparison.regressed


def test_stars_are_not_a_regression():
    stars = [ev.Starred(entrant="a", case_id=f"case-{n}", stars=1) for n in range(1, 21)]
    assert not compare_runs(make_run([BASE]), make_run([BASE]) + stars).regressed


@pytest.mark.parametrize("fails_at", [0, 3])
def test_an_entrant_that_now_fails_is_a_regression(fails_at):
    comparison = compare(fails_at=fails_at)
    assert comparison.regressed and comparison.entrants[0].failure


def test_it_says_what_changed():
    gpu = WORKSTATION.gpus[0].model_copy(update={"driver": "580.1"})
    machine = WORKSTATION.model_copy(update={"gpus": (gpu,)})
    comparison = compare(
        {"machine": machine}, serving={"server_version": "0.25.0"}, settings={"ctx": 8192}
    )
    assert comparison.changes == (Change(what="GPU driver", before="570.86", after="580.1"),)
    assert comparison.entrants[0].changes == (
        Change(what="Ollama version", before="0.24.0", after="0.25.0"),
        Change(what="num_ctx", before="4096", after="8192"),
    )


def test_an_edited_suite_is_compared_on_the_cases_that_stayed():
    comparison = compare({"cases": 30, "open_cases": 0}, passes=lambda n: n < 14)
    assert [change.what for change in comparison.changes][:1] == ["Suite"]
    assert "on the 14 cases" in comparison.entrants[0].shifts[-1].sentence
    assert not comparison.regressed


def test_entrants_in_only_one_run_are_named_and_nothing_in_common_is_refused():
    comparison = compare_runs(make_run(["a", "b"]), make_run(["a", "c"]))
    assert (comparison.only_before, comparison.only_after) == (("b",), ("c",))
    with pytest.raises(InputError, match="same models"):
        compare_runs(make_run(["a"]), make_run(["b"]))
