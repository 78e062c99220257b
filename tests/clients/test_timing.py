"""Against a server of known speed, in a process of its own."""

from statistics import median

import pytest

from bakeoff.clients.connect import connect
from tests.clients.asking import ask
from tests.support.scripted import Model, scripted_process

pytestmark = pytest.mark.timing

TTFT_MS, TPS, TOKENS = 30, 200, 64
SHAPES = {
    "plain": {},
    "role-chunk": {"role_chunk": True},
    "2-per-chunk": {"per_chunk": 2},
    "5-per-chunk": {"per_chunk": 5},
    "16-per-chunk": {"per_chunk": 16},
    "1-then-8-per-chunk": {"first_chunk": 1, "per_chunk": 8},
    "eos-counted": {"tokens": 48},
    "eos-not-counted": {"tokens": 48, "counts_eos": False},
    "no-usage": {"usage": False},
    "reasoning": {"thinking_tokens": 20},
    "reasoning_content": {"thinking_tokens": 20, "thinking_as": "reasoning_content"},
    "inline-think": {"thinking_tokens": 15, "thinking_as": "inline"},
}


@pytest.fixture(scope="module")
def url():
    shapes = SHAPES | {"burst": {"burst": True}}
    models = {name: Model(ttft_ms=TTFT_MS, tps=TPS, **shape) for name, shape in shapes.items()}
    with scripted_process(models) as url:
        yield url


@pytest.mark.parametrize("shape", SHAPES)
async def test_tps_is_within_1_percent_and_ttft_within_3_ms(url, suffix, settings, shape):
    async with connect(url + suffix, settings) as client:
        samples = [await client.chat(ask(model=shape, max_tokens=TOKENS)) for _ in range(5)]

    first_answer_ms = TTFT_MS + (20 / TPS * 1000 if "thinking_tokens" in SHAPES[shape] else 0)
    assert median(s.tps for s in samples) == pytest.approx(TPS, rel=0.01)
    assert median(s.ttft_ms for s in samples) == pytest.approx(TTFT_MS, abs=3)
    assert median(s.first_answer_ms for s in samples) == pytest.approx(first_answer_ms, abs=3)
    assert {s.estimated for s in samples} == {shape == "no-usage"}


async def test_an_answer_in_one_burst_has_a_ttft_but_no_rate(url, suffix, settings):
    async with connect(url + suffix, settings) as client:
        samples = [await client.chat(ask(model="burst", max_tokens=TOKENS)) for _ in range(5)]

    assert [s.tps for s in samples] == [None] * 5
    last_token_ms = TTFT_MS + (TOKENS - 1) / TPS * 1000
    assert median(s.ttft_ms for s in samples) == pytest.approx(last_token_ms, abs=3)
