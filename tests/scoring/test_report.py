import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from bakeoff.records import events as ev
from bakeoff.records.hardware import Gpu, Machine
from bakeoff.records.plan import Judge, Weights
from bakeoff.records.sample import Failure
from bakeoff.work.report import build_report
from tests.support.runs import GIB, LAPTOP, Model, make_run, make_suite

STEADY = Model("a", passes=lambda n: True, tps=64, ttft_ms=200, jitter=0, tokens=65)


def model(name="a", **changes):
    return replace(STEADY, name=name, **changes)


def entrant(events, name="a"):
    return next(each for each in build_report(events).entrants if each.name == name)


def edited(events, kind, where=lambda event: True, **changes):
    """Changes the samples of some events."""
    return [
        event.model_copy(update={"sample": event.sample.model_copy(update=changes)})
        if isinstance(event, kind) and where(event)
        else event
        for event in events
    ]


def codes(report):
    return {warning.code for warning in report.warnings}


def test_a_worked_example_from_events_to_verdict():
    # Two checked cases a category. It fails both in coding and one in multilingual.
    worked = model(passes=lambda n: n not in (1, 7, 5), mark=lambda n: 3 + n % 2)
    a = entrant(make_run([worked], 16, open_cases=4, machine=LAPTOP))
    assert a.checks == approx(100 - 20 - 5)
    assert a.judge == approx(62.5)
    assert a.quality == approx((12 * 75 + 4 * 62.5) / 16)
    assert (a.tps, a.ttft_ms, a.first_answer_ms) == approx((64, 200, 200))
    assert (a.parts.tps, a.parts.ttft, a.parts.quality) == approx((25, 11.25, 35.9375))
    assert a.score == approx(72.1875)
    assert (a.fit, a.global_score, a.verdict) == (100, approx(30 + 0.7 * 71.875), "EXCELLENT")
    assert a.wait_s == approx(1.2)
    assert (a.cost.seconds, a.cost.tokens) == approx((16 * 1.2 / 11.5, 16 * 65 / 11.5))
    assert {each.name: each.score for each in a.categories}["multilingual"] == 50
    assert (a.status, a.rank, a.warnings) == ("done", 1, ())


def test_a_users_categories_weigh_equally_whatever_their_size():
    suite = make_suite(8, 0, categories=("billing", "billing", "billing", "math"))
    assert entrant(make_run([model(passes=lambda n: n % 4 == 3)], suite)).quality == 50


@settings(max_examples=20)
@given(st.integers(0, 10_000))
def test_entrants_are_ranked_by_score_and_no_score_depends_on_who_else_ran(seed):
    events = make_run(3, seed=seed, judge=None)
    report = build_report(events)
    scores = [each.score for each in report.entrants]
    assert scores == sorted(scores, reverse=True)
    last = report.entrants[-1]
    own = [event for event in events if getattr(event, "entrant", last.name) == last.name]
    assert entrant(own, last.name).score == last.score
    for each in report.entrants:
        assert each.quality_interval.low <= each.quality <= each.quality_interval.high
        assert each.score_interval.low <= each.score <= each.score_interval.high


@settings(max_examples=20)
@given(st.sets(st.integers(1, 20)))
def test_no_failed_request_lowers_quality_and_too_many_cost_the_rank(lost):
    events = edited(
        make_run([model()], open_cases=0),
        ev.Answered,
        lambda event: int(event.case_id.removeprefix("case-")) in lost,
        failure=Failure(kind="crashed", message="the runner died"),
    )
    a = entrant(events)
    assert a.quality == (None if len(lost) == 20 else 100)
    assert (a.counts.failed, a.counts.ungraded) == (len(lost), len(lost))
    assert [each is None for each in (a.rank, a.score, a.verdict)] == [len(lost) > 4] * 3


def test_a_check_that_could_not_run_is_left_out():
    a = entrant(make_run([model(passes=lambda n: n > 0 or None)], open_cases=0))
    assert (a.quality, a.counts.graded, a.counts.ungraded) == (100, 19, 1)


def test_a_failed_entrant_is_listed_last_with_its_reason_and_the_run_is_incomplete():
    report = build_report(make_run([model("big", fails_at=0), model()]))
    failed = report.entrants[1]
    assert (failed.status, failed.index, failed.rank) == ("failed", 0, None)
    assert (failed.tps, failed.quality, failed.score, failed.verdict) == (None,) * 4
    assert "memory" in failed.reason
    assert "incomplete, as big is not ranked" in report.recommendation.sentence


