"""Whether an import will work, asked of the converter itself before any weights are downloaded."""

import json
import struct
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from bakeoff.clients.ollama import OllamaClient
from bakeoff.library.hub import open_repository
from bakeoff.library.importing import converter
from bakeoff.library.installed import TEMPLATE_KEY
from bakeoff.library.needs import JINJA
from bakeoff.library.registry import Listing
from bakeoff.records.errors import InputError, OutsideError
from bakeoff.records.settings import Settings

# The converter gives these families a chat format that is built into Ollama.
_BUILT_IN_FORMATS = ("gemma4", "laguna", "nemotron_h")
_NO_TENSORS = struct.pack("<Q", 2) + b"{}"
_GGUF_TEXT = struct.pack("<I", 8)


def gguf_instead(repository: str) -> str:
    model = repository.partition("/")[2]
    return (
        f"name a GGUF build of it instead, like hf.co/ORG/{model}-GGUF (see "
        f"https://huggingface.co/models?other=base_model:quantized:{repository})"
    )


async def rehearse(settings: Settings, name: str) -> Listing:
    """Raises `InputError` for a repository that would not become a chat model."""
    async with open_repository(name) as repository:
        files = {file.path: file for file in await repository.files()}
        config, tokenizer = [
            _document(await repository.read(files[path])) if path in files else {}
            for path in ("config.json", "tokenizer_config.json")
        ]
    size, template = sum(file.size for file in files.values()), _template(tokenizer)
    built_in = str(config.get("model_type")).lower().startswith(_BUILT_IN_FORMATS)
    architectures = config.get("architectures")
    if not (isinstance(architectures, list) and architectures):
        raise InputError(f"{name} has no config.json with an architecture; {gguf_instead(name)}.")
    with tempfile.TemporaryDirectory() as folder:
        async with converter(settings, Path(folder)) as client:
            if not await _converts(client, Path(folder), config):
                raise InputError(
                    f"Ollama cannot convert {name}'s architecture, {architectures[0]}; "
                    f"{gguf_instead(name)}."
                )
            if built_in or (template and await _knows(client, Path(folder), template)):
                return Listing(size)
    if template:
        return Listing(size, (JINJA,))
    if "chat_template.jinja" in files:
        raise InputError(
            f"Ollama would find no chat template for {name}, since its converter does not read "
            f"chat_template.jinja; {gguf_instead(name)}."
        )
    raise InputError(
        f"{name} has no chat template; name its instruct or chat version, or a GGUF build of that."
    )


def gguf_of(texts: dict[str, str]) -> bytes:
    """A GGUF file with these keys, and no tensors."""

    def spelt(text: str) -> bytes:
        encoded = text.encode(errors="replace")
        return struct.pack("<Q", len(encoded)) + encoded

    keys = b"".join(spelt(key) + _GGUF_TEXT + spelt(text) for key, text in texts.items())
    return b"GGUF" + struct.pack("<IQQ", 3, 0, len(texts)) + keys


async def _converts(client: OllamaClient, folder: Path, config: dict[str, Any]) -> bool:
    """With no weights it fails in any case, but it looks at the architecture first."""
    files = {"config.json": json.dumps(config).encode(), "model.safetensors": _NO_TENSORS}
    try:
        await _create(client, folder, files)
    except OutsideError as error:
        return "unsupported architecture" not in str(error)
    return True


async def _knows(client: OllamaClient, folder: Path, template: str) -> bool:
    """Whether one of Ollama's own templates is near enough to stand in for this one."""
    weightless = gguf_of({"general.architecture": "llama", TEMPLATE_KEY: template})
    await _create(client, folder, {"model.gguf": weightless})
    return not (await client.describe("rehearsal")).bare_prompts


async def _create(client: OllamaClient, folder: Path, files: dict[str, bytes]) -> None:
    digests = {}
    for name, content in files.items():
        (folder / name).write_bytes(content)
        digests[name] = await client.upload_blob(folder / name)
    await client.create("rehearsal", digests)


def _document(content: bytes) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(document := json.loads(content), dict):
            return document
    return {}


def _template(tokenizer: dict[str, Any]) -> str | None:
    found = tokenizer.get("chat_template")
    if isinstance(found, list):
        named = {each.get("name"): each.get("template") for each in found if isinstance(each, dict)}
        found = named.get("default")
    return found if isinstance(found, str) else None
