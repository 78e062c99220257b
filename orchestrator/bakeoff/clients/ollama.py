"""Ollama's own API."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress
from pathlib import Path
from time import perf_counter
from typing import Any

from bakeoff.clients.calls import ollama_messages, tools_of
from bakeoff.clients.frames import (
    call_pieces,
    count_of,
    rate_of,
    read_line,
    text_of,
    time_chat,
    token_choices,
)
from bakeoff.clients.names import name_key, not_found
from bakeoff.clients.pauses import PauseWatch
from bakeoff.clients.protocol import Client, OnText
from bakeoff.clients.stopwatch import Frame
from bakeoff.clients.wire import Wire, WireError, is_loopback, storable
from bakeoff.records.errors import NotFoundError, OutsideError
from bakeoff.records.models import Download, ModelInfo, OnProgress, Residency
from bakeoff.records.sample import Request, Sample

# What Ollama uses for a model that has no chat template.
BARE_TEMPLATE = "{{ .Prompt }}"


class OllamaClient(Client):
    api = "ollama"

    def __init__(self, wire: Wire) -> None:
        self._wire = wire

    async def chat(self, request: Request, on_text: OnText | None = None) -> Sample:
        sample, _ = await time_chat(
            self._wire, "api/chat", _body(request), _frame, request, on_text
        )
        return sample

    async def version(self) -> str | None:
        reply = await self._wire.json("GET", "api/version")
        with self._wire.parsing():
            return text_of(reply.get("version")) or None

    async def models(self) -> list[ModelInfo]:
        reply = await self._wire.json("GET", "api/tags")
        with self._wire.parsing():
            return [_model(entry) for entry in reply["models"] or ()]

    async def describe(self, model: str) -> ModelInfo:
        known = await self.models()
        listed = next((info for info in known if name_key(info.name) == name_key(model)), None)
        if listed is None:
            raise not_found(model, (info.name for info in known))
        if listed.remote:  # Asking about it would reach out to its host.
            return listed
        shown = await self._wire.json("POST", "api/show", {"model": listed.name})
        with self._wire.parsing():
            entry = {"name": listed.name, "digest": listed.digest, "size": listed.size_bytes}
            return _model(shown | entry)

    async def load(self, request: Request) -> float | None:
        already = await self.residency(request.model)
        body = _body(request) | {"messages": [], "stream": False}
        start, pauses = perf_counter(), self._wire.busy.pauses
        with PauseWatch() as watch:
            await self._wire.json("POST", "api/chat", body, slow=True)
        waited = watch.paused or self._wire.busy.pauses > pauses
        return None if already or waited else perf_counter() - start

    async def residency(self, model: str) -> Residency | None:
        reply = await self._wire.json("GET", "api/ps")
        with self._wire.parsing():
            for entry in reply["models"] or ():
                if name_key(entry["name"]) == name_key(model):
                    return Residency(
                        size_bytes=entry.get("size", 0),
                        gpu_bytes=entry.get("size_vram", 0),
                        context=entry.get("context_length") or None,
                    )
        return None

    async def unload(self, model: str) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(self._wire.unload_seconds):
                if await self.residency(model):
                    await self._wire.json("POST", "api/generate", {"model": model, "keep_alive": 0})
                    while await self.residency(model):
                        await asyncio.sleep(0.02)

    async def pull(self, name: str, on_progress: OnProgress) -> None:
        """Cancelling it closes the connection; the next pull resumes at the same byte."""
        host, *path = name.split("/")
        insecure = len(path) == 2 and is_loopback(f"http://{host}")
        try:
            await self._job("api/pull", {"model": name, "insecure": insecure}, on_progress)
        except WireError as error:
            if "file does not exist" not in str(error):
                raise
            raise NotFoundError(
                f"The registry has no model {name}; look it up at https://ollama.com/library."
            ) from None

    async def delete(self, name: str) -> None:
        try:
            await self._wire.json("DELETE", "api/delete", {"model": name})
        except WireError as error:
            if error.status != 404:
                raise
            raise not_found(name, (info.name for info in await self.models())) from None

    async def upload_blob(self, path: Path) -> str:
        """Returns the digest by which `create` refers to the file."""
        with path.open("rb") as file:
            hashed = await asyncio.to_thread(hashlib.file_digest, file, "sha256")
            digest = f"sha256:{hashed.hexdigest()}"
            file.seek(0)

            async def blocks() -> AsyncIterator[bytes]:
                while block := await asyncio.to_thread(file.read, 2**22):
                    yield block

            try:
                await self._wire.json("HEAD", f"api/blobs/{digest}")
            except WireError as error:
                if error.status != 404:
                    raise
                async with self._wire.request(
                    "POST", f"api/blobs/{digest}", None, content=blocks()
                ):
                    pass
        return digest

    async def create(
        self, name: str, files: Mapping[str, str], quantize: str | None = None
    ) -> None:
        """`files` holds the digest of each uploaded file, by its name."""
        body = {"model": name, "files": dict(files), "quantize": quantize or ""}
        await self._job("api/create", body, lambda _: None)

    async def _job(self, path: str, body: dict[str, Any], on_progress: OnProgress) -> None:
        layers: dict[str, tuple[int, int]] = {}
        status = ""
        last: Download | None = None
        moved_ms = 0.0

        def on_line(line: bytes, ms: float) -> None:
            nonlocal status, last, moved_ms
            message = read_line(self._wire, line) or {}
            with self._wire.parsing():
                status = storable(text_of(message.get("status")))
                if message.get("total"):
                    layers[message.get("digest", "")] = (
                        message.get("completed", 0),
                        message["total"],
                    )
                progress = Download(
                    name=body["model"],
                    status=status,
                    completed_bytes=sum(done for done, _ in layers.values()) if layers else None,
                    total_bytes=sum(total for _, total in layers.values()) or None,
                )
            # Ollama repeats its last line for as long as a registry sends nothing.
            if progress != last:
                last, moved_ms = progress, ms
            elif ms - moved_ms > self._wire.stall_seconds * 1000:
                stuck = f"{body['model']} made no progress for {self._wire.stall_seconds:g} s"
                raise WireError("stalled", f"{stuck}; check the connection and try again.")
            on_progress(progress)

        await self._wire.lines(path, body, on_line, slow=True)
        if status != "success":
            raise OutsideError(f"Ollama stopped before {body['model']} was complete; try again.")


def _body(request: Request) -> dict[str, Any]:
    options = request.options.model_dump(exclude_none=True) | {"num_predict": request.max_tokens}
    body = {
        "model": request.model,
        "messages": ollama_messages(request.messages),
        "tools": tools_of(request),
        "stream": True,
        "options": options,
        # A run, which states its context, unloads the model itself. The playground does not.
        "keep_alive": -1 if request.options.num_ctx else None,
        # Otherwise Ollama silently drops the start of a prompt or a reply that does not fit.
        "truncate": False,
        "shift": False,
        "think": request.think,
        "format": _format(request.response_format)
        if request.response_format
        else request.json_schema,
        "logprobs": True if request.top_logprobs else None,
        "top_logprobs": request.top_logprobs,
    }
    return {field: value for field, value in body.items() if value is not None}


def _format(stated: dict[str, Any]) -> object:
    if stated["type"] == "json_schema":
        return stated["json_schema"]["schema"] or "json"
    return "json" if stated["type"] == "json_object" else None


def _frame(line: dict[str, Any]) -> Frame:
    message = line.get("message") or {}
    frame = Frame(text_of(message.get("content")), text_of(message.get("thinking")))
    frame.calls = call_pieces(message.get("tool_calls"))
    if "logprobs" in line:
        frame.logprobs = token_choices(line["logprobs"])
    # Ollama also says `done`, with no reason and no counts, when its runner's connection closes.
    if line["done"] and (line.get("done_reason") or line.get("eval_count")):
        frame.finish = "length" if line.get("done_reason") == "length" else "stop"
        frame.tokens = count_of(line.get("eval_count"))
        frame.prompt_tokens = count_of(line.get("prompt_eval_count"))
        frame.prefill_ms = (count_of(line.get("prompt_eval_duration")) or 0) / 1e6 or None
        frame.server_tps = rate_of(frame.tokens, (count_of(line.get("eval_duration")) or 0) / 1e9)
    return frame


def _model(entry: dict[str, Any]) -> ModelInfo:
    """From an entry of `/api/tags` or the fuller reply of `/api/show`."""
    details = entry.get("details") or {}
    info = entry.get("model_info") or {}
    prefix = f"{info.get('general.architecture')}."
    shape = {key.removeprefix(prefix): value for key, value in info.items()}
    return ModelInfo(
        name=entry["name"],
        digest=entry.get("digest") or None,
        size_bytes=entry.get("size"),
        family=details.get("family") or None,
        parameter_size=details.get("parameter_size") or None,
        quantization=details.get("quantization_level") or None,
        trained_context=count_of(shape.get("context_length")),
        kv_bytes_per_token=_kv_bytes_per_token(shape),
        capabilities=entry.get("capabilities"),
        # Ollama lists them in a new order each time.
        parameters="\n".join(sorted((entry.get("parameters") or "").splitlines())) or None,
        remote=bool(entry.get("remote_host")),
        requires=entry.get("requires") or None,
        bare_prompts=text_of(entry.get("template")).strip() == BARE_TEMPLATE
        and "completion" in (entry.get("capabilities") or ())
        and "\nRENDERER " not in text_of(entry.get("modelfile")),
    )


def _kv_bytes_per_token(shape: dict[str, Any]) -> int | None:
    """An upper bound where layers differ: Ollama then gives no count of KV heads."""
    layers = count_of(shape.get("block_count"))
    heads = count_of(shape.get("attention.head_count"))
    if not (layers and heads):
        return None
    head_size = (count_of(shape.get("embedding_length")) or 0) // heads
    key = count_of(shape.get("attention.key_length")) or head_size
    value = count_of(shape.get("attention.value_length")) or head_size
    kv_heads = count_of(shape.get("attention.head_count_kv")) or heads
    return layers * kv_heads * (key + value) * 2 or None
