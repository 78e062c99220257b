import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from bakeoff.records import figures
from bakeoff.records.plan import Weights
from bakeoff.records.report import Interval
from bakeoff.scoring import formulas

GIB = 2**30
rates = st.floats(0.01, 5000)
waits = st.floats(0, 100_000)
qualities = st.floats(0, 100)
weightings = st.builds(
    Weights, tps=st.floats(0, 100), ttft=st.floats(0, 100), quality=st.floats(1, 100)
)


def score(tps, ttft_ms, quality, weights=None):
    parts = formulas.weigh(formulas.score_points(tps, ttft_ms, quality), weights or Weights())
    return parts.tps + parts.ttft + parts.quality


@pytest.mark.parametrize(
    ("tps", "ttft_ms", "quality", "expected"),
    [
        (2, 12_800, 0, 0),
        (256, 50, 100, 100),
        (0.5, 60_000, 40, 20),
        (1000, 5, 0, 50),
        (64, 200, 80, 25 + 11.25 + 40),
        (16, 800, 50, 15 + 7.5 + 25),
    ],
)
def test_worked_scores(tps, ttft_ms, quality, expected):
    assert score(tps, ttft_ms, quality) == approx(expected)


@given(st.floats(2, 128), waits, st.floats(0, 90))
def test_twice_the_speed_is_worth_ten_points_of_quality(tps, ttft_ms, quality):
    assert score(2 * tps, ttft_ms, quality) == approx(score(tps, ttft_ms, quality + 10))


@given(rates, waits, qualities, weightings, st.floats(1, 10))
def test_a_score_is_bounded_and_never_falls_with_better_figures(tps, ttft, quality, weights, gain):
    base = score(tps, ttft, quality, weights)
    assert 0 <= base <= 100 + 1e-9
    assert score(tps * gain, ttft, quality, weights) >= base
    assert score(tps, ttft / gain, quality, weights) >= base
    assert score(tps, ttft, min(quality * gain, 100), weights) >= base


@given(rates, waits, qualities)
def test_only_the_ratio_of_the_weights_matters(tps, ttft_ms, quality):
    tenfold = Weights(tps=350, ttft=150, quality=500)
    assert score(tps, ttft_ms, quality, tenfold) == approx(score(tps, ttft_ms, quality))


@pytest.mark.parametrize(
    ("ram", "name"),
    [(8 * GIB, "entry"), (8 * GIB + 1, "balanced"), (32 * GIB, "balanced"), (33 * GIB, "high-end")],
)
def test_the_tier_follows_ram(ram, name):
    assert formulas.tier_for(ram).name == name


@pytest.mark.parametrize(
    ("ram", "tps", "ttft_ms", "memory", "expected"),
    [
        (16, 30, 1000, 0.3, 100),
        (16, 5, 15_000, 0.9, 0),
        (16, 17.5, 1000, 0.75, 25 + 20 + 7.5),
        (16, 17.5, 1000, None, (25 + 20) / 0.7),
        (8, 11.5, 10_750, 0.6, 50),
        (64, 25.5, 6350, 0.6, 50),
        (16, None, None, None, None),
    ],
)
def test_worked_hardware_fits(ram, tps, ttft_ms, memory, expected):
    tier = formulas.tier_for(ram * GIB)
    assert formulas.hardware_fit(tier, tps, ttft_ms, memory) == approx(expected)


@given(st.integers(1, 256), rates, waits, st.floats(0, 2), st.floats(1, 10))
def test_fit_is_bounded_and_never_falls_with_better_figures(ram, tps, ttft, memory, gain):
    tier = formulas.tier_for(ram * GIB)
    base = formulas.hardware_fit(tier, tps, ttft, memory)
    assert 0 <= base <= formulas.hardware_fit(tier, tps * gain, ttft / gain, memory / gain) <= 100


@pytest.mark.parametrize(
    ("fit", "quality", "expected"),
    [
        (80, 80, "EXCELLENT"),
        (100, 71, "GOOD"),
        (60, 60, "GOOD"),
        (40, 40, "MARGINAL"),
        (100, 14, "NOT RECOMMENDED"),
        (85, None, "EXCELLENT"),
    ],
)
def test_worked_verdicts(fit, quality, expected):
    assert formulas.verdict(formulas.global_score(fit, quality)) == expected


def test_categories_keep_their_weights_in_any_spelling_until_the_user_adds_one():
    names = ["Instruction_Following", "math"]
    assert formulas.category_weights(names) == {"Instruction_Following": 20, "math": 15}
    assert set(formulas.category_weights([*names, "billing"]).values()) == {1}


@pytest.mark.parametrize(
    ("spell", "value", "expected"),
    [
        (figures.rate, 123.4, "123 tok/s"),
        (figures.rate, 99.96, "100 tok/s"),
        (figures.rate, 4.5, "4.50 tok/s"),
        (figures.number, 12_345.6, "12,346"),
        (figures.number, 0, "0"),
        (figures.milliseconds, 2.34, "2.3 ms"),
        (figures.milliseconds, 999.7, "1.00 s"),
        (figures.seconds, 59.97, "1 min 0 s"),
        (figures.seconds, 3725, "1 h 2 min"),
        (figures.size, 999_900_000, "1.00 GB"),
        (figures.size, 213_000_000, "213 MB"),
        (figures.capacity, 16 * GIB, "16 GiB"),
        (figures.percent, 0.5, "50%"),
        (figures.interval, Interval(low=52.4, high=92.6), "52–93"),
    ],
)
def test_figures_are_spelled_for_people_and_unknown_is_a_dash(spell, value, expected):
    assert spell(value) == expected
    assert spell(None) == "–"
