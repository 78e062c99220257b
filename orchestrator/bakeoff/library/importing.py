"""Turning a Hugging Face model into a GGUF file.

Ollama's import leaves the sources and a 16-bit copy in its store, four times the size of the
model. So it works in a scratch store, and only the result goes on to the user's.
"""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import cast

from bakeoff.clients.ollama import OllamaClient
from bakeoff.library.hub import open_repository
from bakeoff.library.manifests import read_manifest
from bakeoff.library.names import name_parts
from bakeoff.records.errors import OutsideError
from bakeoff.records.models import Download, OnProgress
from bakeoff.records.settings import Settings
from bakeoff.runtimes.ollama.in_process import ProcessRuntime
from bakeoff.runtimes.ollama.model_store import model_manifests
from bakeoff.runtimes.ollama.versions import EMBEDDED
from bakeoff.runtimes.protocol import ServerSpec


@asynccontextmanager
async def converter(settings: Settings, scratch: Path) -> AsyncIterator[OllamaClient]:
    """The embedded Ollama, since current ones convert no more. It writes `scratch / "store"`."""
    runtime = await asyncio.to_thread(ProcessRuntime, settings, (), "It only converts files.")
    spec = ServerSpec(
        "library", "converter", version=EMBEDDED, writes_store=True, store=scratch / "store"
    )
    async with runtime.serve(spec) as server:
        yield cast(OllamaClient, server.client)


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

        def report(before: int, done: int) -> None:
            done += before
            on_progress(
                Download(name=name, status="downloading", completed_bytes=done, total_bytes=total)
            )

        before = 0
        for file in files:
            sha256 = await repository.download(file, sources / file.oid, partial(report, before))
            before += file.size
            digests[file.path] = f"sha256:{sha256}"
            if not (blob := blobs / f"sha256-{sha256}").exists():
                blob.hardlink_to(sources / file.oid)
    return digests


async def convert(settings: Settings, name: str, files: dict[str, str], scratch: Path) -> Path:
    """Returns the GGUF file."""
    quant, store = name_parts(name)[3], scratch / "store"
    async with converter(settings, scratch) as client:
        await client.create(name, files, None if quant == "f16" else quant)
    (path,) = model_manifests(store).values()
    if not (weights := read_manifest(store, path).layer("model")):
        raise OutsideError(f"Ollama made no GGUF file of {name}; name a GGUF build of it instead.")
    return weights.path(store)
