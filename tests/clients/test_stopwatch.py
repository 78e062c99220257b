import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bakeoff.clients.stopwatch import MAX_ANSWER_CHARS, Frame, Stopwatch
from bakeoff.clients.wire import WireError
from bakeoff.records.sample import Request


def timed(pieces, times=None, on_text=None, **last):
    stopwatch = Stopwatch(Request(model="m", messages=(), max_tokens=500), on_text)
    times = times or [100 + 10 * n for n in range(len(pieces))]
    for ms, piece in zip(times, pieces, strict=True):
        stopwatch.add(ms, piece if isinstance(piece, Frame) else Frame(piece))
    stopwatch.add(times[-1] + 10, Frame(**{"finish": "stop"} | last))
    return stopwatch.sample()


@given(st.integers(1, 16), st.integers(40, 300), st.booleans())
def test_the_rate_is_exact_however_tokens_are_grouped(size, tokens, first_alone):
    ends = [*range(1 if first_alone else size, tokens, size), tokens]
    pieces = [" abc" * (end - start) for start, end in zip([0, *ends], ends, strict=False)]
    sample = timed(pieces, [10 * end for end in ends], finish="length", tokens=tokens)
    assert sample.tps == pytest.approx(100)


def test_a_long_first_word_is_still_one_token():
    sample = timed(["Unquestionably", *"abcdefgh"], tokens=10)
    assert (sample.window_tokens, sample.tps, sample.tokens) == (8, 100, 10)


def test_chunks_that_arrive_together_with_the_first_are_outside_the_window():
    sample = timed(list("abcdef"), [30, 30, 30.01, 40.01, 50.01, 60.01], tokens=6)
    assert (sample.ttft_ms, sample.tps) == (30, pytest.approx(100))


@pytest.mark.parametrize(
    "times", [[50] * 40, [50] * 20 + [52] * 20, [50 + n / 20 for n in range(40)]]
)
def test_a_burst_has_no_rate(times):
    assert timed([f" {n}" for n in range(40)], times, tokens=40).tps is None


def test_an_empty_reply_is_an_answer_with_no_timings():
    sample = timed([""], tokens=1)
    assert (sample.finish, sample.failure, sample.ttft_ms, sample.tps) == ("stop", None, None, None)


def test_reasoning_that_is_counted_but_never_sent_is_not_in_the_rate():
    assert timed(list("abcdef"), tokens=506, thinking_tokens=500).tps == 100


@given(st.lists(st.integers(0, 45), max_size=30))
def test_inline_thinking_is_found_wherever_chunks_split_it(cuts):
    whole = "\n<think>Is 3 < 2? </t no</think>\n\nIt is <b>4."
    cuts = [0, *sorted(cuts), len(whole)]
    shown = {True: "", False: ""}

    def on_text(text, thinking, _):
        shown[thinking] += text

    sample = timed([whole[a:b] for a, b in itertools.pairwise(cuts)], on_text=on_text)
    assert (sample.thinking, sample.text) == ("Is 3 < 2? </t no", "It is <b>4.")
    assert (shown[True], shown[False].strip()) == (sample.thinking, sample.text)


def test_thinking_that_never_closes_leaves_no_answer():
    sample = timed(["<think>", "It is", " 5", "</"], finish="length")
    assert (sample.text, sample.thinking, sample.first_answer_ms) == ("", "It is 5</", None)
    assert sample.ttft_ms == 100


def test_thinking_opened_by_the_chat_template_is_thinking_too():
    sample = timed(["Maybe 5.", "</think>", "\n\n", "4"])
    assert (sample.thinking, sample.text, sample.first_answer_ms) == ("Maybe 5.", "4", 130)


@pytest.mark.parametrize("text", ["Use <think> and </think> tags.", "<th", " <table>", " "])
def test_an_answer_that_only_looks_like_thinking_is_kept_whole(text):
    sample = timed(list(text))
    assert (sample.text, sample.thinking, sample.first_answer_ms) == (text, "", 100)


def test_split_surrogate_pairs_are_joined_and_broken_text_can_be_stored():
    sample = timed(["\ud83d", "\ude00", " \udc00\0"])
    assert sample.text == "😀 \ufffd\ufffd"
    assert "😀" in sample.model_dump_json()


def test_an_endless_answer_is_refused():
    with pytest.raises(WireError, match="1,000,000 characters"):
        timed(["x" * MAX_ANSWER_CHARS, "x"])
