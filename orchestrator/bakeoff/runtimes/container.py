"""One container with an Ollama server in it, and those that dead runs left."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from docker.errors import NotFound
from docker.types import DeviceRequest, LogConfig, Mount

from bakeoff.records.models import Memory
from bakeoff.records.settings import Settings
from bakeoff.runtimes.docker_engine import ENGINE_ERRORS, Engine, asking_docker
from bakeoff.runtimes.leases import abandoned_leases, new_lease
from bakeoff.runtimes.model_store import ensure_store, find_store, store_folders
from bakeoff.runtimes.private_server import OUT_OF_MEMORY, server_environment
from bakeoff.runtimes.protocol import ServerSpec
from bakeoff.store.owners import current_owner, installation_id, is_alive
from bakeoff_judge.record import digest

_PORT = 11434
_EXITS = {
    0: "The container was stopped, as when Docker restarts.",
    137: "The container was killed.",
}
_PROXIES = ("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy")
_DEVICES = {"amd": ["/dev/kfd", "/dev/dri"], "intel": ["/dev/dri"]}
_KERNELS = "/cuda-cache"


@dataclass(frozen=True)
class GpuAccess:
    vendor: str
    environment: dict[str, str]


def remove_abandoned_containers(engine: Engine, home: Path) -> int:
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


class Container:
    lease: Path | None = None
    _url: str | None = None
    id = ""

    def __init__(
        self,
        engine: Engine,
        image: str,
        gpu: GpuAccess | None,
        spec: ServerSpec,
        settings: Settings,
    ) -> None:
        self._engine = engine
        self._api = engine.api
        self._image = image
        self._gpu = gpu
        self._vendor = gpu.vendor if gpu else ""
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
        mounts = self._store_mounts(store)
        if self._gpu:
            environment |= self._gpu.environment
        if self._vendor == "nvidia":
            # A volume, since in a folder of the user's the files would be root's.
            mounts.append(Mount(_KERNELS, f"bakeoff-cuda-{installation_id(settings.home)}"))
            environment["CUDA_CACHE_PATH"] = _KERNELS
        nvidia = DeviceRequest(count=-1, capabilities=[["gpu"]])
        host_config = self._api.create_host_config(
            mounts=mounts,
            network_mode=network,
            port_bindings=None if network else {_PORT: ("127.0.0.1", None)},
            device_requests=[nvidia] if self._vendor == "nvidia" else None,
            devices=_DEVICES.get(self._vendor),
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

    def _store_mounts(self, store: Path) -> list[Mount]:
        spec = self._spec
        source = (not spec.store and self._settings.host_models) or self._engine.host_path(store)
        if spec.writes_store:
            return [Mount("/models", source, type="bind")]
        # From 0.40, Ollama lists no model unless it can add folders beside these.
        return [
            Mount(f"/models/{name}", f"{source}/{name}", type="bind", read_only=True)
            for name in store_folders(store)
        ]

    def stop(self) -> None:
        # If the engine is down, the lease stays for a later start to clear.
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

    def compiled_kernels(self) -> set[str]:
        if self._vendor == "nvidia":
            with suppress(*ENGINE_ERRORS):
                find = self._api.exec_create(self.id, ["find", _KERNELS])
                listing = self._api.exec_start(find["Id"])
                return set(listing.decode(errors="replace").splitlines())
        return set()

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
