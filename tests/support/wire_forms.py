"""What a scripted model says, and how each wire format spells it."""

import json
import re
import time
from collections.abc import Mapping
from math import floor, log


class _Form:
    """One reply in one wire format. A token is a pair: its text, and whether it is thinking."""

    def __init__(self, logged, model):
        self.logged, self.body, self.model = logged, logged.body, model
        said = [message["content"] for message in self.body.get("messages", ())]
        self.conversation = "\n".join(said) or self.body.get("prompt", "")
        self.prompt_tokens = int(len(self.conversation) / model.chars_per_token) + 1
        self.room = None
        self.written = 0
        self.mark = None

    def reply(self):
        model, kwargs = self.model, self.body.get("chat_template_kwargs", {})
        allowed = (
            kwargs.get("enable_thinking", True) and self.body.get("reasoning_effort") != "none"
        )
        wanted = model.always_thinks or self.body.get("think", allowed)
        thinking = [f" t{n % 1000:03}" for n in range(model.thinking_tokens if wanted else 0)]
        if thinking and model.thinking_as == "inline":
            tokens = [(text, False) for text in ("<thi", "nk>", *thinking, "</th", "ink>", "\n\n")]
        elif thinking and model.thinking_as == "template":
            tokens = [(text, False) for text in (*thinking, "\n", "</think>", "\n\n")]
        else:
            tokens = [(text, True) for text in thinking]
        tokens += [(text, False) for text in self.answer()]
        cap = self.cap if self.cap and self.cap > 0 else len(tokens) + 1
        cap = min(cap, self.room or cap)
        return tokens[:cap], "length" if len(tokens) >= cap else "stop"

    def answer(self):
        model = self.model
        if self.schema:
            mark = model.mark(self.conversation) if callable(model.mark) else model.mark
            if not isinstance(mark, str):
                self.mark, mark = mark, json.dumps(_filled(self.schema, round(mark)))
            return re.findall(r"\d|[^\W\d]+|[^\w]+", mark)
        text, prompt = model.answer, self.logged.prompt
        if callable(text):
            text = text(prompt)
        elif isinstance(text, Mapping):
            text = text.get(prompt, next((text[part] for part in text if part in prompt), None))
        if text is None:
            return [f" w{n % 1000:03}" for n in range(model.tokens)]
        return re.findall(r"\s*\S+|\s+", text)

    def chunk(self, group):
        self.written += len(group)
        if group[0][1] and self.model.thinking_as == "empty":
            return self.delta("", False) | self.usage(self.written, None)
        return self.delta("".join(text for text, _ in group), group[0][1], self.logprobs(group))

    def logprobs(self, group):
        """A mark of 3.7 is written 4, with probability 0.7 against 0.3 for 3."""
        if not self.body.get("logprobs"):
            return None
        entries = []
        for text, _ in group:
            chances = {text: 1.0}
            if self.mark is not None and text.isdigit() and (part := self.mark % 1):
                chances = {str(floor(self.mark)): 1 - part, str(floor(self.mark) + 1): part}
            top = [{"token": token, "logprob": log(chance)} for token, chance in chances.items()]
            entries.append({"token": text, "logprob": log(chances[text]), "top_logprobs": top})
        return entries

    def counted(self, tokens, finish):
        return tokens + (finish == "stop" and self.model.counts_eos)


