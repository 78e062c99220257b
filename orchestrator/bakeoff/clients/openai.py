"""OpenAI-compatible servers, such as llama-server, vLLM and LM Studio."""

import re
from typing import Any, Literal

from bakeoff.clients.frames import count_of, rate_of, text_of, time_chat, token_choices
from bakeoff.clients.names import name_key, not_found
from bakeoff.clients.protocol import OnText
from bakeoff.clients.stopwatch import Frame
from bakeoff.clients.wire import Wire, WireError, storable
from bakeoff.records.models import ModelInfo, Residency
from bakeoff.records.sample import Failure, Request, Sample

# Strict servers refuse fields that they do not know, and name them. These we can do without.
_OPTIONAL = {
    "top_k", "min_p", "repeat_penalty", "repetition_penalty", "presence_penalty",
    "frequency_penalty", "seed", "stream_options", "chat_template_kwargs", "reasoning_effort",
    "logprobs", "top_logprobs", "response_format",
}  # fmt: skip
_LEAST_CONTEXT = 2048
_TEMPLATE_TOKENS = 64
_QUANTIZATION = re.compile(
    r"(?<![a-z0-9])(I?Q\d(?:_[A-Z0-9]{1,3})+|B?F16|F32|MXFP4)(?![a-z0-9])", re.I
)


class OpenAIClient:
    """Such a server loads and unloads models as it sees fit, and does not tell their memory."""

    api: Literal["openai"] = "openai"

    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._refused: set[str] = set()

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
        sent = sum(len(storable(m.content).encode()) + _TEMPLATE_TOKENS for m in request.messages)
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
            "messages": [message.model_dump() for message in request.messages],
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
        refused = set(self._refused)
        while True:
            body = _body(request, refused)
            sample, error = await time_chat(
                self._wire, "chat/completions", body, _frame, request, on_text
            )
            if error is None:
                self._refused |= refused
            if error is None or error.kind != "refused" or error.status not in (400, 422):
                return sample
            words = set(re.findall(r"\w+", str(error)))
            named = words & _OPTIONAL & body.keys()
            if "max_completion_tokens" in words:
                named |= {"max_tokens"} & body.keys()
            if not named:
                return sample
            refused |= named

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
            return _model(matches[0], await self._extra("props") if alone else {})

    async def load(self, request: Request) -> float | None:
        return None

    async def residency(self, model: str) -> Residency | None:
        return None

    async def unload(self, model: str) -> None:
        return None

    async def _listed(self) -> list[dict[str, Any]]:
        reply = await self._wire.json("GET", "models")
        with self._wire.parsing():
            return [{**entry} for entry in reply["data"] or ()]

    async def _extra(self, path: str) -> dict[str, Any]:
        """A page beside `/v1`, which a proxy in front of the server may not pass on."""
        try:
            return await self._wire.json("GET", self._beside(path))
        except WireError:
            return {}

    def _beside(self, path: str) -> str:
        return self._wire.url.removesuffix("v1") + path


def _body(request: Request, refused: set[str]) -> dict[str, Any]:
    body: dict[str, Any] = {
        "model": request.model,
        "messages": [message.model_dump() for message in request.messages],
        "stream": True,
        "stream_options": {"include_usage": True},
        "max_completion_tokens" if "max_tokens" in refused else "max_tokens": request.max_tokens,
        **request.options.model_dump(exclude={"num_ctx", "num_thread"}),
        "repetition_penalty": request.options.repeat_penalty,  # vLLM's name for it.
    }
    if request.think is not None:
        body["chat_template_kwargs"] = {"enable_thinking": bool(request.think)}
    if isinstance(request.think, str):
        body["reasoning_effort"] = body["chat_template_kwargs"]["reasoning_effort"] = request.think
    if request.json_schema is not None:
        schema = {"name": "reply", "schema": request.json_schema}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    if request.top_logprobs and not refused & {"logprobs", "top_logprobs"}:
        body |= {"logprobs": True, "top_logprobs": request.top_logprobs}
    return {field: value for field, value in body.items() if field not in refused}


def _frame(line: dict[str, Any]) -> Frame:
    frame = Frame()
    if choices := line.get("choices"):
        choice = choices[0]
        delta = choice.get("delta") or choice.get("message") or {}
        frame.text = text_of(delta.get("content") or delta.get("refusal"))
        frame.thinking = text_of(
            delta.get("reasoning_content") or delta.get("reasoning") or delta.get("thinking")
        )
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
