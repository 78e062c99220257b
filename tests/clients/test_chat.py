import asyncio
import json
import shutil
import ssl
import subprocess
import threading
from contextlib import suppress

import pytest

from bakeoff.clients.connect import connect
from bakeoff.clients.wire import MAX_BODY_BYTES
from bakeoff.records.errors import BakeoffError, InputError, NotFoundError
from tests.clients.asking import ask, canned, ndjson, reply
from tests.support.scripted import Model, ScriptedServer


@pytest.mark.parametrize("spelling", ["reasoning", "reasoning_content", "thinking", "inline"])
async def test_thinking_is_kept_apart_from_the_answer(serving, spelling):
    shown = []
    async with serving(Model(answer="It is 4.", thinking_tokens=2, thinking_as=spelling)) as (_, c):
        sample = await c.chat(ask(), lambda text, thinking, _: shown.append((text, thinking)))

    assert (sample.text, sample.thinking, sample.finish) == ("It is 4.", "t000 t001", "stop")
    assert "".join(text for text, thinking in shown if thinking) == " t000 t001"
    assert sample.thinking_tokens >= 2


async def test_each_chunk_is_shown_with_the_time_at_which_it_arrived(serving):
    arrivals = []
    async with serving(Model(tps=100, tokens=20)) as (_, client):
        sample = await client.chat(ask(max_tokens=20), lambda *chunk: arrivals.append(chunk[2]))
    assert len(arrivals) == 20
    assert arrivals == sorted(arrivals)
    assert arrivals[0] == sample.ttft_ms
    assert sample.window_ms <= arrivals[-1] - arrivals[0] < sample.total_ms


async def test_thinking_that_uses_up_the_cap_leaves_no_first_answer(serving):
    async with serving(Model(thinking_tokens=50)) as (_, client):
        sample = await client.chat(ask(max_tokens=10))
    assert (sample.text, sample.finish, sample.first_answer_ms) == ("", "length", None)
    assert sample.thinking_tokens == sample.tokens == 10


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        ("cut", "cut"),
        ("drop", "cut"),
        ("error", "crashed"),
        ("stall", "stalled"),
        ("trickle", "stalled"),
        ("garbage", "garbled"),
        ("flood", "garbled"),
    ],
)
async def test_a_broken_stream_is_a_named_failure_with_its_text(serving, fault, kind):
    limits = {"stall": {"stall_seconds": 1}, "trickle": {"request_seconds": 1}}
    async with serving(**limits.get(fault, {})) as (server, client):
        server.fail(fault)
        sample, following = await client.chat(ask()), await client.chat(ask())

    assert (sample.failure.kind, sample.finish, sample.tps) == (kind, None, None)
    assert sample.text.startswith(" w000 w001 w002")
    assert (following.failure, following.finish) == (None, "stop")


async def test_a_server_that_dies_is_then_unreachable(serving):
    async with serving() as (server, client):
        server.fail("die")
        kinds = [(await client.chat(ask())).failure.kind for _ in range(2)]
        with pytest.raises(BakeoffError, match="is the server running"):
            await client.models()
    assert kinds == ["cut", "unreachable"]


async def test_an_abort_after_equal_tokens_is_the_models_own_ending(serving):
    async with serving() as (server, client):
        server.fail("repeat")
        sample = await client.chat(ask())
    assert (sample.finish, sample.failure, sample.tps) == ("repeat", None, None)


async def test_a_loop_is_hung_up_on_only_when_asked(serving):
    async with serving(Model(answer="Let me see." + " It is not so." * 250)) as (_, client):
        cut = await client.chat(ask(max_tokens=900, stop_loops=True))
        whole = await client.chat(ask(max_tokens=900))
    assert (cut.finish, cut.failure, cut.tokens, cut.tps) == ("repeat", None, 203, None)
    assert (whole.finish, whole.tokens) == ("length", 900)
    assert whole.text.startswith(cut.text)


async def test_a_prompt_longer_than_the_context_is_named_so(serving):
    async with serving(Model(context=256)) as (_, client):
        assert (await client.chat(ask("word " * 500))).failure.kind == "too_long"


@pytest.mark.parametrize(
    "error",
    [
        {"error": {"message": "request (9000 tokens) exceeds the available context size (4096)"}},
        {"object": "error", "message": "This model's maximum context length is 4096 tokens."},
        {"error": "Tokens to keep from the prompt is greater than the context length"},
    ],
    ids=["llama-server", "vLLM", "LM Studio"],
)
async def test_each_servers_words_for_a_long_prompt_are_understood(settings, error):
    async with canned(reply(error, 400)) as (url, _), connect(f"{url}/v1", settings) as client:
        assert (await client.chat(ask())).failure.kind == "too_long"


async def test_a_stream_that_stops_in_mid_line_is_cut(settings):
    stream = reply(b'{"message": {"content": "Half"}, "done": false}\n{"message": {"con')
    async with canned(stream) as (url, _), connect(url, settings) as client:
        sample = await client.chat(ask())
    assert (sample.failure.kind, sample.text) == ("cut", "Half")


@pytest.mark.parametrize(
    "stream",
    [
        ndjson([1]),
        ndjson({"message": {"content": 7}, "done": False, "choices": [{"delta": {"content": 7}}]}),
        ndjson({"message": "x", "choices": "x"}),
        reply(b"[" * 100_000 + b"\n"),
        reply(b"<html>\n"),
        b"SSH-2.0-Other\r\n\r\n",
        b"",
    ],
    ids=range(7),
)
async def test_what_is_no_model_server_fails_without_a_traceback(settings, suffix, stream):
    async with canned(stream, stream) as (url, _), connect(url + suffix, settings) as client:
        assert (await client.chat(ask())).failure.kind in ("garbled", "unreachable")
        with pytest.raises(BakeoffError):
            await client.models()


