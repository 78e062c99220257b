"""OpenAI-compatible servers, such as llama-server, vLLM and LM Studio."""

import asyncio
import re
from contextlib import suppress
from typing import Any, Literal

from bakeoff.clients.calls import ollama_messages, tools_of
from bakeoff.clients.dialect import chat_body, fields_to_drop, settings_lost
from bakeoff.clients.frames import call_pieces, count_of, rate_of, text_of, time_chat, token_choices
from bakeoff.clients.names import name_key, not_found
from bakeoff.clients.protocol import Client, OnText
from bakeoff.clients.router import Router, is_routed
from bakeoff.clients.stopwatch import Frame
from bakeoff.clients.wire import Wire, WireError, storable
from bakeoff.records.models import ModelInfo, Residency
from bakeoff.records.sample import Failure, Request, Sample

_CONTEXT_FLAGS = {"llamacpp": "llama-server's -c", "vllm": "vLLM's --max-model-len"}
# OpenAI's refusal where a model's hidden reasoning has used up the cap.
_CAP_REACHED = "output limit was reached"
_LEAST_CONTEXT = 2048
_TEMPLATE_TOKENS = 64
_QUANTIZATION = re.compile(
    r"(?<![a-z0-9])(I?Q\d(?:_[A-Z0-9]{1,3})+|B?F16|F32|MXFP4)(?![a-z0-9])", re.I
)


class OpenAIClient(Client):
    """Such a server does not tell a model's memory, and only a router lets us load and unload."""

    api = "openai"

    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._wire.more_context = "raise it on the server, or shorten the prompt"
        self._dropped: set[str] = set()
        self._absent: set[str] = set()
        self._router = Router(wire, self._beside("models"))
        self._routed: bool | None = None

    async def chat(self, request: Request, on_text: OnText | None = None) -> Sample:
        sample = await self._chat(request, on_text)
        if sample.failure is None and await self._was_cut_by_ollama(request, sample):
            message = (
                "Ollama cut the prompt to fit its context; give its address without /v1, "
                "so that the context can be set."
            )
            return Sample(failure=Failure(kind="too_long", message=message))
        return sample

    async def _was_cut_by_ollama(self, request: Request, sample: Sample) -> bool:
        """Through this API it drops turns or words and says nothing. Its own API can refuse."""
        texts = [*(m.text for m in request.messages), *(t.model_dump_json() for t in request.tools)]
        sent = sum(len(storable(text).encode()) + _TEMPLATE_TOKENS for text in texts)
        at_most = max(sent, sample.prompt_tokens or 0)
        if at_most < _LEAST_CONTEXT:
            return False
        context = await self._ollama_context(request.model)
        if not context or at_most < context:
            return False
        if sample.prompt_tokens == context:
            return True
        body = {
            "model": request.model,
            "messages": ollama_messages(request.messages),
            "tools": tools_of(request),
            "options": {"num_predict": 1},
            "stream": False,
            "truncate": False,
        }
        try:
            await self._wire.json("POST", self._beside("api/chat"), body, slow=True)
        except WireError as error:
            return error.kind == "too_long"
        return False

    async def _ollama_context(self, model: str) -> int | None:
        running = (await self._extra("api/ps")).get("models") or ()
        with self._wire.parsing():
            ours = (each for each in running if name_key(each["name"]) == name_key(model))
            return next((count_of(each.get("context_length")) for each in ours), None)

    async def _chat(self, request: Request, on_text: OnText | None) -> Sample:
        dropped, uncapped = set(self._dropped), set[str]()
        while True:
            body = chat_body(request, dropped | uncapped)
            sample, error = await time_chat(
                self._wire, "chat/completions", body, _frame, request, on_text
            )
            cap = request.max_tokens
            if error and _CAP_REACHED in str(error):
                sample = Sample(finish="length", tokens=cap, thinking_tokens=cap)
            elif error and error.kind == "too_long":
                # vLLM refuses a cap that the context has no room for. With none, it gives the rest.
                if uncapped or not re.search(rf"\b{cap}\b", str(error)):
                    return sample
                uncapped = {"max_tokens", "max_completion_tokens"}
                continue
            elif error and error.status in (400, 422):
                named = fields_to_drop(error.body, body, request) - dropped
                if error.kind == "no_tools" or not named:
                    return sample
                dropped |= named
                continue
            self._dropped |= dropped
            self.refused |= settings_lost(request, dropped)
            return sample

    async def version(self) -> str | None:
        owners = [entry.get("owned_by") for entry in await self._listed()]
        for owner, name, path, field in (
            ("llamacpp", "llama.cpp", "props", "build_info"),
            ("vllm", "vLLM", "version", "version"),
        ):
            if owner in owners and (version := (await self._extra(path)).get(field)):
                return f"{name} {version}"
        return None

    async def models(self) -> list[ModelInfo]:
        listed = await self._listed()
        with self._wire.parsing():
            return [_model(entry, {}) for entry in listed]

    async def describe(self, model: str) -> ModelInfo:
        listed = await self._listed()
        with self._wire.parsing():
            matches = [entry for entry in listed if entry["id"] == model] or [
                entry
                for entry in listed
                if name_key(model) in map(name_key, (entry["id"], *(entry.get("aliases") or ())))
            ]
            if not matches:
                raise not_found(model, (entry["id"] for entry in listed))
            alone = len(listed) == 1 and matches[0].get("owned_by") == "llamacpp"
            props = await self._extra("props") if alone and not self._routed else {}
            return _model(matches[0], props)

    async def load(self, request: Request) -> float | None:
        return await self._router.load(request.model) if await self._is_router() else None

    async def residency(self, model: str) -> Residency | None:
        return None

    async def unload(self, model: str) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(self._wire.unload_seconds):
                if await self._is_router():
                    await self._router.unload(model)

    async def _is_router(self) -> bool:
        if self._routed is None:
            await self._listed()
        return bool(self._routed)

    async def _listed(self) -> list[dict[str, Any]]:
        reply = await self._wire.json("GET", "models")
        with self._wire.parsing():
            listed = [{**entry} for entry in reply["data"] or ()]
            self._routed = any(map(is_routed, listed))
            if listed and (flag := _CONTEXT_FLAGS.get(listed[0].get("owned_by", ""))):
                self._wire.more_context = f"raise it with {flag}"
        return listed

    async def _extra(self, path: str) -> dict[str, Any]:
        """A page beside `/v1`, which a proxy in front of the server may not pass on."""
        try:
            return {} if path in self._absent else await self._wire.json("GET", self._beside(path))
        except WireError as error:
            if error.status == 404:
                self._absent.add(path)
            return {}

    def _beside(self, path: str) -> str:
        root = re.sub(r"(?<!/)/v1$", "", self._wire.url)
        return f"{root}/{path}"


