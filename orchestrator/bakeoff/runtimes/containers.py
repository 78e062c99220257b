"""One `ollama/ollama` container for each entrant."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from docker.errors import NotFound
from docker.types import DeviceRequest, LogConfig, Mount
from docker.utils import parse_repository_tag
from urllib3.exceptions import HTTPError

from bakeoff.records.errors import BakeoffError
from bakeoff.records.hardware import Machine
from bakeoff.records.models import Download, Memory, OnProgress
from bakeoff.records.plan import RuntimeKind
from bakeoff.records.settings import OLLAMA_VERSION, Settings
from bakeoff.runtimes.docker_engine import ENGINE_ERRORS, Engine, asking_docker
from bakeoff.runtimes.leases import abandoned_leases, new_lease
from bakeoff.runtimes.model_store import ensure_store, find_store
from bakeoff.runtimes.private_server import OUT_OF_MEMORY, running, server_environment
from bakeoff.runtimes.protocol import Server, ServerSpec, Versions
from bakeoff.store.owners import current_owner, installation_id, is_alive
from bakeoff.telemetry.sensor import in_thread
from bakeoff_judge.record import digest

_PORT = 11434
_EXITS = {
    0: "The container was stopped, as when Docker restarts.",
    137: "The container was killed.",
}
_PROXIES = ("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy")


class DockerRuntime:
    kind: RuntimeKind = "docker"

    def __init__(self, settings: Settings, machine: Machine, engine: Engine, why: str) -> None:
        self.why = why
        self.cpus: int | None = engine.info.get("NCPU")
        self._settings = settings
        self._engine = engine
        self._unremoved: list[_Container] = []
        vendors = set() if engine.gpu_obstacle(machine) else {gpu.vendor for gpu in machine.gpus}
        self.gpu = next((vendor for vendor in ("nvidia", "amd") if vendor in vendors), None)

    def image(self, version: str | None) -> str:
        chosen = self._settings.ollama_image
        if chosen and version is None:
            return chosen
        repository = parse_repository_tag((chosen or "ollama/ollama").partition("@")[0])[0]
        return f"{repository}:{version or OLLAMA_VERSION}{'-rocm' if self.gpu == 'amd' else ''}"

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
                raise BakeoffError(f"The pull of {download.name} broke off; try again.") from None

    @asynccontextmanager
    async def serve(self, spec: ServerSpec) -> AsyncIterator[Server]:
        await self.prepare([spec.ollama], lambda _: None)
        gpu = None if spec.writes_store else self.gpu
        container = _Container(self._engine, self.image(spec.ollama), gpu, spec, self._settings)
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
                raise BakeoffError(f"Docker could not pull {image} ({line['error']}); try again.")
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


def sweep_containers(engine: Engine, home: Path) -> int:
    leases = abandoned_leases(home, "docker")
    ours = {"label": f"bakeoff.installation={installation_id(home)}"}
    with asking_docker("remove the containers of an earlier run"):
        left = [
            container["Id"]
            for container in engine.api.containers(all=True, filters=ours)
            if not is_alive(home, container["Labels"]["bakeoff.owner"])
        ]
        for container in left:
            _remove(engine, container)
    for lease in leases:
        # A lease on another engine waits for a start that reaches that one.
        if {path.name for path in lease.glob("*")} <= {_engine_mark(engine)}:
            shutil.rmtree(lease, ignore_errors=True)
    return len(left)


def _engine_mark(engine: Engine) -> str:
    return digest([engine.info.get("Name"), engine.info.get("DockerRootDir")])


def _name(lease: Path) -> str:
    return lease.name.replace("docker", "bakeoff")


def _remove(engine: Engine, container: str) -> None:
    try:
        engine.api.remove_container(container, force=True, v=True)
    except ENGINE_ERRORS as error:
        # It is gone, or somebody else is removing it.
        if getattr(error, "status_code", None) not in (404, 409):
            raise


class _Container:
    lease: Path | None = None
    _url: str | None = None
    id = ""

    def __init__(
        self, engine: Engine, image: str, gpu: str | None, spec: ServerSpec, settings: Settings
    ) -> None:
        self._engine = engine
        self._api = engine.api
        self._image = image
        self._gpu = gpu
        self._spec = spec
        self._settings = settings

    def start(self) -> None:
        store = self._spec.store or find_store(self._settings)
        ensure_store(store)
        self.lease = new_lease(self._settings.home, "docker")
        with asking_docker("start a container"):
            (self.lease / _engine_mark(self._engine)).touch()
            network = self._settings.docker_network or self._engine.own_network
            self.id = self._create(store, network, _name(self.lease))[:12]
            self._api.start(self.id)
            found = self._api.inspect_container(self.id)["NetworkSettings"]
        # A container that has already exited has neither an address nor a port.
        if network:
            addresses = [place["IPAddress"] for place in found["Networks"].values()]
            self._url = f"http://{addresses[0]}:{_PORT}" if any(addresses) else None
        elif published := (found["Ports"] or {}).get(f"{_PORT}/tcp"):
            self._url = f"http://127.0.0.1:{published[0]['HostPort']}"

    def _create(self, store: Path, network: str | None, name: str) -> str:
        spec, settings = self._spec, self._settings
        environment = server_environment(spec, settings)
        environment |= {"OLLAMA_HOST": f"0.0.0.0:{_PORT}", "OLLAMA_MODELS": "/models"}
        user = None
        if spec.writes_store:
            environment |= {name: os.environ[name] for name in _PROXIES if name in os.environ}
            if not self._engine.maps_users:
                owner = (store / "blobs").stat()
                user = f"{owner.st_uid}:{owner.st_gid}"
                environment["HOME"] = "/tmp"
        if self._gpu and (override := os.environ.get("HSA_OVERRIDE_GFX_VERSION")):
            environment["HSA_OVERRIDE_GFX_VERSION"] = override
        source = (not spec.store and settings.host_models) or self._engine.host_path(store)
        nvidia = DeviceRequest(count=-1, capabilities=[["gpu"]])
        host_config = self._api.create_host_config(
            mounts=[Mount("/models", source, type="bind", read_only=not spec.writes_store)],
            network_mode=network,
            port_bindings=None if network else {_PORT: ("127.0.0.1", None)},
            device_requests=[nvidia] if self._gpu == "nvidia" else None,
            devices=["/dev/kfd", "/dev/dri"] if self._gpu == "amd" else None,
            # Under SELinux, the other way to read the store is to relabel the user's files.
            security_opt=["no-new-privileges", "label=disable"],
            log_config=LogConfig(type="json-file"),
        )
        labels = {
            "bakeoff.installation": installation_id(settings.home),
            "bakeoff.owner": current_owner(settings.home),
            "bakeoff.run": spec.run_id,
            "bakeoff.role": spec.role,
        }
        created = self._api.create_container(
            self._image,
            name=name,
            user=user,
            ports=[_PORT],
            environment=environment,
            labels=labels,
            host_config=host_config,
        )
        return str(created["Id"])

    def stop(self) -> None:
        # If the engine is down, the lease stays for a later sweep.
        if self.lease:
            with suppress(*ENGINE_ERRORS):
                # By name: a create that timed out gave no id.
                _remove(self._engine, _name(self.lease))
                shutil.rmtree(self.lease)
                self.lease = None

    def url(self) -> str | None:
        return self._url

    def log(self) -> str:
        try:
            return self._api.logs(self.id).decode(errors="replace")
        except ENGINE_ERRORS:
            return ""

    def memory(self) -> Memory | None:
        # `usage` would count the page cache. The names are those of cgroup v2, then of v1.
        counts = self._stats("memory_stats").get("stats") or {}
        if not (anonymous := counts.get("anon", counts.get("total_rss"))):
            return None
        mapped = counts.get("file_mapped", counts.get("total_mapped_file"))
        return Memory(anonymous_bytes=anonymous, mapped_bytes=mapped)

    def cpu_seconds(self) -> float | None:
        nanoseconds = self._stats("cpu_stats").get("cpu_usage", {}).get("total_usage")
        return nanoseconds / 1e9 if nanoseconds else None

    def ending(self) -> str | None:
        try:
            state = self._api.inspect_container(self.id)["State"]
        except NotFound:
            return "Something else removed the container."
        except ENGINE_ERRORS:
            return "The Docker engine stopped answering; start it and resume the run."
        # This can be true of a running container, when the victim was the model's runner.
        if state.get("OOMKilled"):
            return f"The container ran out of memory; {OUT_OF_MEMORY}."
        if state["Running"]:
            return None
        code = state["ExitCode"]
        return _EXITS.get(code, f"Ollama exited with status {code}.")

    def _stats(self, section: str) -> dict[str, Any]:
        try:
            stats: Any = self._api.stats(self.id, stream=False, one_shot=True)
        except ENGINE_ERRORS:
            return {}
        return stats.get(section) or {}
