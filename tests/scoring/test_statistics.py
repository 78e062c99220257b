import math
import random
from itertools import product
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from bakeoff.records.sample import Failure, Sample
from bakeoff.scoring import statistics
from bakeoff.scoring.probes import is_steady
from bakeoff.scoring.statistics import Mark
from benchmarks import statistics_simulation as simulation
from tests.support.runs import probe


def even(values):
    return [Mark(value, 1 / len(values)) for value in values]


@pytest.mark.parametrize(
    ("passes", "expected"), [(0, (0, 0.2153)), (7, (0.268, 0.732)), (14, (0.7847, 1))]
)
def test_passes_and_failures_get_wilsons_interval(passes, expected):
    marks = even([1] * passes + [0] * (14 - passes))
    assert statistics.interval(marks) == approx(expected, abs=1e-3)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=40))
def test_an_interval_holds_the_mean_and_is_never_a_point(values):
    low, high = statistics.interval(even(values))
    assert 0 <= low <= fmean(values) + 1e-9 and fmean(values) - 1e-9 <= high <= 1
    assert high - low > 0.03


def test_unequal_weights_widen_an_interval():
    low, high = statistics.interval([Mark(1, 0.5), Mark(0, 0.5 / 9, 9)])
    even_low, even_high = statistics.interval(even([1, 0] * 5))
    assert high - low > even_high - even_low


@pytest.mark.parametrize(("wins", "losses"), [(6, 0), (5, 0), (9, 2), (4, 4), (560, 480), (900, 9)])
def test_equal_weights_give_the_exact_mcnemar_test(wins, losses):
    differ = wins + losses
    tail = sum(math.comb(differ, k) for k in range(losses + 1)) / 2**differ
    marks = even([1] * wins + [-1] * losses + [0] * 30)
    assert statistics.sign_flip_p(marks) == approx(min(2 * tail, 1), abs=1e-9)


@given(st.lists(st.integers(-60, 60), max_size=8))
def test_the_paired_test_agrees_with_trying_every_sign(steps):
    steps = [*steps, 60]
    sums = [
        sum(sign * step for sign, step in zip(signs, steps, strict=True))
        for signs in product((1, -1), repeat=len(steps))
    ]
    expected = fmean(abs(total) >= abs(sum(steps)) for total in sums)
    marks = [Mark(math.copysign(0.5, step), abs(step) / 1000) for step in steps]
    assert statistics.sign_flip_p(marks) == approx(expected, abs=1e-9)


@pytest.mark.parametrize(("wins", "losses", "margin"), [(0, 0, -0.1), (5, 3, -0.1), (20, 2, 0.15)])
def test_the_margin_test_is_tangos_for_passes_and_failures(wins, losses, margin):
    n = 50
    b = -wins - losses + (2 * n - wins + losses) * margin
    loss_rate = (math.sqrt(b * b + 8 * n * losses * margin * (1 - margin)) - b) / (4 * n)
    z = (wins - losses - n * margin) / math.sqrt(n * (2 * loss_rate + margin * (1 - margin)))
    marks = even([1] * wins + [-1] * losses + [0] * (n - wins - losses))
    assert statistics.margin_z(marks, margin) == approx(z, rel=1e-3)


def test_holms_correction_on_a_worked_example():
    assert statistics.holm([0.04, 0.01, 0.03, 0.6]) == approx([0.09, 0.04, 0.09, 0.6])


def test_a_bar_that_is_only_just_met_is_rarely_called_beaten_however_often_it_is_asked():
    rng, population = random.Random(1), [1] * 30 + [-1] * 30 + [0] * 140
    wrong = 0
    for _ in range(500):
        rng.shuffle(population)
        looks = (population[:drawn] for drawn in range(20, 201, 20))
        wrong += any(statistics.surely_above(drawn, 200, -1, 0, 0.05) for drawn in looks)
    assert 0 < wrong <= 25


def test_equal_models_differ_at_most_one_time_in_twenty_by_the_paired_test():
    rng = random.Random(1)

    def p_value():
        checked = [Mark((rng.random() < 0.6) - (rng.random() < 0.6), w / 60) for w in [2, 4] * 7]
        judged = [Mark(rng.random() - rng.random(), 0.05) for _ in range(6)]
        return statistics.sign_flip_p(checked + judged)

    assert 0.03 <= fmean(p_value() <= 0.05 for _ in range(3000)) <= 0.05


def test_a_report_of_many_equal_models_rarely_calls_its_leader_clearly_better():
    assert max(simulation.false_claims([(0.6, 64, 200)] * 5, 20, 6, trials=80)) <= 0.05


def test_equal_scores_from_unequal_speeds_are_rarely_called_different():
    truths = [(0.98, 32, 200), (0.88, 64, 200)]
    assert simulation.false_claims(truths, 14, 0, trials=150, pick="score")[0] <= 0.05


def test_better_answers_that_only_just_repay_their_wait_are_rarely_called_different():
    truths = simulation.equally_good(0.95, slow_tps=12, fast_tps=150)
    assert simulation.false_claims(truths, 20, 0, trials=150)[0] <= 0.05


def test_repeats_of_a_case_do_not_count_as_more_cases():
    assert max(simulation.false_claims([(0.6, 64, 200)] * 2, 14, 0, trials=80, repeat=5)) <= 0.05


def test_models_that_do_differ_are_called_so():
    assert min(simulation.false_claims([(0.85, 64, 200), (0.45, 64, 200)], 60, 0, 20)) >= 0.9


@pytest.mark.parametrize(("quality", "cases", "open_cases"), [(0.5, 14, 0), (0.8, 20, 6)])
def test_intervals_cover_the_truth_about_nineteen_times_in_twenty(quality, cases, open_cases):
    for rate in simulation.coverage(quality, cases, open_cases, trials=300):
        assert 0.92 <= rate <= 0.99


def test_three_agreeing_probes_are_enough_and_two_never_are():
    probes = [probe(60), probe(60.3), probe(59.8)]
    assert is_steady(probes)
    assert not is_steady(probes[:2])
    assert not is_steady([*probes[:2], Sample(failure=Failure(kind="cut", message="cut"))])


def test_a_stray_probe_costs_only_two_more():
    probes = [probe(45), probe(60), probe(60.2), probe(59.9), probe(60.1)]
    assert [is_steady(probes[:count]) for count in (3, 4, 5)] == [False, False, True]


def test_an_unsteady_first_token_keeps_probing_unless_it_is_a_matter_of_a_millisecond():
    assert not is_steady([probe(60, ttft_ms) for ttft_ms in (200, 300, 420)])
    assert is_steady([probe(60, ttft_ms) for ttft_ms in (2, 3, 4.2)])


def test_probing_until_steady_halves_the_noise_of_one_probe():
    count, spread = simulation.probing(0.05, trials=200)
    assert count < 8
    assert spread <= 0.025