class OllamaForm(_Form):
    media_type = "application/x-ndjson"
    streams = property(lambda self: self.body.get("stream", True))
    cap = property(lambda self: self.body.get("options", {}).get("num_predict"))
    schema = property(lambda self: isinstance(form := self.body.get("format"), dict) and form)

    @staticmethod
    def error(message):
        return message

    def line(self, value):
        return json.dumps(value).encode() + b"\n"

    def delta(self, text, thinking, logprobs=None):
        said = {"content": "", "thinking": text} if thinking else {"content": text}
        if self.logged.path == "/api/generate":
            said["response"] = said.pop("content")
        else:
            said = {"message": {"role": "assistant"} | said}
        frame = {"model": self.logged.model, "created_at": "2027-01-01T00:00:00Z", "done": False}
        return frame | said | ({"logprobs": logprobs} if logprobs else {})

    def last(self, tokens, finish):
        count = self.counted(tokens, finish)
        figures = {
            "total_duration": int((time.perf_counter() - self.logged.started) * 1e9),
            "load_duration": 1000,
            "prompt_eval_count": self.prompt_tokens,
            "prompt_eval_duration": int(self.model.ttft_ms * 1e6),
            "eval_count": count,
            "eval_duration": int(max(count - 1, 0) / self.model.tps * 1e9),
        }
        told = {name: value for name, value in figures.items() if value and self.model.usage}
        return {"done": True, "done_reason": finish} | told

    def ending(self, tokens, finish):
        return self.line(self.delta("", False) | self.last(tokens, finish))

    def whole(self, tokens, finish):
        answer = [token for token in tokens if not token[1]] or [("", False)]
        return self.chunk(answer) | self.last(len(tokens), finish)


class OpenAIForm(_Form):
    media_type = "text/event-stream"
    streams = property(lambda self: self.body.get("stream", False))
    cap = property(lambda self: self.body.get("max_completion_tokens", self.body.get("max_tokens")))

    @property
    def schema(self):
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")

    @staticmethod
    def error(message):
        return {"message": message, "type": "server_error"}

    def line(self, value):
        lines = json.dumps(value, indent=1 if self.model.folds_events else None).splitlines()
        return "".join(f"data: {line}\n" for line in lines).encode() + b"\n"

    def frame(self, *choices, kind="chat.completion.chunk"):
        head = {"id": "chatcmpl-1", "object": kind, "created": 0, "model": self.logged.model}
        return head | {"choices": [{"index": 0, "finish_reason": None} | one for one in choices]}

    def delta(self, text, thinking, logprobs=None):
        said = {"role": "assistant", self.model.thinking_as if thinking else "content": text}
        if self.model.thinking_as == "blocks":
            blocks = [{"type": "text", "text": text}]
            said = {"content": [{"type": "thinking", "thinking": blocks}] if thinking else blocks}
        return self.frame({"delta": said, "logprobs": logprobs and {"content": logprobs}})

    def usage(self, tokens, finish):
        count = self.counted(tokens, finish)
        counts = {"prompt_tokens": self.prompt_tokens, "completion_tokens": count}
        if self.model.thinking_as == "unsent":
            thought = min(tokens, self.model.thinking_tokens)
            counts["completion_tokens_details"] = {"reasoning_tokens": thought}
        return {"usage": counts | {"total_tokens": self.prompt_tokens + count}}

    def ending(self, tokens, finish):
        reasons = (self.model.finish_reason or {}).items()
        reason = next((why for part, why in reasons if part in self.logged.prompt), finish)
        lines = self.line(self.frame({"delta": {}, "finish_reason": reason}))
        if self.model.usage and self.body.get("stream_options", {}).get("include_usage"):
            lines += self.line(self.frame() | self.usage(tokens, finish))
        return lines + b"data: [DONE]\n\n"

    def whole(self, tokens, finish):
        said = {
            "role": "assistant",
            "content": "".join(t for t, thinking in tokens if not thinking),
        }
        frame = self.frame({"message": said, "finish_reason": finish}, kind="chat.completion")
        return frame | self.usage(len(tokens), finish)


def _filled(schema, mark):
    if "properties" in schema:
        return {name: _filled(part, mark) for name, part in schema["properties"].items()}
    if "enum" in schema:
        return next((one for one in schema["enum"] if str(one) == str(mark)), schema["enum"][0])
    by_type = {"integer": mark, "number": mark, "boolean": True, "array": []}
    return by_type.get(schema.get("type"), "A scripted reason.")
