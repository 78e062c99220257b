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


@dataclass
class Container:
    """`program` is the server's name in messages."""

    engine: Engine
    spec: ServerSpec
    settings: Settings
    program: str
    image: str
    port: int
    environment: Mapping[str, str]
    binds: Sequence[Bind]
    user: str | None
    gpu_vendor: str | None
    id = ""
    lease: Path | None = None
    _url: str | None = None

    def start(self) -> None:
        self.lease = new_lease(self.settings.home, "docker")
        with asking_docker("start a container"):
            (self.lease / _engine_mark(self.engine)).touch()
            network = self.settings.docker_network or self.engine.own_network
            self.id = self._create(network, _name(self.lease))[:12]
            self.engine.api.start(self.id)
            found = self.engine.api.inspect_container(self.id)["NetworkSettings"]
        # A container that has already exited has neither an address nor a port.
        if network:
            addresses = [place["IPAddress"] for place in found["Networks"].values()]
            self._url = f"http://{addresses[0]}:{self.port}" if any(addresses) else None
        elif published := (found["Ports"] or {}).get(f"{self.port}/tcp"):
            self._url = f"http://127.0.0.1:{published[0]['HostPort']}"

    def _create(self, network: str | None, name: str) -> str:
        from docker.types import DeviceRequest, LogConfig, Mount

        home = self.settings.home
        environment, vendor = dict(self.environment), self.gpu_vendor
        mounts = [
            Mount(bind.target, bind.host_path, type="bind", read_only=bind.read_only)
            for bind in self.binds
        ]
        if vendor == "nvidia":
            # A volume, since in a folder of the user's the files would be root's.
            mounts.append(Mount(_KERNELS, f"bakeoff-cuda-{installation_id(home)}"))
            environment["CUDA_CACHE_PATH"] = _KERNELS
        nvidia = DeviceRequest(count=-1, capabilities=[["gpu"]])
        host_config = self.engine.api.create_host_config(
            mounts=mounts,
            network_mode=network,
            port_bindings=None if network else {self.port: ("127.0.0.1", None)},
            device_requests=[nvidia] if vendor == "nvidia" else None,
            devices=_DEVICES.get(vendor or ""),
            # Under SELinux, the other way to read the store is to relabel the user's files.
            security_opt=["no-new-privileges", "label=disable"],
            log_config=LogConfig(type="json-file"),
        )
        labels = {
            "bakeoff.installation": installation_id(home),
            "bakeoff.owner": current_owner(home),
            "bakeoff.run": self.spec.run_id,
            "bakeoff.role": self.spec.role,
        }
        created = self.engine.api.create_container(
            self.image,
            name=name,
            user=self.user,
            ports=[self.port],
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
                _remove(self.engine, _name(self.lease))
                shutil.rmtree(self.lease)
                self.lease = None

    def url(self) -> str | None:
        return self._url

    def log(self) -> str:
        try:
            return self.engine.api.logs(self.id).decode(errors="replace")
        except engine_errors():
            return ""

    def compiled_kernels(self) -> set[str]:
        if self.gpu_vendor == "nvidia":
            with suppress(*engine_errors()):
                find = self.engine.api.exec_create(self.id, ["find", _KERNELS])
                listing = self.engine.api.exec_start(find["Id"])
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
            state = self.engine.api.inspect_container(self.id)["State"]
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
        return _EXITS.get(code, f"{self.program} exited with status {code}.")

    def _stats(self, section: str) -> dict[str, Any]:
        try:
            stats: Any = self.engine.api.stats(self.id, stream=False, one_shot=True)
        except engine_errors():
            return {}
        return stats.get(section) or {}
