"""A server in a container, and those that dead runs left."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from bakeoff.records.models import Memory
from bakeoff.records.settings import Settings
from bakeoff.runtimes.places.docker_engine import Engine, asking_docker, engine_errors, http_status
from bakeoff.runtimes.places.instance import OUT_OF_MEMORY
from bakeoff.runtimes.places.leases import abandoned_leases, new_lease
from bakeoff.runtimes.protocol import ServerSpec
from bakeoff.store.owners import current_owner, installation_id, is_alive
from bakeoff_judge.record import digest

_EXITS = {
    0: "The container was stopped, as when Docker restarts.",
    137: "The container was killed.",
}
_DEVICES = {"amd": ["/dev/kfd", "/dev/dri"], "intel": ["/dev/dri"]}
_KERNELS = "/cuda-cache"


class Bind(NamedTuple):
    host_path: str
    target: str
    read_only: bool


@dataclass(frozen=True)
class Contents:
    """What a container is to hold. `program` is the server's name in messages."""

    program: str
    image: str
    port: int
    environment: Mapping[str, str]
    binds: Sequence[Bind]
    user: str | None
    gpu_vendor: str | None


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
    except engine_errors() as error:
        # It is gone, or somebody else is removing it.
        if http_status(error) not in (404, 409):
            raise


class Container:
    lease: Path | None = None
    _url: str | None = None
    id = ""

    def __init__(
        self, engine: Engine, contents: Contents, spec: ServerSpec, settings: Settings
    ) -> None:
        self._engine = engine
        self._api = engine.api
        self._contents = contents
        self._spec = spec
        self._settings = settings

    def start(self) -> None:
        port = self._contents.port
        self.lease = new_lease(self._settings.home, "docker")
        with asking_docker("start a container"):
            (self.lease / _engine_mark(self._engine)).touch()
            network = self._settings.docker_network or self._engine.own_network
            self.id = self._create(network, _name(self.lease))[:12]
            self._api.start(self.id)
            found = self._api.inspect_container(self.id)["NetworkSettings"]
        # A container that has already exited has neither an address nor a port.
        if network:
            addresses = [place["IPAddress"] for place in found["Networks"].values()]
            self._url = f"http://{addresses[0]}:{port}" if any(addresses) else None
        elif published := (found["Ports"] or {}).get(f"{port}/tcp"):
            self._url = f"http://127.0.0.1:{published[0]['HostPort']}"

    def _create(self, network: str | None, name: str) -> str:
        from docker.types import DeviceRequest, LogConfig, Mount

        contents, spec, settings = self._contents, self._spec, self._settings
        environment, vendor = dict(contents.environment), contents.gpu_vendor
        mounts = [
            Mount(bind.target, bind.host_path, type="bind", read_only=bind.read_only)
            for bind in contents.binds
        ]
        if vendor == "nvidia":
            # A volume, since in a folder of the user's the files would be root's.
            mounts.append(Mount(_KERNELS, f"bakeoff-cuda-{installation_id(settings.home)}"))
            environment["CUDA_CACHE_PATH"] = _KERNELS
        nvidia = DeviceRequest(count=-1, capabilities=[["gpu"]])
        host_config = self._api.create_host_config(
            mounts=mounts,
            network_mode=network,
            port_bindings=None if network else {contents.port: ("127.0.0.1", None)},
            device_requests=[nvidia] if vendor == "nvidia" else None,
            devices=_DEVICES.get(vendor or ""),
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
            contents.image,
            name=name,
            user=contents.user,
            ports=[contents.port],
            environment=environment,
            labels=labels,
            host_config=host_config,
        )
        return str(created["Id"])

    def stop(self) -> None:
        # If the engine is down, the lease stays for a later start to clear.
        if self.lease:
            with suppress(*engine_errors()):
                # By name: a create that timed out gave no id.
                _remove(self._engine, _name(self.lease))
                shutil.rmtree(self.lease)
                self.lease = None

    def url(self) -> str | None:
        return self._url

    def log(self) -> str:
        try:
            return self._api.logs(self.id).decode(errors="replace")
        except engine_errors():
            return ""

    def compiled_kernels(self) -> set[str]:
        if self._contents.gpu_vendor == "nvidia":
            with suppress(*engine_errors()):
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
        except engine_errors() as error:
            if http_status(error) == 404:
                return "Something else removed the container."
            return "The Docker engine stopped answering; start it and resume the run."
        # This can be true of a running container, when the victim was the model's runner.
        if state.get("OOMKilled"):
            return f"The container ran out of memory; {OUT_OF_MEMORY}."
        if state["Running"]:
            return None
        code = state["ExitCode"]
        return _EXITS.get(code, f"{self._contents.program} exited with status {code}.")

    def _stats(self, section: str) -> dict[str, Any]:
        try:
            stats: Any = self._api.stats(self.id, stream=False, one_shot=True)
        except engine_errors():
            return {}
        return stats.get(section) or {}
