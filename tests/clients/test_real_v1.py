"""Real Ollama behind its OpenAI-compatible API, which gives it a context of 4096."""

import pytest

from bakeoff.clients.connect import connect
from bakeoff.records.sample import Message, Request
from bakeoff.runtimes.choice import choose_runtime
from bakeoff.runtimes.protocol import ServerSpec
from bakeoff.telemetry.machine import describe_machine
from tests.support.lab import STORED_SMALL

pytestmark = pytest.mark.real


@pytest.mark.parametrize(
    ("words", "kind"), [([1000], None), ([4200], "too_long"), ([4200, 2, 5], "too_long")]
)
async def test_words_or_turns_that_ollama_drops_are_a_failure(lab_settings, words, kind):
    runtime = await choose_runtime(lab_settings, "process", await describe_machine())
    roles = ("user", "assistant", "user")
    turns = [Message(role=r, content="word " * n) for r, n in zip(roles, words, strict=False)]
    async with (
        runtime.serve(ServerSpec("run-1", "entrant")) as server,
        connect(f"{server.client._wire.url}/v1", lab_settings) as client,
    ):
        sample = await client.chat(Request(model=STORED_SMALL, messages=turns, max_tokens=4))
    assert (sample.failure and sample.failure.kind) == kind