def _frame(line: dict[str, Any]) -> Frame:
    frame = Frame()
    if choices := line.get("choices"):
        choice = choices[0]
        delta = choice.get("delta") or choice.get("message") or {}
        content = delta.get("content") or delta.get("refusal")
        frame.text = _text(content)
        frame.thinking = _thinking_blocks(content) + _text(
            delta.get("reasoning_content") or delta.get("reasoning") or delta.get("thinking")
        )
        frame.calls = call_pieces(delta.get("tool_calls"))
        if logprobs := choice.get("logprobs"):
            frame.logprobs = token_choices(logprobs.get("content"))
        if reason := text_of(choice.get("finish_reason")):
            frame.finish = _finish(reason)
    if timings := line.get("timings"):
        frame.tokens = count_of(timings.get("predicted_n"))
        frame.prefill_ms = count_of(timings.get("prompt_ms")) or None
        frame.server_tps = rate_of(frame.tokens, (timings.get("predicted_ms") or 0) / 1000)
    if usage := line.get("usage"):
        frame.tokens = count_of(usage.get("completion_tokens"))
        frame.prompt_tokens = count_of(usage.get("prompt_tokens"))
        details = usage.get("completion_tokens_details") or {}
        frame.thinking_tokens = count_of(details.get("reasoning_tokens"))
    return frame


def _text(content: Any) -> str:
    """A string, or a list of blocks of which some are text."""
    if not isinstance(content, list):
        return text_of(content)
    said = (block for block in content if not _is_thinking(block))
    return "".join(text_of(block.get("text") or block.get("refusal")) for block in said)


def _thinking_blocks(content: Any) -> str:
    blocks = filter(_is_thinking, content) if isinstance(content, list) else ()
    return "".join(
        _text(block.get("thinking") or block.get("summary") or block.get("text"))
        for block in blocks
    )


def _is_thinking(block: dict[str, Any]) -> bool:
    return block.get("type") in ("thinking", "reasoning")


def _finish(reason: str) -> Literal["stop", "length"]:
    """Only an ending that is known to be the model's own, or its cap, leaves an answer to grade."""
    if re.search(r"length|max_?(?:output_?)?tokens", reason, re.I):
        return "length"
    if re.search(r"^stop|^eos|^end|^complete|tool_|function_call", reason, re.I):
        return "stop"
    message = f"The model server ended the reply with {storable(reason[:60])!r}."
    filtered = re.search(r"filter|safety|sensitive|recitation|guardrail", reason, re.I)
    raise WireError("filtered" if filtered else "crashed", message)


def _model(entry: dict[str, Any], props: dict[str, Any]) -> ModelInfo:
    """`meta` and `props` are llama-server's; `max_model_len` is vLLM's."""
    meta = entry.get("meta") or {}
    file = re.split(r"[/\\]", props.get("model_path") or entry["id"])[-1]
    named = _QUANTIZATION.search(file)
    parameters = count_of(meta.get("n_params"))
    served = count_of((props.get("default_generation_settings") or {}).get("n_ctx"))
    return ModelInfo(
        name=entry["id"],
        size_bytes=count_of(meta.get("size")),
        parameter_size=_parameter_size(parameters) if parameters else None,
        quantization=meta.get("ftype") or (named[1].upper() if named else None),
        trained_context=count_of(meta.get("n_ctx_train") or entry.get("max_model_len")),
        parameters=f"num_ctx {served}" if served else None,
    )


def _parameter_size(count: int) -> str:
    return f"{count / 1e9:.1f}B" if count >= 1e9 else f"{count / 1e6:.0f}M"
