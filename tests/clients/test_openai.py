import json

import pytest

from bakeoff.clients.connect import connect
from tests.clients.asking import ask, canned, ndjson, reply
from tests.support.scripted import Model, ScriptedServer


async def test_fields_that_a_strict_server_refuses_are_dropped_once_and_for_all(settings):
    with ScriptedServer({"m": Model(tokens=2)}, unknown_fields=("top_k", "min_p")) as server:
        async with connect(server.openai_url, settings) as client:
            samples = [await client.chat(ask()) for _ in range(2)]

    assert [sample.finish for sample in samples] == ["stop", "stop"]
    assert len(server.requests) == 4
    assert server.chats[-1].body.keys() >= {"temperature", "seed", "repeat_penalty"}


async def test_a_refusal_of_something_essential_is_a_failure(settings):
    with ScriptedServer({"m": Model()}, unknown_fields=("stream",)) as server:
        async with connect(server.openai_url, settings) as client:
            assert "argument: stream" in (await client.chat(ask())).failure.message
    assert (len(server.requests), client.refused) == (1, set())


async def test_the_cap_is_renamed_for_a_server_that_asks_for_it(settings):
    refusal = reply({"error": {"message": "Use 'max_completion_tokens', not 'max_tokens'."}}, 400)
    answer = ndjson({"choices": [{"delta": {"content": "Hi"}, "finish_reason": "stop"}]})
    async with canned(refusal, answer) as (url, got), connect(f"{url}/v1", settings) as client:
        assert (await client.chat(ask(max_tokens=7))).text == "Hi"

    body = json.loads(got[1][1])
    assert (body["max_completion_tokens"], "max_tokens" in body) == (7, False)


async def test_llama_server_tells_its_build_context_and_quantization(settings):
    meta = {"n_ctx_train": 8192, "n_params": 361_821_120, "size": 384_000_000}
    listed = reply({"data": [{"id": "m", "owned_by": "llamacpp", "meta": meta}]})
    props = reply(
        {
            "build_info": "b7000-abc",
            "model_path": "/models/SmolLM2-360M-Q4_K_M.gguf",
            "default_generation_settings": {"n_ctx": 2048},
        }
    )
    async with canned(*[listed, props] * 2) as (url, got), connect(f"{url}/v1", settings) as client:
        version, model = await client.version(), await client.describe("m")

    assert got[1][0].startswith("GET /props ")
    assert version == "llama.cpp b7000-abc"
    assert (model.quantization, model.parameter_size) == ("Q4_K_M", "362M")
    assert (model.trained_context, model.parameters) == (8192, "num_ctx 2048")


@pytest.mark.parametrize(("context", "kind"), [(4096, "too_long"), (8192, None)])
async def test_a_prompt_that_ollama_cut_to_its_context_is_a_failure(settings, context, kind):
    choices = [{"delta": {"content": "Hi"}, "finish_reason": "stop"}]
    answer = ndjson({"choices": choices, "usage": {"prompt_tokens": 4096, "completion_tokens": 1}})
    running = reply({"models": [{"name": "m:latest", "context_length": context}]})
    async with canned(answer, running) as (url, _), connect(f"{url}/v1", settings) as client:
        failure = (await client.chat(ask())).failure
    assert (failure and failure.kind) == kind


@pytest.mark.parametrize(("words", "requests"), [(9, 1), (600, 2)])
async def test_a_prompt_that_must_have_fitted_is_not_sent_again(settings, words, requests):
    answer = ndjson({"choices": [{"delta": {"content": "Hi"}, "finish_reason": "stop"}]})
    running = reply({"models": [{"name": "m:latest", "context_length": 4096}]})
    async with canned(answer, running) as (url, got), connect(f"{url}/v1", settings) as client:
        assert (await client.chat(ask("word " * words))).text == "Hi"
    assert len(got) == requests
