"""What the store holds, read from its files with no server."""

import hashlib
from contextlib import suppress
from pathlib import Path

from bakeoff.clients.names import name_key
from bakeoff.library.manifests import Config, Manifest
from bakeoff.library.names import short_name
from bakeoff.records.models import ModelInfo
from bakeoff.records.settings import Settings
from bakeoff.runtimes.model_store import find_store, manifest_paths

# A GGUF file names its architecture's keys within this much, before its vocabulary.
_HEADER_BYTES = 2**17


def installed_models(settings: Settings) -> list[ModelInfo]:
    """`capabilities` tells chat from embedding models; only a server knows the rest of them."""
    store = find_store(settings)
    models = []
    for path in manifest_paths(store):
        # A damaged or half-deleted model counts as missing, so that a pull can mend it.
        with suppress(OSError, ValueError):
            models.append(_read_model(store, path))
    return sorted(models, key=lambda model: model.name.lower())


def find_installed(settings: Settings, name: str) -> ModelInfo | None:
    models = installed_models(settings)
    return next((model for model in models if name_key(model.name) == name_key(name)), None)


def is_chat_model(model: ModelInfo) -> bool:
    return not model.remote and (model.capabilities is None or "completion" in model.capabilities)


def _read_model(store: Path, path: Path) -> ModelInfo:
    content = path.read_bytes()
    manifest = Manifest.model_validate_json(content)
    config = manifest.read_config(store)
    return ModelInfo(
        name=short_name(*path.parts[-4:]),
        digest=hashlib.sha256(content).hexdigest(),
        size_bytes=manifest.size,
        family=config.model_family or None,
        parameter_size=config.model_type or None,
        quantization=config.file_type or None,
        capabilities=_capabilities(store, manifest, config),
        remote=bool(config.remote_host),
    )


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