def test_a_cut_probe_gives_no_speed_figure():
    cut = Failure(kind="cut", message="the stream was cut")
    a = entrant(edited(make_run([model()]), ev.Probed, failure=cut))
    assert (a.tps, a.ttft_ms, a.score, a.verdict) == (None,) * 4


def test_replies_in_one_burst_are_ranked_by_quality_with_no_score():
    events = make_run([model(passes=lambda n: n % 2), model("b")], open_cases=0)
    report = build_report(edited(events, ev.Probed, window_ms=None))
    assert (report.ranked_by, report.recommendation.pick) == ("quality", "b")
    assert (report.entrants[0].score, codes(report.entrants[0])) == (None, {"no_rate"})


def test_other_weights_reorder_the_entrants():
    events = make_run([model(passes=lambda n: n > 3, tps=250), model("b", tps=16)], open_cases=0)
    assert build_report(events).entrants[0].name == "a"
    assert build_report(events, Weights(tps=0, ttft=0)).entrants[0].name == "b"
    assert build_report(events, Weights(quality=0)).recommendation.certainty == "clear"


@pytest.mark.parametrize(
    ("options", "mark", "why"),
    [
        ({"judge": None}, None, "no judge was asked for"),
        ({"judge_fails": "it could not be pulled"}, None, "could not be pulled"),
        ({"judge_trusted": False}, None, "5 of 12"),
        ({}, 4, "the same mark"),
        ({}, lambda n: None, "could not be read"),
    ],
)
def test_without_a_usable_judge_quality_is_checks_alone_and_the_report_says_why(options, mark, why):
    report = build_report(make_run([model(mark=mark), model("b", mark=mark)], **options))
    assert [(each.quality, each.rank) for each in report.entrants] == [(100, 1), (100, 2)]
    assert "Checks alone" in report.notes[0] and why in report.notes[0]
    assert report.judge is None or not report.judge.counted


def test_a_judge_that_dies_halfway_counts_for_nobody():
    events = make_run([model(), model("b")])
    kept = [each for each in events[:-1] if not (each.type == "judged" and each.entrant == "b")]
    report = build_report([*kept, ev.JudgeFailed(reason="killed"), ev.Ended(status="incomplete")])
    assert [each.quality for each in report.entrants] == [100, 100]
    assert report.entrants[0].judge is not None


def test_the_lowest_marks_of_empty_answers_do_not_hide_a_judge_that_never_varies():
    events = make_run([model(mark=lambda n: 1 if n == 19 else 4)])
    assert build_report(events).judge.counted
    empty = edited(events, ev.Answered, lambda event: event.case_id == "case-20", text="")
    assert not build_report(empty).judge.counted


def test_one_unreadable_verdict_is_ungraded_and_the_rest_count():
    report = build_report(make_run([model(mark=lambda n: None if n == 19 else 4 + n % 2)]))
    assert report.entrants[0].quality == approx((14 * 100 + 3 * 75 + 2 * 100) / 19)
    assert (report.judge.judged, report.judge.ungraded) == (5, 1)


def test_a_checks_result_stands_when_the_judge_marks_every_case():
    judged = model(mark=lambda n: 1 + n % 2)
    a = entrant(make_run([judged], open_cases=0, judge=Judge(all_cases=True)))
    assert (a.quality, a.judge) == (100, approx(12.5))


def test_a_demo_judge_and_one_of_an_entrants_family_are_named():
    judge = Judge(model="hf:Org/SmolLM2-360M", demo=True)
    report = build_report(make_run(["smollm2:135m", "gemma3:4b"], judge=judge))
    assert "demo judge" in report.judge.title
    assert report.judge.same_family == ("smollm2:135m",)
    assert codes(report) == {"demo_judge", "judge_same_family"}


