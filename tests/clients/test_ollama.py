import asyncio
import json
from contextlib import closing

import pytest

from bakeoff.clients.connect import connect
from bakeoff.clients.names import canonical_name, not_found
from bakeoff.records.errors import BakeoffError, InputError, NotFoundError
from bakeoff.records.sample import Options
from tests.clients.asking import ask, canned, ndjson
from tests.support.scripted import Model, ScriptedServer


async def test_the_load_and_the_chat_state_the_same_options(settings):
    request = ask(options=Options(num_ctx=2048, num_thread=1), think=False, max_tokens=3)
    with ScriptedServer({"m": Model(load_s=0.05, gpu_share=0.5)}) as server:
        async with connect(server.url, settings) as client:
            assert await client.load(request) >= 0.05
            assert await client.load(request) is None
            await client.chat(request)
            held = await client.residency("M:latest")
            await client.unload("m")
            assert await client.residency("m") is None

    load, _, chat = (logged.body for logged in server.requests if logged.path == "/api/chat")
    assert load | {"messages": chat["messages"], "stream": True} == chat
    assert chat["truncate"] is chat["shift"] is chat["think"] is False
    assert chat["options"].items() >= {"repeat_penalty": 1, "seed": 1, "num_predict": 3}.items()
    assert (held.context, held.gpu_bytes * 2, server.loads) == (2048, held.size_bytes, ["m"])


async def test_a_model_is_described_and_a_remote_one_is_not_asked_about(settings):
    with ScriptedServer({"m": Model(digest="abc"), "far": Model(remote=True)}) as server:
        async with connect(server.url, settings) as client:
            model, far = await client.describe("m"), await client.describe("far")

    assert (model.digest, model.capabilities, model.remote) == ("abc", ("completion",), False)
    assert model.kv_bytes_per_token == 30 * 3 * (64 + 64) * 2
    assert far.remote
    assert [logged.path for logged in server.requests].count("/api/show") == 1


@pytest.mark.parametrize(
    ("figures", "rate"),
    [({"eval_count": 11, "eval_duration": 10**9}, 10), ({"eval_count": 1}, None), ({}, None)],
)
async def test_the_servers_rate_leaves_out_the_first_token(settings, figures, rate):
    last = {"message": {"content": "Hi"}, "done": True, "done_reason": "stop"} | figures
    async with canned(ndjson(last)) as (url, _), connect(url, settings) as client:
        assert (await client.chat(ask())).server_tps == rate


@pytest.mark.parametrize(
    ("name", "insecure"),
    [("127.0.0.1:5000/library/m:1", True), ("hf.co/a/b", False), ("localhost/m", False)],
)
async def test_a_pull_sums_its_layers_and_is_insecure_only_on_loopback(settings, name, insecure):
    lines = ndjson(
        {"status": "pulling manifest"},
        {"status": "pulling a", "digest": "a", "total": 100},
        {"status": "pulling a", "digest": "a", "total": 100, "completed": 100},
        {"status": "pulling b", "digest": "b", "total": 10, "completed": 4},
        {"status": "success"},
    )
    seen = []
    async with canned(lines) as (url, got), connect(url, settings) as client:
        await client.pull(name, seen.append)

    sizes = [(step.completed_bytes, step.total_bytes) for step in seen[:4]]
    assert sizes == [(None, None), (0, 100), (100, 100), (104, 110)]
    assert json.loads(got[0][1])["insecure"] is insecure


@pytest.mark.parametrize(
    ("last", "error", "words"),
    [
        ({"error": "pull model manifest: file does not exist"}, NotFoundError, "no model m"),
        ({"error": "write: no space left on device"}, BakeoffError, "no space left"),
        ({"status": "verifying sha256 digest"}, BakeoffError, "stopped before"),
    ],
)
async def test_a_pull_without_success_fails(settings, last, error, words):
    async with canned(ndjson(last)) as (url, _), connect(url, settings) as client:
        with pytest.raises(error, match=words):
            await client.pull("m", lambda _: None)


async def test_deleting_a_missing_model_offers_the_near_names(settings):
    with ScriptedServer({"gemma3:4b": Model(), "phi": Model()}) as server:
        async with connect(server.url, settings) as client:
            await client.delete("phi")
            with pytest.raises(NotFoundError, match="did you mean gemma3:4b"):
                await client.delete("gema3:4b")
    assert list(server.models) == ["gemma3:4b"]


@pytest.mark.parametrize(
    ("name", "canonical"),
    [
        ("Llama3.2", "llama3.2:latest"),
        ("registry.ollama.ai/library/phi:3b", "phi:3b"),
        ("hf.co/User/Repo-GGUF:Q4_K_M", "hf.co/user/repo-gguf:q4_k_m"),
        ("127.0.0.1:5000/library/m", "127.0.0.1:5000/library/m:latest"),
        ("word-cloud", "word-cloud:latest"),
    ],
)
def test_every_spelling_of_a_name_has_one_form(name, canonical):
    assert canonical_name(name) == canonical


@pytest.mark.parametrize(
    "name", ["", "a b", "../x", "a/b/c/d", "m:", "-m", "m" * 81, "é", "m:cloud", "m:120b-Cloud"]
)
def test_invalid_and_cloud_names_are_refused(name):
    with pytest.raises(InputError):
        canonical_name(name)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("jugde", "did you mean judge:latest?"),
        ("god:latest", "did you mean good:latest?"),
        ("phi", "choose from judge:latest, good:latest."),
    ],
)
def test_a_misspelt_name_is_matched_without_its_tag(name, words):
    assert str(not_found(name, ["judge:latest", "good:latest"])).endswith(words)


async def test_a_chat_outside_a_run_does_not_keep_its_model_loaded_for_ever(settings):
    with ScriptedServer({"m": Model(tokens=1)}) as server:
        async with connect(server.url, settings) as client:
            await client.chat(ask())
            await client.chat(ask(options=Options(num_ctx=2048)))
    assert [chat.body.get("keep_alive") for chat in server.chats] == [None, -1]


async def test_a_pull_that_only_repeats_its_progress_is_given_up(settings):
    async def repeat(reader, writer):
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        with closing(writer):
            if b"/api/version" in await reader.readuntil(b"\r\n\r\n"):
                writer.write(b'{"version": "0.24.0"}')
                return
            while not writer.is_closing():
                writer.write(b'{"status": "pulling a", "total": 9, "completed": 1}\n')
                await asyncio.sleep(0.02)

    impatient = settings.model_copy(update={"stall_seconds": 1})
    async with await asyncio.start_server(repeat, "127.0.0.1", 0) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        async with connect(url, impatient) as client:
            with pytest.raises(BakeoffError, match="no progress"):
                await client.pull("m", lambda _: None)
