"""Finding the Docker engine, and how it relates to the machine that we run on.

The SDK is slow to import, so only a command that reaches for an engine does that.
"""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bakeoff.clients.wire import is_loopback
from bakeoff.records.errors import OutsideError
from bakeoff.records.hardware import Machine

if TYPE_CHECKING:
    from docker import APIClient

_KFD, _DRI = Path("/dev/kfd"), Path("/dev/dri")
_PROBE_SECONDS = 5
_CALL_SECONDS = 120


class NoEngineError(OutsideError):
    def __init__(self, detail: str, fix: str) -> None:
        super().__init__(f"{detail} {fix}")
        self.detail = detail
        self.fix = fix


def engine_errors() -> tuple[type[Exception], ...]:
    """The SDK lets the errors of `requests`, which are OSErrors, through."""
    from docker.errors import DockerException

    return DockerException, OSError


def http_status(error: Exception) -> int | None:
    return getattr(error, "status_code", None)


@contextmanager
def asking_docker(to: str) -> Iterator[None]:
    try:
        yield
    except engine_errors() as error:
        cause = getattr(error, "explanation", "the engine does not answer")
        raise OutsideError(
            f"Docker could not {to} ({' '.join(str(cause).split())}); "
            "see `bakeoff doctor`, or use --runtime process."
        ) from None


def find_engine() -> "Engine":
    """DOCKER_HOST or the current context; failing that, the places where other engines listen."""
    import docker

    addresses: list[str | None] = [None]
    if not os.environ.get("DOCKER_HOST"):
        sockets = [Path.home() / ".docker/run/docker.sock"]
        if folder := os.environ.get("XDG_RUNTIME_DIR"):
            sockets += [Path(folder, "docker.sock"), Path(folder, "podman/podman.sock")]
        addresses += [f"unix://{path}" for path in sockets if os.access(path, os.F_OK)]
    denied = False
    for address in addresses:
        try:
            client = (
                docker.DockerClient(address, timeout=_PROBE_SECONDS)
                if address
                else docker.from_env(timeout=_PROBE_SECONDS)
            )
            client.api.timeout = _CALL_SECONDS
            return _on_this_machine(Engine(client.api))
        # An ssh:// host needs a missing library.
        except (docker.errors.DockerException, OSError, ImportError) as error:
            denied |= "Permission denied" in str(error)
    tried = " or ".join(
        address or os.environ.get("DOCKER_HOST") or "its usual address" for address in addresses
    )
    if denied:
        raise NoEngineError(
            f"Docker refuses this user at {tried}.",
            "Run `sudo usermod -aG docker $USER` and log in again, or use --runtime process.",
        )
    raise NoEngineError(
        f"No Docker engine answers at {tried}.", "Start Docker, or use --runtime process."
    )


def leading_vendor(machine: Machine) -> str | None:
    """Whose GPUs a container gets: NVIDIA's, else those of a card before integrated graphics."""
    ranked = sorted(machine.gpus, key=lambda gpu: (gpu.vendor != "nvidia", gpu.unified))
    return ranked[0].vendor if ranked else None


def _on_this_machine(engine: "Engine") -> "Engine":
    """A remote engine sees neither our files nor our GPU, and we do not see its loopback ports."""
    url = engine.api.base_url
    if url.endswith("//localnpipe") or is_loopback(url) or engine.own_container:
        return engine
    raise NoEngineError(
        "The Docker engine is on another machine.",
        "Run `bakeoff serve` there and use --server, or use --runtime process.",
    )


class Engine:
    def __init__(self, api: "APIClient") -> None:
        self.api = api
        self.info: dict[str, Any] = api.info()

    @cached_property
    def own_container(self) -> dict[str, Any] | None:
        """The container that we run in, if it is one of this engine's."""
        with suppress(OSError):
            mounts = Path("/proc/self/mountinfo").read_text(errors="replace")
            if own := re.search(r"/([0-9a-f]{64})/(?:userdata/)?hostname /etc/hostname ", mounts):
                return dict(self.api.inspect_container(own[1]))
        return None

    @property
    def own_network(self) -> str | None:
        networks = self.own_container["NetworkSettings"]["Networks"] if self.own_container else {}
        return next((name for name in networks if name != "host"), None)

    @property
    def is_desktop(self) -> bool:
        return "Docker Desktop" in self.info.get("OperatingSystem", "")

    @property
    def maps_users(self) -> bool:
        """Whether what root writes in a container already belongs to the user outside."""
        rootless = "name=rootless" in (self.info.get("SecurityOptions") or ())
        return rootless or self.is_desktop or sys.platform == "win32"

    def host_path(self, path: Path) -> str:
        """The engine reads a mount's source as a path on its own host."""
        if not self.own_container:
            return str(path)
        mounts = self.own_container["Mounts"]
        for mount in sorted(mounts, key=lambda mount: -len(mount["Destination"])):
            if path.is_relative_to(mount["Destination"]):
                return str(Path(mount["Source"], path.relative_to(mount["Destination"])))
        raise OutsideError(f"{path} exists only inside this container; mount it from the host.")

    def gpu_obstacle(self, machine: Machine) -> str | None:
        """A sentence on why containers cannot use the machine's GPU."""
        vendor = leading_vendor(machine)
        if sys.platform == "darwin" or vendor == "apple":
            return "Docker on macOS cannot use the GPU."
        if vendor == "nvidia":
            return None if self._reaches_nvidia else "Docker lacks the NVIDIA Container Toolkit."
        if vendor == "amd" and (self.is_desktop or not _KFD.exists()):
            return "Docker cannot reach the AMD GPU, for which it needs /dev/kfd."
        if vendor == "intel" and (self.is_desktop or not _DRI.exists()):
            return "Docker cannot reach the Intel GPU, for which it needs /dev/dri."
        return None

    @property
    def _reaches_nvidia(self) -> bool:
        if self.own_container:  # It gave us the GPU that we see.
            return True
        if self.is_desktop:  # Through WSL 2.
            return sys.platform == "win32" or "WSL" in self.info.get("KernelVersion", "")
        hooked = shutil.which("nvidia-container-runtime-hook") and "BuildahVersion" not in self.info
        return bool(hooked) or "nvidia" in (self.info.get("Runtimes") or ())