async def test_a_reply_past_the_limit_is_refused_by_its_size(settings):
    async with canned(reply(b" " * (MAX_BODY_BYTES + 1))) as (url, _), connect(url, settings) as c:
        with pytest.raises(BakeoffError, match="passed 32 MiB"):
            await c.models()


async def test_server_sent_events_may_have_comments_and_crlf(settings):
    stream = (
        b': ping\r\n\r\nevent: chunk\r\ndata:{"choices":[{"delta":{"content":"Hi"}}]}\r\n\r\n'
        b'data: {"choices":[{"delta":null,"finish_reason":"stop"}],"usage":null}'
    )
    async with canned(reply(stream)) as (url, _), connect(f"{url}/v1", settings) as client:
        sample = await client.chat(ask())
    assert (sample.text, sample.finish, sample.estimated) == ("Hi", "stop", True)


async def test_a_schema_and_logprobs_reach_the_judge(serving):
    schema = {"type": "object", "properties": {"depth": {"type": "integer"}}}
    async with serving(Model(mark=3.5)) as (_, client):
        sample = await client.chat(ask(json_schema=schema, top_logprobs=5))

    assert json.loads(sample.text) == {"depth": 4}
    assert "".join(choice.token for choice in sample.logprobs) == sample.text
    assert sample.logprobs[-2].alternatives == pytest.approx({"3": -0.693, "4": -0.693}, abs=1e-3)


async def test_64_chats_run_at_once_and_keep_their_own_answers(serving):
    everyone = threading.Barrier(64, timeout=30)

    def answer(prompt):
        everyone.wait()
        return f"{prompt} back"

    async with serving(Model(answer=answer)) as (server, c):
        samples = await asyncio.gather(*(c.chat(ask(str(n))) for n in range(64)))
    assert [sample.text for sample in samples] == [f"{n} back" for n in range(64)]
    assert server.peak == 64


async def test_cancelling_a_chat_hangs_up_on_the_server(serving):
    async with serving(Model(tps=20, tokens=10_000)) as (server, client):
        started = asyncio.Event()
        chat = asyncio.create_task(client.chat(ask(), lambda *_: started.set()))
        await started.wait()
        chat.cancel()
        async with asyncio.timeout(5):
            while not server.chats[0].ended:
                await asyncio.sleep(0.02)
    assert chat.cancelled()


async def test_only_an_exact_name_is_a_match(settings, suffix):
    with ScriptedServer({"llama3.2:3b": Model(), "phi:latest": Model()}) as server:
        async with connect(server.url + suffix, settings) as client:
            assert (await client.describe("Phi")).name == "phi:latest"
            with pytest.raises(NotFoundError, match=r"did you mean llama3\.2:3b"):
                await client.describe("llama3")


async def test_a_key_is_sent_and_never_repeated(settings, suffix):
    with ScriptedServer({"m": Model()}, key="right-key") as server:
        async with connect(server.url + suffix, settings, "right-key\n") as client:
            assert (await client.chat(ask(max_tokens=2))).failure is None
        async with connect(server.url + suffix, settings, "wrong-key") as client:
            message = (await client.chat(ask())).failure.message
    assert "check the key" in message
    assert "wrong-key" not in message


async def test_a_key_that_cannot_be_a_header_is_refused_unquoted(settings):
    with pytest.raises(InputError) as refusal:
        async with connect("http://127.0.0.1:1", settings, "sec\nret"):
            pass
    assert "sec" not in str(refusal.value)


async def test_neither_redirects_nor_proxies_are_followed(settings, suffix, monkeypatch):
    with ScriptedServer() as elsewhere:
        monkeypatch.setenv("http_proxy", elsewhere.url)
        monkeypatch.setenv("no_proxy", "")
        moved = reply(b"", 307, f"Location: {elsewhere.url}/api/chat\r\n")
        async with canned(moved) as (url, _), connect(url + suffix, settings) as client:
            sample = await client.chat(ask())
    assert "redirects" in sample.failure.message
    assert not elsewhere.requests


async def test_a_connection_closed_unannounced_costs_no_answer(settings):
    async def answer_once(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(ndjson({"choices": [{"delta": {"content": "Hi"}, "finish_reason": "stop"}]}))
        with suppress(asyncio.IncompleteReadError):
            await reader.readuntil(b"POST ")
        writer.close()

    async with await asyncio.start_server(answer_once, "127.0.0.1", 0) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        async with connect(url, settings) as client:
            assert [(await client.chat(ask())).text for _ in range(3)] == ["Hi"] * 3


async def test_broken_text_from_either_side_can_be_sent_and_stored(settings, suffix):
    with ScriptedServer(
        {"m": Model(answer=lambda prompt: prompt), "x\ud800": Model(digest="a")}
    ) as server:
        async with connect(server.url + suffix, settings) as client:
            sample, models = await client.chat(ask("a\ud800\0")), await client.models()
    assert sample.text == "a\ufffd\ufffd"
    assert "x\ufffd" in models[1].model_dump_json()


async def test_https_is_refused_until_its_certificate_is_trusted(settings, tmp_path, monkeypatch):
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    pem = tmp_path / "both.pem"
    make = "req -x509 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -newkey rsa:2048"
    subprocess.run(["openssl", *make.split(), "-keyout", pem, "-out", pem], capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(pem)
    stream = ndjson({"message": {"content": "Hi"}, "done": True, "done_reason": "stop"})

    async with canned(stream, ssl=context) as (url, _):
        async with connect(url, settings) as client:
            assert "CERTIFICATE_VERIFY_FAILED" in (await client.chat(ask())).failure.message
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        async with connect(url, settings) as client:
            assert (await client.chat(ask())).text == "Hi"
