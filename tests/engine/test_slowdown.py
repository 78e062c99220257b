import pytest

from bakeoff.work.answers.slowdown import GAPS, SlowdownWatch


def watch_after(*answers):
    """Each answer is a list of the seconds between its chunks, after a minute of reading."""
    now, shown = 0, []
    watch = SlowdownWatch(lambda: now)
    for gaps in answers:
        on_text = watch.watch(lambda text, *_: shown.append(text))
        for gap in (60, *gaps):
            now += gap
            on_text("word", False, now * 1000)
    assert len(shown) == sum(len(gaps) + 1 for gaps in answers)
    return watch


FRESH = [0.03] * GAPS


@pytest.mark.parametrize(
    ("later", "slowed"),
    [
        ([[0.1] * GAPS], True),
        ([[0.1] * 4] * GAPS, True),
        ([[0.05] * GAPS], False),
        ([[0.03, 0.03, 2] * GAPS], False),
        ([[0.1] * GAPS, FRESH], False),
        ([[]] * GAPS, False),
    ],
    ids=["shuffled", "short answers", "a little", "others reading", "a moment", "one-word answers"],
)
def test_only_a_lasting_slowdown_calls_for_a_reload(later, slowed):
    assert watch_after(FRESH, *later).calls_for_reload(load_s=5) is slowed


def test_a_load_that_costs_more_than_it_would_save_is_not_repeated():
    assert not watch_after(FRESH, [0.1] * GAPS).calls_for_reload(load_s=300)


def test_a_batch_that_has_hardly_begun_is_left_alone():
    assert not watch_after([0.03] * 8, [0.1] * 40).calls_for_reload(load_s=0)