def test_stars_are_half_of_an_answers_grade_and_test_the_judge():
    events = make_run([model(mark=lambda n: 5 if n == 3 else 3)], 4, open_cases=2)
    stars = [
        ev.Starred(entrant="a", case_id="case-1", stars=1),
        ev.Starred(entrant="a", case_id="case-4", stars=2),
    ]
    report = build_report(events + stars)
    assert report.entrants[0].quality == approx((50 + 100 + 50 + 62.5) / 4)
    assert (report.judge.stars.within_one_star, report.judge.stars.mean_gap) == (0, 3)
    taken_back = [each.model_copy(update={"stars": None}) for each in stars]
    assert entrant(events + stars + taken_back).quality == entrant(events).quality


def test_without_a_judge_stars_grade_an_open_case_once_every_answer_has_them():
    events = make_run([model(), model("b")], 1, open_cases=1, judge=None)
    events.append(ev.Starred(entrant="a", case_id="case-1", stars=2))
    assert build_report(events).ranked_by == "tps"
    events.append(ev.Starred(entrant="b", case_id="case-1", stars=5))
    assert [(each.name, each.quality) for each in build_report(events).entrants] == [
        ("b", 100),
        ("a", 25),
    ]


def test_a_slow_answer_is_wrong_in_global_only_and_code_gets_longer():
    a = entrant(make_run([model(tps=50, thinking=2000)], 12, open_cases=0))
    assert (a.quality, a.counts.too_slow) == (100, 10)
    assert a.global_score == approx(0.3 * 100 + 0.7 * 20)
    assert a.think and a.thinking_tokens == 2000
    assert a.first_answer_ms == approx(200 + 40_000)


def test_only_an_answer_made_alone_is_timed_by_its_own_clock():
    events = edited(make_run([model()], 6, open_cases=0), ev.Answered, total_ms=45_000)
    assert entrant(events).wait_s == approx(1.2)
    alone = [e.model_copy(update={"alone": True}) if e.type == "answered" else e for e in events]
    assert entrant(alone).wait_s == 45


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"tps": 4.9}, "minimum of 5 tok/s"),
        ({"ttft_ms": 15_100}, "limit of 15 s"),
        ({"serving": {"load_s": 181}}, "limit of 3 min"),
        ({"size_bytes": 15 * GIB}, "94% of the machine's RAM"),
        ({"timed": {"host_memory_share": 0.96}}, "96% full"),
    ],
)
def test_past_a_limit_global_is_zero_with_the_reason(changes, why):
    report = build_report(make_run([model(**changes)], machine=LAPTOP))
    a = report.entrants[0]
    assert (a.global_score, a.verdict, report.recommendation.pick) == (0, "NOT RECOMMENDED", None)
    assert why in a.disqualified and why in report.recommendation.sentence


def test_a_small_model_is_not_blamed_for_a_full_machine():
    small = model(size_bytes=GIB, timed={"host_memory_share": 0.99})
    assert entrant(make_run([small], machine=LAPTOP)).disqualified is None


@pytest.mark.parametrize(("unified", "memory_points"), [(False, 50), (True, 0)])
def test_memory_is_a_share_of_where_the_model_lives(unified, memory_points):
    gpu = Gpu(vendor="amd", name="Radeon", memory_bytes=25 * GIB, unified=unified)
    machine = LAPTOP.model_copy(update={"gpus": (gpu,)})
    a = entrant(make_run([model(size_bytes=15 * GIB)], machine=machine))
    assert a.fit == approx(70 + 0.3 * memory_points)
    assert bool(a.disqualified) == unified


def test_a_server_elsewhere_is_not_judged_by_this_machine():
    far = model(
        tps=17.5, size_bytes=40 * GIB, serving={"local": False}, timed={"swapped_bytes": GIB}
    )
    reports = [build_report(make_run([far], gpu=gpu)) for gpu in (True, False)]
    for report in reports:
        a = report.entrants[0]
        assert a.fit == approx(45 / 0.7)
        assert (a.disqualified, a.telemetry, a.warnings, report.tier) == (None, None, (), None)


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"gpu_share": 0}, "on_cpu"),
        ({"gpu_share": 0.7}, "partly_offloaded"),
        ({"timed": {"gpu_busy_before": 60}}, "gpu_busy"),
        ({"timed": {"other_cpu_cores": 6}}, "cpu_busy"),
        ({"timed": {"swapped_bytes": GIB}}, "swapping"),
        ({"jitter": 0.3}, "unsteady"),
        ({"serving": {"unapplied": ("The KV cache stayed f16.",)}}, "setting_ignored"),
        ({"thinking": 20, "settings": {"think": False, "name": "a"}}, "setting_ignored"),
    ],
)
def test_a_figure_that_should_not_be_trusted_has_a_warning(changes, code):
    assert codes(entrant(make_run([model(**changes)]))) == {code}


