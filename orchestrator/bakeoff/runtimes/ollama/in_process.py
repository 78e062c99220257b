"""A private `ollama serve` for each entrant."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from bakeoff.records.hardware import Gpu
from bakeoff.records.models import Download, OnProgress
from bakeoff.records.settings import Settings
from bakeoff.runtimes.ollama.conda_build import CondaOllama
from bakeoff.runtimes.ollama.environment import gpu_environment, server_environment
from bakeoff.runtimes.ollama.executables import PrivateOllama, own_ollama
from bakeoff.runtimes.ollama.model_store import check_writable, ensure_store, find_store, hand_back
from bakeoff.runtimes.ollama.release_build import ReleaseOllama
from bakeoff.runtimes.ollama.server import running
from bakeoff.runtimes.ollama.versions import CURRENT, EMBEDDED, OLDEST, is_older
from bakeoff.runtimes.places.instance import uninterrupted
from bakeoff.runtimes.places.process import Process
from bakeoff.runtimes.protocol import Runtime, Server, ServerSpec

_LISTENING = r"Listening on (127\.0\.0\.1:\d+)"


class ProcessRuntime(Runtime):
    """Making one blocks, while the user's own Ollama tells its version."""

    kind = "process"
    program = "Ollama"
    version: str

    def __init__(self, settings: Settings, gpus: Sequence[Gpu], why: str) -> None:
        self.why = why
        self.own = own_ollama()
        self._settings = settings
        self._gpus = gpus
        self._beyond_conda = {gpu.vendor for gpu in gpus} - {"apple"}
        self.version = CURRENT if self._beyond_conda else EMBEDDED
        if self.own and self.own.version and not is_older(self.own.version, OLDEST):
            self.version = self.own.version

    async def is_ready(self) -> bool:
        return bool(self._executable(self.version))

    async def missing(self) -> list[Download]:
        return [] if await self.is_ready() else [await self._private(self.version).download()]

    async def prepare(self, on_progress: OnProgress) -> None:
        if not await self.is_ready():
            await self._private(self.version).install(on_progress)

    @asynccontextmanager
    async def serve(self, spec: ServerSpec) -> AsyncIterator[Server]:
        settings = self._settings
        store = spec.store or find_store(settings)
        if spec.writes_store:
            check_writable(store)
        version = spec.version or self.version
        if not (executable := self._executable(version)):
            # A pull has prepared its version. To delete a model is worth no large download.
            small = CondaOllama(settings.home, EMBEDDED)
            private = small if spec.writes_store else self._private(version)
            if not private.executable():
                await private.install(lambda _: None)
            executable = str(private.executable())
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("OLLAMA_", "LLAMA_ARG_"))
        }
        environment = inherited | server_environment(spec, settings) | gpu_environment(self._gpus)
        environment |= {"OLLAMA_HOST": "127.0.0.1:0", "OLLAMA_MODELS": str(store)}
        command = [executable, "serve"]
        process = Process(self.program, command, environment, _LISTENING, settings.home)
        ensure_store(store)
        try:
            async with running(process, spec, settings) as server:
                yield server
        finally:
            if spec.writes_store:
                await uninterrupted(lambda: hand_back(store))

    def _private(self, version: str) -> PrivateOllama:
        if self._beyond_conda or is_older(EMBEDDED, version):
            return ReleaseOllama(self._settings.home, version, rocm="amd" in self._beyond_conda)
        return CondaOllama(self._settings.home, version)

    def _executable(self, version: str) -> str | None:
        if self.own and self.own.version == version:
            return self.own.executable
        return self._private(version).executable()
