"""Tools, calls and response formats on both wire formats."""

import json

import pytest

from bakeoff.clients.connect import connect
from bakeoff_judge.messages import Message, Tool, ToolCall
from tests.clients.asking import ask
from tests.support.scripted import Model, ScriptedServer
from tests.support.scripted_calls import events, ollama_stream, openai_stream
from tests.support.scripted_gates import Reply, refusal

TOOLS = (Tool(function={"name": "get_weather"}),)
PARIS = [("get_weather", {"city": "Paris"})]


def calls(sample):
    return [(c.function.name, json.loads(c.function.arguments)) for c in sample.tool_calls]


@pytest.fixture
def chat(settings):
    """The sample for this reply. `chat.sent` is the last request's body."""

    async def chat(reply, suffix="", **fields):
        def gate(logged):
            if logged.method == "POST":
                chat.sent = logged.body
                given = reply(logged.body) if callable(reply) else reply
                return Reply(200, given) if isinstance(given, bytes) else given
            return None

        with ScriptedServer({"m": Model(tokens=3)}) as server:
            server.gate = gate
            async with connect(server.url + suffix, settings) as client:
                return await client.chat(ask(**{"tools": TOOLS} | fields))

    return chat


async def test_every_recorded_stream_is_read_rightly(shared, chat):
    streams = [
        path for path in (shared / "streams").iterdir() if path.suffix in (".sse", ".ndjson")
    ]
    assert len(streams) >= 20
    for path in streams:
        server, kind = path.stem.split(".")
        request = json.loads(path.with_suffix(".request.json").read_text())
        suffix = "/v1" if path.suffix == ".sse" else ""
        sample = await chat(path.read_bytes(), suffix, tools=request.get("tools", ()))
        # With the model's own template, llama-server passes a call on as text.
        as_text = server == "llama-v1-stock" and "tool" in kind
        is_call = kind.endswith("tool-call") and not as_text
        assert (sample.failure, sample.estimated) == (None, False), path.name
        assert sample.finish == ("length" if kind == "think-cut" else "stop"), path.name
        assert calls(sample) == (PARIS if is_call else []), path.name
        assert all(call.id for call in sample.tool_calls), path.name
        assert bool(sample.text) != (is_call or kind == "think-cut"), path.name
        assert (sample.first_answer_ms is None) == (kind == "think-cut"), path.name
        assert ("<tool_call>" in sample.text) == as_text, path.name
        assert bool(sample.thinking) == kind.startswith("think") == bool(sample.thinking_tokens)
        assert "think>" not in sample.text + sample.thinking, path.name
        if kind == "tool-result" and not as_text:
            assert "18" in sample.text, path.name
        if kind == "think-tool-call":
            assert (sample.tokens, sample.thinking_tokens) == (293, 270), path.name


async def test_parallel_calls_are_put_together_and_a_held_back_call_gives_no_rate(chat):
    both = [*PARIS, ("get_weather", {"city": "Zürich"})]
    assert calls(await chat(openai_stream("", both), "/v1")) == both
    sample = await chat(ollama_stream("One moment.", both))
    assert (calls(sample), sample.text, sample.tps) == (both, "One moment.", None)


@pytest.mark.parametrize("mark", [{}, {"index": 0}, {"index": 0, "id": ""}])
async def test_whole_calls_stay_apart_though_their_server_does_not_number_them(chat, mark):
    call = mark | {"function": {"name": "get_weather", "arguments": '{"city": "Paris"}'}}
    assert calls(await chat(events([{"tool_calls": [call]}] * 2), "/v1")) == PARIS * 2


@pytest.mark.parametrize(
    "reply",
    [
        b'{"error": "XML syntax error on line 3: element <parameter> closed by </function>"}\n',
        Reply(500, {"error": "error parsing tool call: raw='{\"maximum context', err=EOF"}),
        refusal("Failed to parse tool call arguments as JSON: parse error at line 1", 500),
        ollama_stream("", [], tokens=25),
    ],
)
async def test_a_call_that_the_server_cannot_read_is_the_models_fault(chat, reply):
    sample = await chat(reply)
    assert (sample.failure, sample.finish, sample.thinking_tokens) == (None, "stop", None)
    assert [call.function.name for call in sample.tool_calls] == [""]


async def test_a_crash_is_not_the_models_fault_for_having_tools(chat):
    assert (await chat(b'{"error": "llama runner process has terminated"}\n')).failure


@pytest.mark.parametrize(
    "reply",
    [
        refusal("registry.ollama.ai/library/m:latest does not support tools"),
        refusal("tools param requires --jinja flag", 500),
        refusal('"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser'),
    ],
)
async def test_a_model_that_cannot_take_tools_says_so(chat, suffix, reply):
    failure = (await chat(reply, suffix)).failure
    assert (failure.kind, "cannot take tools" in failure.message) == ("no_tools", True)


async def test_the_same_call_over_and_over_is_a_loop(chat):
    sample = await chat(ollama_stream("", PARIS * 40), stop_loops=True)
    assert (sample.finish, len(sample.tool_calls)) == ("repeat", 12)


HISTORY = (
    Message(role="user", content="Weather?"),
    Message(
        role="assistant",
        thinking="Hm.",
        tool_calls=[ToolCall(id="c1", function={"name": "get_weather", "arguments": {"a": 1}})],
    ),
    Message(role="tool", content="Sunny", tool_call_id="c1"),
)


async def test_calls_and_results_are_sent_back_as_each_format_wants_them(chat):
    await chat(ollama_stream("Sunny.", []), messages=HISTORY)
    _, called, result = chat.sent["messages"]
    assert chat.sent["tools"] == [{"type": "function", "function": {"name": "get_weather"}}]
    assert called["tool_calls"][0]["function"] == {"name": "get_weather", "arguments": {"a": 1}}
    assert (called["thinking"], result["tool_name"]) == ("Hm.", "get_weather")

    await chat(openai_stream("Sunny.", []), "/v1", messages=HISTORY)
    _, called, result = chat.sent["messages"]
    assert called["tool_calls"][0]["function"]["arguments"] == '{"a": 1}'
    assert called["reasoning_content"] == "Hm."
    assert result == {"role": "tool", "content": "Sunny", "tool_call_id": "c1"}


async def test_a_server_that_refuses_past_thinking_is_asked_without_it(chat):
    def strict(body):
        if "reasoning_content" in body["messages"][1]:
            return refusal("property 'reasoning_content' is unsupported")
        return openai_stream("Sunny.", [])

    assert (await chat(strict, "/v1", messages=HISTORY)).text == "Sunny."


SCHEMA = {"type": "object", "properties": {"a": {"type": "integer"}}}


@pytest.mark.parametrize(
    ("stated", "for_ollama"),
    [
        ({"type": "text"}, None),
        ({"type": "json_object"}, "json"),
        ({"type": "json_schema", "json_schema": {"name": "a", "schema": SCHEMA}}, SCHEMA),
    ],
)
async def test_a_response_format_is_sent_and_never_given_up(chat, stated, for_ollama):
    await chat(ollama_stream("{}", []), tools=(), response_format=stated)
    assert (chat.sent.get("format"), "tools" in chat.sent) == (for_ollama, False)
    sample = await chat(refusal("response_format is not supported"), "/v1", response_format=stated)
    assert (chat.sent["response_format"], sample.failure.kind) == (stated, "refused")
