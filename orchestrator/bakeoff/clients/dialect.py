"""The body of an OpenAI-style request, less the fields that its server has refused."""

import re
from collections.abc import Set
from typing import Any, get_args

from bakeoff.clients.calls import openai_messages, tools_of
from bakeoff.records.sample import Request, Setting

# Strict servers refuse fields that they do not know, and name them. These we can do without.
_OPTIONAL = (
    "temperature", "top_k", "top_p", "min_p", "repeat_penalty", "repetition_penalty",
    "presence_penalty", "frequency_penalty", "seed", "stream_options", "chat_template_kwargs",
    "reasoning_effort", "logprobs", "response_format",
)  # fmt: skip
# For a refusal that names no field, the words that point to one.
_HINTS = {
    "reasoning_effort": "think|reasoning",
    "chat_template_kwargs": "enable_thinking",
    "response_format": "schema|strict",
}
_PAST_THINKING = "reasoning_content"


def chat_body(request: Request, dropped: Set[str]) -> dict[str, Any]:
    body: dict[str, Any] = {
        "model": request.model,
        "messages": openai_messages(request.messages, with_thinking=_PAST_THINKING not in dropped),
        "stream": True,
        "stream_options": {"include_usage": True},
        "max_completion_tokens" if "max_tokens" in dropped else "max_tokens": request.max_tokens,
        **request.options.model_dump(exclude={"num_ctx", "num_thread"}),
        "repetition_penalty": request.options.repeat_penalty,  # vLLM's name for it.
    }
    # llama-server and vLLM hand the first to the chat template; Ollama and hosts read the second.
    if request.think is not None:
        body["chat_template_kwargs"] = {"enable_thinking": bool(request.think)}
    if request.think not in (None, True) and "reasoning_effort" not in dropped:
        body["reasoning_effort"] = request.think or "none"
        if request.think:
            body["chat_template_kwargs"]["reasoning_effort"] = request.think
    if request.json_schema is not None:
        schema: dict[str, Any] = {"name": "reply", "schema": request.json_schema}
        if "strict" not in dropped:  # Without it, OpenAI takes a schema as a suggestion.
            schema["strict"] = True
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    if request.top_logprobs and "logprobs" not in dropped:
        body |= {"logprobs": True, "top_logprobs": request.top_logprobs}
    the_cases = {"tools": tools_of(request), "response_format": request.response_format}
    kept = {field: value for field, value in body.items() if field not in dropped}
    return kept | {field: value for field, value in the_cases.items() if value}


def fields_to_drop(refusal: str, body: dict[str, Any], request: Request) -> set[str]:
    """As few as may satisfy the server. None where it objects to something else."""
    thought = any(_PAST_THINKING in message for message in body["messages"])
    if thought and re.search(r"reasoning(?![_. ]?effort)", refusal, re.I):
        return {_PAST_THINKING}
    if request.response_format:
        body = {field: value for field, value in body.items() if field != "response_format"}
    named = {field for field in _OPTIONAL if field in body and _names(refusal, field)}
    if "max_tokens" in body and _names(refusal, "max_completion_tokens"):
        named.add("max_tokens")
    named = named or {
        field for field, hint in _HINTS.items() if field in body and re.search(hint, refusal, re.I)
    }
    if "response_format" in named and "strict" in body["response_format"]["json_schema"]:
        named = named - {"response_format"} | {"strict"}
    # Some take either the temperature or top_p, and it is the temperature that matters.
    return named - {"temperature"} or named


def settings_lost(request: Request, dropped: Set[str]) -> set[Setting]:
    """Those of the request that no remaining field carries."""
    carriers = {setting: {setting} for setting in get_args(Setting)}
    carriers["repeat_penalty"].add("repetition_penalty")
    if request.think is False:
        carriers["think"] = {"chat_template_kwargs", "reasoning_effort"}
    elif request.think:
        carriers["think"] = {
            "chat_template_kwargs" if request.think is True else "reasoning_effort"
        }
    return {setting for setting, fields in carriers.items() if fields <= dropped}


def _names(refusal: str, field: str) -> bool:
    """As top_k, topK or reasoning.effort."""
    spelling = "[_. ]?".join(field.split("_"))
    return bool(re.search(rf"(?<![a-z]){spelling}(?![a-z])", refusal, re.I))
