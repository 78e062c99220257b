"""Changing the model store. An Ollama server does all the writing, as the store's owner."""

import asyncio
import shutil
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple, cast

from bakeoff.clients.names import name_key, not_found
from bakeoff.clients.ollama import OllamaClient
from bakeoff.library.importing import convert, download_sources
from bakeoff.library.installed import find_installed, installed_models
from bakeoff.library.names import hub_repository, stored_name
from bakeoff.library.needs import JINJA, suited
from bakeoff.library.registry import look_up, too_new
from bakeoff.library.rehearsal import gguf_instead, rehearse
from bakeoff.records.errors import InputError, OutsideError
from bakeoff.records.models import Download, OnProgress
from bakeoff.records.settings import Settings
from bakeoff.runtimes.ollama.model_store import NEW_LIST, check_writable, find_store, manifest_paths
from bakeoff.runtimes.ollama.versions import NEW_STORE, is_older
from bakeoff.runtimes.protocol import Runtime, ServerSpec
from bakeoff.store.locks import exclusively
from bakeoff_judge.record import digest

_SAVE_SECONDS = 2


class Offer(NamedTuple):
    """A model that can be had, and the runtime whose Ollama suits it."""

    name: str
    size: int | None
    runtime: Runtime


class Library:
    def __init__(self, settings: Settings, runtime: Runtime) -> None:
        self._settings = settings
        self._runtime = runtime

    async def fetch(self, model: str, quant: str | None, on_progress: OnProgress) -> None:
        """An installed model is left as it is. After a cancellation, the next fetch resumes."""
        name = stored_name(model, quant)
        if not find_installed(self._settings, name):
            await self.take(await self.offer(name, to_chat=False), on_progress)

    async def offer(self, name: str, *, to_chat: bool) -> Offer:
        """Downloads no weights. A model that is only stored, not `to_chat`, needs no template."""
        if self._runtime.kind == "process":
            check_writable(find_store(self._settings))
        if repository := hub_repository(name):
            listing = await rehearse(self._settings, repository)
            try:
                return Offer(name, listing.size, suited(self._runtime, repository, listing.needs))
            except InputError as error:
                raise InputError(f"{error} Or {gguf_instead(repository)}.") from None
        listing = await look_up(name, self._runtime.version)
        needs = (*listing.needs, JINJA) if to_chat and listing.lacks_template else listing.needs
        return Offer(name, listing.size, suited(self._runtime, name, needs))

    async def take(self, offer: Offer, on_progress: OnProgress) -> None:
        name, _, runtime = offer
        await runtime.prepare(on_progress)
        waiting = Download(name=name, status="waiting for another download or a speed probe")
        # Two servers that pull one layer would write the same partial file.
        async with exclusively("library", self._settings.home, lambda: on_progress(waiting)):
            if find_installed(self._settings, name):
                return
            async with _writer(runtime) as writer:
                if repository := hub_repository(name):
                    await self._import(repository, name, writer, on_progress)
                else:
                    await self._pull(name, writer, on_progress)

    async def delete(self, name: str) -> None:
        name = stored_name(name) if name.lower().startswith("hf:") else name
        if not find_installed(self._settings, name):
            raise not_found(name, (model.name for model in installed_models(self._settings)))
        # A pull in progress may count on a layer that this model shares.
        async with exclusively("library", self._settings.home), _writer(self._runtime) as writer:
            version = await writer.version() or ""
            if is_older(version, NEW_STORE) and manifest_paths(
                find_store(self._settings), NEW_LIST
            ):
                raise InputError(
                    f"Ollama {version} cannot see which files the models of a newer one share; "
                    f"delete it with your own `ollama rm {name}`."
                )
            await writer.delete(name)

    async def _pull(self, name: str, writer: OllamaClient, on_progress: OnProgress) -> None:
        try:
            await writer.pull(name, on_progress)
        except OutsideError as error:
            if "manifest: 412" not in str(error):
                raise
            raise too_new(name, await writer.version()) from None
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
            weights = await convert(self._settings, name, files, scratch)
            stage("storing")
            blob = await writer.upload_blob(weights)
            await writer.create(name, {"model.gguf": blob})
        except OSError as error:
            raise OutsideError(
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
async def _writer(runtime: Runtime) -> AsyncIterator[OllamaClient]:
    async with runtime.serve(ServerSpec("library", "puller", writes_store=True)) as server:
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
