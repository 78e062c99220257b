"""Makes the scripted server call tools, in the pieces that each wire format has."""

import ast
import json
import re

from tests.support.scripted_gates import Reply


def calling(script):
    """A gate for chats with tools. `script(model, prompt)` gives the whole answer, as in
    'find(name="Ann") & find(name="Bo") | Both are in.', where "|" parts the replies."""

    def gate(logged):
        if not logged.body.get("tools"):
            return None
        messages = logged.body["messages"]
        asked = max(n for n, message in enumerate(messages) if message["role"] == "user")
        step = sum(message["role"] == "assistant" for message in messages[asked:])
        answer = script(logged.model, messages[asked]["content"])
        if isinstance(answer, Reply):
            return answer
        reply = answer.split(" | ")[step]
        calls = list(map(_call, reply.split(" & "))) if re.match(r"\w+\(", reply) else []
        form = ollama_stream if logged.path == "/api/chat" else openai_stream
        return Reply(200, form("" if calls else reply, calls))

    return gate


def _call(text):
    call = ast.parse(text, mode="eval").body
    return call.func.id, {each.arg: ast.literal_eval(each.value) for each in call.keywords}


def ollama_stream(text, calls, tokens=20, thinking=""):
    said = [{"thinking": thinking}, {"content": text}] + [
        {
            "tool_calls": [
                {"id": f"c{n}", "function": {"index": n, "name": name, "arguments": given}}
            ]
        }
        for n, (name, given) in enumerate(calls)
    ]
    last = {"done": True, "done_reason": "stop", "eval_count": tokens, "prompt_eval_count": 90}
    lines = [*({"message": message, "done": False} for message in said), last]
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


def openai_stream(text, calls, tokens=20):
    """The calls' arguments come in halves, and take turns."""
    texts = [given if isinstance(given, str) else json.dumps(given) for _, given in calls]
    pieces = [
        *({"index": n, "id": f"c{n}", "function": {"name": c[0]}} for n, c in enumerate(calls)),
        *({"index": n, "function": {"arguments": each[:5]}} for n, each in enumerate(texts)),
        *({"index": n, "function": {"arguments": each[5:]}} for n, each in enumerate(texts)),
    ]
    deltas = [{"content": text}, *({"tool_calls": [piece]} for piece in pieces)]
    return events(deltas, "tool_calls" if calls else "stop", tokens)


def events(deltas, finish="tool_calls", tokens=20):
    lines = [{"choices": [{"delta": delta}]} for delta in deltas]
    lines.append({"choices": [{"delta": {}, "finish_reason": finish}]})
    lines.append({"choices": [], "usage": {"prompt_tokens": 90, "completion_tokens": tokens}})
    return "".join(f"data: {json.dumps(line)}\n\n" for line in lines).encode()
