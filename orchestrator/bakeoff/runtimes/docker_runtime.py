"""One `ollama/ollama` container for each entrant."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from copy import copy
from typing import Any, Self

from docker.errors import NotFound
from docker.utils import parse_repository_tag
from urllib3.exceptions import HTTPError

from bakeoff.records.errors import OutsideError
from bakeoff.records.hardware import Machine
from bakeoff.records.models import Download, OnProgress
from bakeoff.records.plan import RuntimeKind
from bakeoff.records.settings import Settings
from bakeoff.runtimes.container import Container, GpuAccess
from bakeoff.runtimes.docker_engine import Engine, asking_docker, leading_vendor
from bakeoff.runtimes.executables import own_ollama
from bakeoff.runtimes.gpu_environment import gpu_environment
from bakeoff.runtimes.private_server import running
from bakeoff.runtimes.protocol import Server, ServerSpec, Versions
from bakeoff.runtimes.versions import CURRENT, is_older
from bakeoff.telemetry.sensor import in_thread

_RELEASE = re.compile(r"[0-9]+\.[0-9]+\.[0-9]+")


class DockerRuntime:
    """Making one blocks, while the user's own Ollama tells its version."""

    kind: RuntimeKind = "docker"

    def __init__(self, settings: Settings, machine: Machine, engine: Engine, why: str) -> None:
        self.why = why
        self.cpus: int | None = engine.info.get("NCPU")
        self._settings = settings
        self._engine = engine
        self._unremoved: list[Container] = []
        vendor = None if engine.gpu_obstacle(machine) else leading_vendor(machine)
        self.gpu = GpuAccess(vendor, gpu_environment(machine.gpus)) if vendor else None
        self._named_image = settings.ollama_image
        self.fixed = bool(self._named_image)
        self._repository, tag = parse_repository_tag(
            (self._named_image or "ollama/ollama").partition("@")[0]
        )
        self.version = _release_in(tag) if self.fixed else _current_or_own()

    def using(self, version: str) -> Self:
        other = copy(self)
        other.version, other.fixed, other._named_image = version, True, None
        return other

    def image(self, version: str | None) -> str:
        if self._named_image and version is None:
            return self._named_image
        rocm = self.gpu and self.gpu.vendor == "amd"
        return f"{self._repository}:{version or self.version}{'-rocm' if rocm else ''}"

    async def is_ready(self) -> bool:
        return not await self.missing([None])

    async def missing(self, versions: Versions) -> list[Download]:
        images = dict.fromkeys(map(self.image, versions))
        return [
            Download(name=image, status="missing")
            for image in images
            if not await asyncio.to_thread(self._has, image)
        ]

    async def prepare(self, versions: Versions, on_progress: OnProgress) -> None:
        for download in await self.missing(versions):
            try:
                await self._pull(download.name, on_progress)
            except (TimeoutError, HTTPError):
                raise OutsideError(f"The pull of {download.name} broke off; try again.") from None

    @asynccontextmanager
    async def serve(self, spec: ServerSpec) -> AsyncIterator[Server]:
        await self.prepare([spec.ollama], lambda _: None)
        gpu = None if spec.writes_store else self.gpu
        container = Container(self._engine, self.image(spec.ollama), gpu, spec, self._settings)
        # One that outlived an engine's restart may still hold the GPU.
        while self._unremoved:
            await asyncio.to_thread(self._unremoved.pop().stop)
        try:
            async with running(container, spec, self._settings) as server:
                yield server
        finally:
            if container.lease:
                self._unremoved.append(container)

    def _has(self, image: str) -> bool:
        with asking_docker(f"look for {image}"):
            try:
                self._engine.api.inspect_image(image)  # type: ignore[no-untyped-call]
            except NotFound:
                return False
        return True

    async def _pull(self, image: str, on_progress: OnProgress) -> None:
        def begin() -> Any:
            with asking_docker(f"pull {image}"):
                return self._engine.api.pull(image, stream=True, decode=True)

        on_progress(Download(name=image, status="downloading"))
        deadline = self._settings.stall_seconds
        lines = await asyncio.wait_for(in_thread(begin), deadline)
        layers: dict[str, tuple[int, int]] = {}
        while line := await asyncio.wait_for(in_thread(lambda: next(lines, None)), deadline):
            if "error" in line:
                raise OutsideError(f"Docker could not pull {image} ({line['error']}); try again.")
            status, counts = line.get("status"), line.get("progressDetail") or {}
            if status == "Downloading" and counts.get("total"):
                layers[line["id"]] = (counts.get("current", 0), counts["total"])
            elif status == "Download complete" and line["id"] in layers:
                layers[line["id"]] = (layers[line["id"]][1],) * 2
            if layers:
                done, total = map(sum, zip(*layers.values(), strict=True))
                status = "downloading" if done < total else "unpacking"
                on_progress(
                    Download(name=image, status=status, completed_bytes=done, total_bytes=total)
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
