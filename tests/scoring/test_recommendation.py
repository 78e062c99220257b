from bakeoff.records import events as ev
from bakeoff.records.run import Run
from bakeoff.scoring.early_stopping import hopeless
from bakeoff.work.report import build_report
from benchmarks import statistics_simulation as simulation
from tests.support.runs import GIB, Model, make_run


def model(name, tenths, tps=64, **fields):
    """It passes that many of every ten cases."""
    return Model(name, passes=lambda n: n % 10 < tenths, tps=tps, jitter=0, tokens=50, **fields)


def recommend(*models, cases=30, pick=None, **needs):
    events = make_run(models, cases, open_cases=0, pick=pick, needs=needs)
    return build_report(events).recommendation


def test_a_wide_lead_is_clearly_better():
    advice = recommend(model("weak", 6), model("strong", 10))
    assert (advice.pick, advice.certainty, advice.rival) == ("strong", "clear", "weak")
    assert "clearly better" in advice.sentence


def test_a_narrow_lead_is_too_close_until_that_many_more_cases_are_asked():
    models = model("a", 7), model("b", 8)
    advice = recommend(*models)
    assert (advice.pick, advice.certainty) == ("b", "too_close")
    assert f"about {advice.more_cases} more cases" in advice.sentence
    assert recommend(*models, cases=30 + advice.more_cases).certainty == "clear"


def test_no_number_of_cases_settles_a_dead_heat():
    advice = recommend(model("a", 8), model("b", 8))
    assert (advice.certainty, advice.more_cases) == ("too_close", None)


def test_entrants_with_the_same_quality_share_the_title():
    advice = recommend(model("a", 8), model("b", 8, tps=32), model("c", 6))
    assert "Best answers: a and b (80.0)." in advice.details[0]


def test_a_lead_that_is_clear_between_two_is_not_among_many():
    a, b = model("a", 10), model("b", 8)
    assert recommend(a, b).certainty == "clear"
    assert recommend(a, b, model("c", 8), model("d", 8)).certainty == "too_close"


def test_a_score_won_on_speed_is_not_called_better_answers():
    models = model("fast", 7, tps=256), model("good", 9, tps=8)
    advice = recommend(*models, cases=100, pick="score")
    assert (advice.pick, advice.certainty, advice.best_answers) == ("fast", "clear", "good")
    assert "its Score" in advice.sentence
    assert "The answers of good are clearly better than those of fast." in advice.details


def test_a_few_tied_cases_do_not_make_a_small_lead_in_speed_certain():
    models = model("a", 10, tps=90), model("b", 10)
    assert recommend(*models, cases=14, pick="score").certainty == "too_close"
    assert recommend(*models, cases=300, pick="score").certainty == "clear"


def test_clearly_better_answers_are_not_a_clearly_better_score_for_a_slower_model():
    advice = recommend(model("good", 10, tps=16), model("fast", 7, tps=100), pick="score")
    assert (advice.pick, advice.certainty) == ("good", "too_close")


def test_the_best_score_is_passed_over_under_the_quality_floor():
    advice = recommend(model("fast", 4, tps=256), model("good", 6, tps=16))
    assert (advice.pick, advice.best_score, advice.fastest) == ("good", "fast", "fast")
    assert any("under the floor of 50" in line for line in advice.details)


def test_a_quality_exactly_on_the_floor_reaches_it():
    assert recommend(Model("a", passes=lambda n: n < 9), cases=18).pick == "a"


def test_the_users_limits_on_speed_and_memory_hold():
    big, small = model("big", 10, tps=40, size_bytes=9 * GIB), model("small", 6)
    assert recommend(big, small).pick == "big"
    assert recommend(big, small, min_tps=50).pick == "small"
    assert recommend(big, small, max_memory_bytes=8 * GIB).pick == "small"


def test_when_none_is_good_enough_the_best_answers_come_closest():
    advice = recommend(model("fast", 1, tps=256), model("slow", 4, tps=16))
    assert (advice.outcome, advice.pick, advice.closest) == ("none_good_enough", None, "slow")
    assert advice.sentence.startswith("None is good enough: slow came closest")


def test_with_no_quality_it_ranks_by_speed_and_says_so():
    advice = recommend(model("a", 0), model("b", 0, tps=80), cases=0)
    assert (advice.outcome, advice.pick, advice.certainty) == ("fastest", "b", "clear")
    assert "by speed alone" in advice.sentence
    assert recommend(model("a", 0), model("b", 0, tps=66), cases=0).certainty == "too_close"


def dropped(*models, drawn=100, open_cases=0, pick=None, **needs):
    run = Run.from_events(make_run(models, 220, open_cases=open_cases, pick=pick, needs=needs))
    run.apply(ev.Round(entrants=tuple(run.entrants), case_ids=tuple(run.cases)[:drawn]))
    return set(hopeless(run))


def test_a_race_drops_who_cannot_win_and_keeps_who_can():
    assert dropped(model("a", 9), model("b", 9), model("c", 6)) == {"c"}
    assert dropped(model("a", 9), model("c", 6), drawn=5) == set()


def test_a_race_goes_by_the_same_pick_as_the_report():
    models = model("fast", 8, tps=256), model("good", 10, tps=16)
    assert dropped(*models) == {"fast"}
    assert dropped(*models, pick="score") == {"good"}
    assert dropped(*models, max_wait_s=2) == {"good"}
    assert dropped(model("quick", 10), model("thinker", 10, thinking=1500)) == {"thinker"}


def test_a_race_keeps_a_slow_model_while_the_fast_one_may_miss_the_floor():
    assert dropped(model("fast", 5, tps=256), model("slow", 6, tps=10)) == set()
    assert dropped(model("fast", 2, tps=256), model("slow", 6, tps=10)) == {"fast"}


def test_a_race_keeps_the_one_that_comes_closest():
    assert dropped(model("fast", 0, tps=256), model("slow", 3, tps=16)) == {"fast"}


def test_a_race_drops_one_past_the_users_limits_at_once():
    assert dropped(model("a", 6), model("b", 10, tps=16), drawn=1, min_tps=30) == {"b"}


def test_a_race_is_not_decided_on_checks_where_the_judge_grades_most_cases():
    assert dropped(model("a", 10), model("b", 0), open_cases=150) == set()


def test_a_dropped_entrant_is_shown_so_and_never_recommended():
    *events, ended = make_run([model("a", 10, tps=256), model("b", 7)], open_cases=0)
    report = build_report([*events, ev.Dropped(entrant="a", reason="it cannot win"), ended])
    assert [(each.name, each.status) for each in report.entrants] == [
        ("b", "done"),
        ("a", "dropped"),
    ]
    assert (report.recommendation.pick, report.recommendation.incomplete) == ("b", False)


def test_three_models_far_apart_are_settled_within_a_third_of_the_suite():
    wrong, share = simulation.races(simulation.FAR_APART, every=8, trials=15)
    assert wrong == 0
    assert share <= 1 / 3


def test_looking_often_at_near_equals_rarely_drops_the_winner():
    events = make_run([Model(name, skill=0.7) for name in "abc"], 220, judge=None)
    winner = build_report(events).recommendation.pick
    races = [simulation.race(events, range(30, 220, 30), seed) for seed in range(20)]
    assert sum(winner not in left for left, _ in races) <= 1
