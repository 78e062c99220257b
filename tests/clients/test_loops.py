import pytest

from bakeoff.clients.loops import is_looping, makes_progress


def passage(length):
    return [f" w{n}" for n in range(length)]


def cut_at(chunks):
    return next((n for n in range(1, len(chunks) + 1) if is_looping(chunks[:n])), None)


@pytest.mark.parametrize(
    ("period", "looped"), [(1, 200), (8, 200), (9, 100), (40, 160), (120, 480)]
)
def test_a_loop_ends_after_four_rounds_and_later_if_it_is_plain(period, looped):
    assert cut_at(["So", ":", *passage(period) * 300]) == 2 + looped


@pytest.mark.parametrize(
    "chunks",
    [
        passage(1000),
        passage(150) * 3 + ["Done"],
        [" 0", ","] * 90 + ["]"],
        ["[", *["0", ",", " "] * 7, "0", "]", "\n"] * 7,
        [word for n in range(200) for word in (f"{n}", ".", " Add", " one", "\n")],
    ],
    ids=["prose", "three drafts", "a row of zeros", "a grid", "numbered steps"],
)
def test_a_reply_that_gets_somewhere_is_left_alone(chunks):
    assert cut_at(chunks) is None


@pytest.mark.parametrize(
    ("text", "progress"),
    [
        ("".join(f'"key{"_type" * n}": 1,\n' for n in range(60)), False),
        ("我们再算一遍。" * 400, False),
        (", ".join(map(str, range(900))), True),
        ("".join(f"| item {n} | {n * 37 % 101} | in stock |\n" for n in range(200)), True),
        ("Too short to tell.", True),
    ],
    ids=["growing keys", "no spaces", "counting", "a table", "short"],
)
def test_progress_is_told_from_a_loop_that_is_not_exact(text, progress):
    assert makes_progress(text) == progress