def test_a_broken_nvidia_driver_is_named_as_the_reason_for_the_cpu():
    def warnings(failed):
        machine = Machine(os="Linux", cpu="x", cores=8, ram_bytes=32 * GIB, nvidia_failed=failed)
        return codes(entrant(make_run([model()], gpu=False, machine=machine)))

    assert (warnings(True), warnings(False)) == ({"on_cpu"}, set())


def test_estimates_cut_answers_and_running_out_while_thinking_have_warnings():
    events = make_run([model()])
    assert codes(entrant(edited(events, ev.Probed, estimated=True))) == {"estimated"}
    assert codes(entrant(edited(events, ev.Answered, finish="repeat"))) == {"cut_off"}
    spent = entrant(edited(events, ev.Answered, finish="length", thinking_tokens=65, text=""))
    assert (codes(spent), spent.counts.ran_out_thinking) == ({"ran_out_thinking"}, 20)


def test_a_loop_that_was_hung_up_on_is_waited_for_until_its_cap():
    events = edited(make_run([model()]), ev.Answered, finish="repeat")
    a, cap = entrant(events), events[0].plan.max_tokens
    assert a.wait_s == approx(a.ttft_ms / 1000 + (cap - 1) / a.tps)


def test_telemetry_is_the_entrants_own_and_throttling_is_flagged():
    events = make_run([model()])
    reading = next(event.reading for event in events if event.type == "telemetry")
    hot = reading.gpus[0].model_copy(update={"power_watts": 900, "throttled": True})
    reading = reading.model_copy(update={"gpus": (hot,)})
    judging = entrant([*events, ev.Telemetry(reading=reading)])
    assert judging.telemetry == entrant(events).telemetry
    working = entrant([*events, ev.Telemetry(reading=reading, entrants=("a",))])
    before, after = judging.telemetry.gpus[0].power_watts, working.telemetry.gpus[0].power_watts
    assert (after.peak, after.samples) == (900, before.samples + 1)
    assert after.average == approx((before.average * before.samples + 900) / after.samples)
    assert codes(working) == {"throttled"}


def test_energy_per_right_answer_comes_from_the_meter_or_is_unknown():
    half = model(passes=lambda n: n % 2)
    cost = entrant(make_run([half], open_cases=0)).cost
    assert (cost.joules_per_token, cost.joules) == approx((120 / 64, 130 * 120 / 64))
    assert cost.energy_source == "counter"
    assert entrant(make_run([half], gpu=False)).cost.joules is None
    assert entrant(make_run([model(passes=lambda n: False)], open_cases=0)).cost.seconds is None


def test_a_sweep_names_the_largest_context_that_is_fast_and_right():
    events = make_run([model()], sweep=True)
    report = build_report(events)
    sweep = report.entrants[0].sweep
    assert sweep.usable_ctx == 8192
    assert sweep.steps[0].prefill_tps == approx(824 / 0.8)
    assert "num_ctx 8192" in report.recommendation.sentence
    slow = edited(events, ev.Stepped, lambda step: step.ctx == 8192, ttft_ms=61_000)
    assert entrant(slow).sweep.usable_ctx == 4096
    failed = edited(events, ev.Stepped, failure=Failure(kind="refused", message="out of memory"))
    assert entrant(failed).sweep.usable_ctx is None
    forgetful = [e.model_copy(update={"recalled": 1}) if e.type == "stepped" else e for e in slow]
    assert "3 of 12 facts up to num_ctx 4096, where it is still fast" in (
        entrant(forgetful).sweep.sentence
    )


def test_no_figure_depends_on_text():
    events = make_run([model(thinking=9), "b"])
    blank = edited(events, ev.Answered, text="?", thinking="")
    assert build_report(blank).entrants == build_report(events).entrants


def test_a_speed_only_report_imports_nothing_heavy():
    program = (
        "import sys; from tests.support.runs import make_run;"
        "from bakeoff.work.report import build_report; build_report(make_run(cases=0));"
        "sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
