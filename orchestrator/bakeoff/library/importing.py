"""Turning a Hugging Face model into a GGUF file.

Ollama's import leaves the sources and a 16-bit copy in its store, four times the size of the
model. So it works in a scratch store, and only the result goes on to the user's.
"""

import shutil
from collections.abc import Callable
from pathlib import Path

from bakeoff.clients.ollama import OllamaClient
from bakeoff.library.hub import open_repository
from bakeoff.library.manifests import Manifest
from bakeoff.library.names import hub_repository, name_parts
from bakeoff.records.errors import BakeoffError, InputError
from bakeoff.records.models import Download, OnProgress
from bakeoff.runtimes.model_store import manifest_paths


async def download_sources(
    repository_name: str, name: str, scratch: Path, on_progress: OnProgress
) -> dict[str, str]:
    """Leaves the files as blobs of `scratch / "store"`, and returns their digests by name."""
    sources, blobs = scratch / "sources", scratch / "store" / "blobs"
    shutil.rmtree(blobs.parent, ignore_errors=True)
    sources.mkdir(parents=True, exist_ok=True)
    blobs.mkdir(parents=True)
    digests = {}
    async with open_repository(repository_name) as repository:
        files = await repository.files()
        total = sum(file.size for file in files)

        def reporter(before: int) -> Callable[[int], None]:
            return lambda done: on_progress(
                Download(
                    name=name,
                    status="downloading",
                    completed_bytes=before + done,
                    total_bytes=total,
                )
            )

        before = 0
        for file in files:
            sha256 = await repository.download(file, sources / file.oid, reporter(before))
            before += file.size
            digests[file.path] = f"sha256:{sha256}"
            if not (blob := blobs / f"sha256-{sha256}").exists():
                blob.hardlink_to(sources / file.oid)
    return digests


async def convert(converter: OllamaClient, name: str, files: dict[str, str], store: Path) -> Path:
    """Returns the GGUF file."""
    repository, quant = hub_repository(name), name_parts(name)[3]
    remedy = "name a GGUF build of it instead, like hf.co/ORG/NAME-GGUF"
    try:
        await converter.create(name, files, None if quant == "f16" else quant, lambda _: None)
    except BakeoffError as error:
        if "unsupported architecture" not in str(error):
            raise
        raise InputError(f"Ollama cannot convert {repository}'s architecture; {remedy}.") from None
    (path,) = manifest_paths(store)
    manifest = Manifest.model_validate_json(path.read_bytes())
    weights = manifest.layer("model")
    # With no template, Ollama would send bare prompts, and the model would look worse than it is.
    if not weights or not (manifest.layer("template") or manifest.read_config(store).renderer):
        raise InputError(f"Ollama knows no chat template for {repository}; {remedy}.")
    return weights.path(store)
