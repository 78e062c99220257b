import asyncio
import json
import math
import random

import pytest

from bakeoff_judge.audit import MAX_PAIRS, Pair, audit_judge, built_in_pairs, read_pairs
from bakeoff_judge.errors import InputError
from bakeoff_judge.grades import CRITERIA
from bakeoff_judge.rubric import Reply

SHORT, FULL = built_in_pairs(short=True), built_in_pairs(short=False)
GOOD = {pair.better for pair in FULL}
ROW = {"input": "Hi?", "output_1": "Go away.", "output_2": "Hello.", "label": 2}


@pytest.fixture
def audit(verdict):
    """Audits a judge that gives `mark(answer)`, which may be fractional, or None for nonsense."""

    async def audit(mark, pairs=SHORT, **options):
        async def ask(question):
            given = mark(question.user.partition("Response: ")[2].rpartition("\n\n")[0])
            if given is None:
                return Reply(text="I like it.")
            low = math.floor(given)
            odds = {str(n): p for n, p in {low: low + 1 - given, low + 1: given - low}.items() if p}
            return verdict(low, dict.fromkeys(CRITERIA, odds))

        return await audit_judge(ask, pairs, source="test", **options)

    return audit


@pytest.mark.parametrize("pairs", [SHORT, FULL], ids=["short", "full"])
async def test_a_discerning_judge_is_trusted_and_length_gets_half(audit, pairs):
    done = []
    result = await audit(lambda a: 4 if a in GOOD else 3, pairs, on_pair=lambda: done.append(1))
    assert result.trusted
    assert result.right == result.pairs == len(done) == result.longer_right * 2 == len(pairs)


@pytest.mark.parametrize("pairs", [SHORT, FULL], ids=["short", "full"])
@pytest.mark.parametrize(
    ("mark", "shares"),
    [
        pytest.param(lambda a: 4, (0, 1, 0), id="all alike"),
        pytest.param(lambda a: 2 if a in GOOD else 5, (0, 0, 0), id="backwards"),
        pytest.param(lambda a: 1 + 4 * len(a) / (len(a) + 20), (0.5, 0, 0), id="by length"),
        pytest.param(lambda a: None, (0, 0, 1), id="unreadable"),
    ],
)
async def test_a_judge_that_cannot_tell_is_distrusted(audit, pairs, mark, shares):
    result = await audit(mark, pairs)
    assert not result.trusted
    assert [result.right, result.tied, result.ungraded] == [len(pairs) * s for s in shares]


async def test_a_judge_that_marks_at_random_rarely_passes_the_short_form(audit, monkeypatch):
    monkeypatch.setattr("bakeoff_judge.audit._SHUFFLES", 300)
    chance = random.Random(1)
    passed = [(await audit(lambda _: chance.uniform(1, 5))).trusted for _ in range(200)]
    assert sum(passed) <= 10


@pytest.mark.parametrize(("right", "trusted"), [(14, False), (16, True)])
async def test_a_majority_must_be_too_large_for_luck(audit, right, trusted):
    # By the sign test, luck gets 14 of 20 right 5.8% of the time, and 16 0.6%.
    pairs = [Pair(prompt=f"{n}?", better=f"{4 if n < right else 2}", worse="3") for n in range(20)]
    assert (await audit(int, pairs)).trusted is trusted


async def test_the_short_form_asks_eight_short_questions_in_turn_with_the_users_prompt(verdict):
    questions, busy = [], asyncio.Lock()

    async def ask(question):
        assert not busy.locked()
        async with busy:
            await asyncio.sleep(0)
        questions.append(question)
        return verdict()

    await audit_judge(ask, SHORT, source="test", prompt="Be harsh.")
    assert len(questions) == 8
    for question in questions:
        assert len(question.user) < 200 and question.system.startswith("Be harsh.")
        assert "reason" not in question.json_schema["properties"]


async def test_a_failure_passes_through_as_it_is_and_stops_the_other_calls():
    waiting = 0

    async def ask(question):
        nonlocal waiting
        if FULL[0].better in question.user:
            await asyncio.sleep(0)
            raise ConnectionError
        waiting += 1
        try:
            await asyncio.Event().wait()
        finally:
            waiting -= 1

    with pytest.raises(ConnectionError):
        await audit_judge(ask, FULL, source="test")
    assert waiting == 0


@pytest.mark.parametrize(
    ("name", "count", "longer"),
    [("llmbar_natural.json", 50, 29), ("mt_bench_human_pairs.json", 108, 75)],
)
async def test_published_files_give_their_known_length_baseline(audit, shared, name, count, longer):
    # One MT-Bench pair is equally long, and a tie is not right.
    result = await audit(lambda _: 3, read_pairs(name, (shared / "data" / name).read_bytes()))
    assert (result.pairs, result.longer_right) == (count, longer)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("pairs.json", json.dumps([ROW]).encode("utf-16")),
        ("pairs.jsonl", json.dumps(ROW | {"label": "2"}).encode("utf-8-sig") + b"\r\n\r\n"),
        ("pairs.json", json.dumps([{key.title(): value for key, value in ROW.items()}]).encode()),
    ],
)
def test_pairs_are_read_however_they_were_saved(name, data):
    assert read_pairs(name, data) == (Pair(prompt="Hi?", better="Hello.", worse="Go away."),)


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ([], "holds 0 pairs"),
        ([ROW] * (MAX_PAIRS + 1), "2,001 pairs"),
        ([ROW, ROW | {"label": 0}], 'pair 2: set "label" to 1 or 2'),
        ([ROW | {"output_2": None}], 'pair 1 has no text for "output_2"'),
        ([ROW | {"input": " "}], 'pair 1: "input" is empty'),
        (["Hi?"], 'pair 1 has no text for "input"'),
    ],
)
def test_a_bad_file_is_refused_with_the_place_and_the_remedy(document, message):
    with pytest.raises(InputError, match=message):
        read_pairs("pairs.json", json.dumps(document).encode())
