"""What the store holds, read from its files with no server."""

import hashlib
import mmap
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from bakeoff.clients.names import name_key
from bakeoff.clients.ollama import BARE_TEMPLATE
from bakeoff.library.manifests import Config, Layer, Manifest, read_manifest
from bakeoff.library.names import short_name
from bakeoff.library.needs import JINJA, Need, stated_needs
from bakeoff.records.models import ModelInfo
from bakeoff.records.settings import Settings
from bakeoff.runtimes.ollama.model_store import NEW_LIST, find_store, model_manifests
from bakeoff.runtimes.ollama.versions import NEW_STORE

TEMPLATE_KEY = "tokenizer.chat_template"
# A GGUF file names its architecture's keys within this much, before its vocabulary.
_HEADER_BYTES = 2**17
# Its chat template may come after the vocabulary.
_KEYS_BYTES = 2**26


class _Stored(NamedTuple):
    info: ModelInfo
    needs: list[Need]


def installed_models(settings: Settings) -> list[ModelInfo]:
    """`capabilities` tells chat from embedding models; only a server knows the rest of them."""
    return sorted((model.info for model in _read(settings)), key=lambda info: info.name.lower())


def find_installed(settings: Settings, name: str) -> ModelInfo | None:
    return next((model.info for model in _read(settings, name)), None)


def needs_of_installed(settings: Settings, name: str) -> list[Need]:
    return [need for model in _read(settings, name) for need in model.needs]


def is_chat_model(model: ModelInfo) -> bool:
    writes = model.capabilities is None or "completion" in model.capabilities
    return writes and not (model.remote or model.bare_prompts)


def _read(settings: Settings, only: str | None = None) -> list[_Stored]:
    store = find_store(settings)
    models = []
    for parts, path in model_manifests(store).items():
        name = short_name(*parts)
        if only is None or name_key(name) == name_key(only):
            # A damaged or half-deleted model counts as missing, so that a pull can mend it.
            with suppress(OSError, ValueError):
                models.append(_read_model(store, name, path))
    return models


def _read_model(store: Path, name: str, path: Path) -> _Stored:
    manifest = read_manifest(store, path)
    config = Config.model_validate_json(manifest.config.path(store).read_bytes())
    capabilities = _capabilities(store, manifest, config)
    needs, bare = stated_needs(config), False
    if path.is_relative_to(store / NEW_LIST):
        needs.append(Need(NEW_STORE, "to find it in the store"))
    weights, template = manifest.layer("model"), manifest.layer("template")
    if weights and capabilities == ("completion",) and not config.renderer:
        if template:
            bare = template.path(store).read_bytes().strip() == BARE_TEMPLATE.encode()
        elif _holds_template(store, weights):
            needs.append(JINJA)
        else:
            bare = True
    info = ModelInfo(
        name=name,
        digest=hashlib.sha256(path.read_bytes()).hexdigest(),
        size_bytes=manifest.size,
        family=config.model_family or None,
        parameter_size=config.model_type or None,
        quantization=config.file_type or None,
        capabilities=capabilities,
        remote=bool(config.remote_host),
        requires=config.requires or None,
        bare_prompts=bare,
    )
    return _Stored(info, needs)


def _holds_template(store: Path, weights: Layer) -> bool:
    with (
        weights.path(store).open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        return content.find(TEMPLATE_KEY.encode(), 0, _KEYS_BYTES) >= 0


def _capabilities(store: Path, manifest: Manifest, config: Config) -> tuple[str, ...] | None:
    if not (weights := manifest.layer("model")):
        return config.capabilities
    try:
        with weights.path(store).open("rb") as file:
            header = file.read(_HEADER_BYTES)
    except PermissionError:  # A container may still read it.
        return None
    # Ollama's own rule: a model that pools its output is an embedding model.
    embeds = f"{config.model_family}.pooling_type".encode() in header
    return ("embedding",) if embeds else ("completion",)
