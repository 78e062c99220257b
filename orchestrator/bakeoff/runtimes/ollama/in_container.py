"""One `ollama/ollama` container for each entrant."""

import asyncio
import os
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Self

from bakeoff.records.hardware import Machine
from bakeoff.records.models import Download, OnProgress
from bakeoff.records.settings import Settings
from bakeoff.runtimes.ollama.environment import gpu_environment, server_environment
from bakeoff.runtimes.ollama.executables import own_ollama
from bakeoff.runtimes.ollama.model_store import ensure_store, find_store, store_folders
from bakeoff.runtimes.ollama.server import running
from bakeoff.runtimes.ollama.versions import CURRENT, is_older
from bakeoff.runtimes.places.container import Bind, Container
from bakeoff.runtimes.places.docker_engine import Engine, leading_vendor
from bakeoff.runtimes.places.images import has_image, pull_image
from bakeoff.runtimes.protocol import Runtime, Server, ServerSpec

_PORT = 11434
_PROXIES = ("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy")
_RELEASE = re.compile(r"[0-9]+\.[0-9]+\.[0-9]+")


class DockerRuntime(Runtime):
    """Making one blocks, while the user's own Ollama tells its version."""

    kind = "docker"
    program = "Ollama"

    def __init__(self, settings: Settings, machine: Machine, engine: Engine, why: str) -> None:
        from docker.utils import parse_repository_tag

        self.why = why
        self.cpus = engine.info.get("NCPU")
        self._settings = settings
        self._engine = engine
        self._unremoved: list[Container] = []
        self._gpus = machine.gpus
        self.gpu_vendor = None if engine.gpu_obstacle(machine) else leading_vendor(machine)
        self._named_image = settings.ollama_image
        self.fixed = bool(self._named_image)
        self._repository, tag = parse_repository_tag(
            (self._named_image or "ollama/ollama").partition("@")[0]
        )
        self.version = _release_in(tag) if self.fixed else _current_or_own()

    def using(self, version: str) -> Self:
        other = super().using(version)
        other._named_image = None
        return other

    @property
    def image(self) -> str:
        rocm = "-rocm" if self.gpu_vendor == "amd" else ""
        return self._named_image or f"{self._repository}:{self.version}{rocm}"

    async def missing(self) -> list[Download]:
        there = await asyncio.to_thread(has_image, self._engine, self.image)
        return [] if there else [Download(name=self.image, status="missing")]

    async def prepare(self, on_progress: OnProgress) -> None:
        if await self.missing():
            await pull_image(self._engine, self.image, self._settings.stall_seconds, on_progress)

    @asynccontextmanager
    async def serve(self, spec: ServerSpec) -> AsyncIterator[Server]:
        runtime = self.using(spec.version) if spec.version else self
        await runtime.prepare(lambda _: None)
        container = await asyncio.to_thread(self._container, spec, runtime.image)
        # One that outlived an engine's restart may still hold the GPU.
        while self._unremoved:
            await asyncio.to_thread(self._unremoved.pop().stop)
        try:
            async with running(container, spec, self._settings) as server:
                yield server
        finally:
            if container.lease:
                self._unremoved.append(container)

    def _container(self, spec: ServerSpec, image: str) -> Container:
        settings, engine = self._settings, self._engine
        store = spec.store or find_store(settings)
        ensure_store(store)
        source = (not spec.store and settings.host_models) or engine.host_path(store)
        environment = server_environment(spec, settings)
        environment |= {"OLLAMA_HOST": f"0.0.0.0:{_PORT}", "OLLAMA_MODELS": "/models"}
        user = vendor = None
        if spec.writes_store:
            binds = [Bind(source, "/models", read_only=False)]
            environment |= {name: os.environ[name] for name in _PROXIES if name in os.environ}
            if not engine.maps_users:
                owner = (store / "blobs").stat()
                user, environment["HOME"] = f"{owner.st_uid}:{owner.st_gid}", "/tmp"
        else:
            # From 0.40, Ollama lists no model unless it can add folders beside these.
            folders = store_folders(store)
            binds = [Bind(f"{source}/{name}", f"/models/{name}", True) for name in folders]
            if vendor := self.gpu_vendor:
                environment |= gpu_environment(self._gpus)
        return Container(
            engine, spec, settings, self.program, image, _PORT, environment, binds, user, vendor
        )


def _release_in(tag: str | None) -> str | None:
    found = _RELEASE.match(tag or "")
    return found[0] if found else None


def _current_or_own() -> str:
    """The user's own Ollama may have stored models that an older one cannot run."""
    own = own_ollama()
    version = (own and own.version) or ""
    # Only a release is sure to have an image.
    return version if _RELEASE.fullmatch(version) and is_older(CURRENT, version) else CURRENT
