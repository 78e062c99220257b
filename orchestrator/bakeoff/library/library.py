"""Changing the model store. An Ollama server does all the writing, as the store's owner."""

import asyncio
import shutil
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import cast

from bakeoff.clients.names import name_key, not_found
from bakeoff.clients.ollama import OllamaClient
from bakeoff.library.importing import convert, download_sources
from bakeoff.library.installed import find_installed, installed_models
from bakeoff.library.names import hub_repository, stored_name
from bakeoff.records.errors import BakeoffError, InputError
from bakeoff.records.models import Download, OnProgress
from bakeoff.records.settings import OLLAMA_VERSION, Settings
from bakeoff.runtimes.model_store import find_store
from bakeoff.runtimes.protocol import Runtime, ServerSpec
from bakeoff.store.turns import turn_at
from bakeoff_judge.record import digest

_SAVE_SECONDS = 2


class Library:
    def __init__(self, settings: Settings, runtime: Runtime) -> None:
        self._settings = settings
        self._runtime = runtime

    async def fetch(self, model: str, quant: str | None, on_progress: OnProgress) -> None:
        """An installed model is left as it is. After a cancellation, the next fetch resumes."""
        name = stored_name(model, quant)
        if find_installed(self._settings, name):
            return
        await self._runtime.prepare([None], on_progress)
        waiting = Download(name=name, status="waiting for another download or a speed probe")
        # Two servers that pull one layer would write the same partial file.
        async with turn_at("library", self._settings.home, lambda: on_progress(waiting)):
            if find_installed(self._settings, name):
                return
            # It starts first even for an import, so that a store we may not write costs no wait.
            async with self._writer() as writer:
                if repository := hub_repository(name):
                    await self._import(repository, name, writer, on_progress)
                else:
                    await self._pull(name, writer, on_progress)

    async def delete(self, name: str) -> None:
        name = stored_name(name) if name.lower().startswith("hf:") else name
        if not find_installed(self._settings, name):
            raise not_found(name, (model.name for model in installed_models(self._settings)))
        # A pull in progress may count on a layer that this model shares.
        async with turn_at("library", self._settings.home), self._writer() as writer:
            await writer.delete(name)

    async def _pull(self, name: str, writer: OllamaClient, on_progress: OnProgress) -> None:
        try:
            await writer.pull(name, on_progress)
        except asyncio.CancelledError:
            with suppress(OSError, TimeoutError):
                await asyncio.wait_for(_progress_saved(find_store(self._settings)), _SAVE_SECONDS)
            raise

    async def _import(
        self, repository: str, name: str, writer: OllamaClient, on_progress: OnProgress
    ) -> None:
        def stage(status: str) -> None:
            on_progress(Download(name=name, status=status))

        scratch = self._settings.home.absolute() / "imports" / digest(name_key(repository))[:16]
        try:
            files = await download_sources(repository, name, scratch, on_progress)
            stage("converting")
            async with self._writer(scratch / "store") as converter:
                weights = await convert(converter, name, files, scratch / "store")
            stage("storing")
            blob = await writer.upload_blob(weights)
            await writer.create(name, {"model.gguf": blob}, None, lambda _: None)
        except OSError as error:
            raise BakeoffError(
                f"{name} cannot be written to {scratch.parent} ({error.strerror}); "
                "an import needs room there for four times its download."
            ) from None
        except InputError:
            await asyncio.to_thread(shutil.rmtree, scratch, ignore_errors=True)
            raise
        else:
            await asyncio.to_thread(shutil.rmtree, scratch, ignore_errors=True)
        finally:
            shutil.rmtree(scratch / "store", ignore_errors=True)

    @asynccontextmanager
    async def _writer(self, scratch: Path | None = None) -> AsyncIterator[OllamaClient]:
        # Later versions of Ollama convert safetensors only for Apple's MLX, not to GGUF.
        pinned = OLLAMA_VERSION if scratch and self._runtime.kind == "process" else None
        spec = ServerSpec("library", "puller", ollama=pinned, writes_store=True, store=scratch)
        async with self._runtime.serve(spec) as server:
            yield cast(OllamaClient, server.client)


async def _progress_saved(store: Path) -> None:
    """Ollama notes how far each part got only once a pull is cut, so it must not be stopped yet."""
    cut, before = time.time(), None
    while notes := [path.stat() for path in store.glob("blobs/*-partial-*")]:
        written = [note.st_mtime for note in notes]
        if written == before and max(written) > cut - 0.25 and all(note.st_size for note in notes):
            return
        before = written
        await asyncio.sleep(0.05)
