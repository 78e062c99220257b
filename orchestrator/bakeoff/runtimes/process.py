"""A private `ollama serve` for each entrant."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from copy import copy
from pathlib import Path
from typing import Self

import psutil

from bakeoff.records.errors import OutsideError
from bakeoff.records.hardware import Gpu
from bakeoff.records.models import Download, Memory, OnProgress
from bakeoff.records.plan import RuntimeKind
from bakeoff.records.settings import Settings
from bakeoff.runtimes.conda_build import CondaOllama
from bakeoff.runtimes.executables import PrivateOllama, own_ollama
from bakeoff.runtimes.gpu_environment import gpu_environment
from bakeoff.runtimes.leases import abandoned_leases, new_lease
from bakeoff.runtimes.model_store import check_writable, ensure_store, find_store, hand_back
from bakeoff.runtimes.private_server import KILLED, running, server_environment
from bakeoff.runtimes.protocol import Server, ServerSpec, Versions
from bakeoff.runtimes.release_build import ReleaseOllama
from bakeoff.runtimes.versions import CURRENT, EMBEDDED, OLDEST, is_older

# A server and its runners carry their lease in this variable. Unlike a pid, it is never reused.
_LEASE = "BAKEOFF_LEASE"
_STOP_SECONDS = 10


class ProcessRuntime:
    """Making one blocks, while the user's own Ollama tells its version."""

    kind: RuntimeKind = "process"
    cpus: int | None = None
    fixed = False

    def __init__(self, settings: Settings, gpus: Sequence[Gpu], why: str) -> None:
        self.why = why
        self.own = own_ollama()
        self._settings = settings
        self._gpus = gpus
        self._beyond_conda = {gpu.vendor for gpu in gpus} - {"apple"}
        self.version = CURRENT if self._beyond_conda else EMBEDDED
        if self.own and self.own.version and not is_older(self.own.version, OLDEST):
            self.version = self.own.version

    def using(self, version: str) -> Self:
        other = copy(self)
        other.version, other.fixed = version, True
        return other

    async def is_ready(self) -> bool:
        return not self._absent([None])

    async def missing(self, versions: Versions) -> list[Download]:
        return [await private.download() for private in self._absent(versions)]

    async def prepare(self, versions: Versions, on_progress: OnProgress) -> None:
        for private in self._absent(versions):
            await private.install(on_progress)

    @asynccontextmanager
    async def serve(self, spec: ServerSpec) -> AsyncIterator[Server]:
        store = spec.store or find_store(self._settings)
        if spec.writes_store:
            check_writable(store)
        version = spec.ollama or self.version
        if not (executable := self._executable(version)):
            # A pull has prepared its version. To delete a model is worth no large download.
            small = CondaOllama(self._settings.home, EMBEDDED)
            private = small if spec.writes_store else self._private(version)
            if not private.executable():
                await private.install(lambda _: None)
            executable = str(private.executable())
        process = _Process(executable, store, self._gpus, spec, self._settings)
        async with running(process, spec, self._settings) as server:
            yield server

    def _private(self, version: str) -> PrivateOllama:
        if self._beyond_conda or is_older(EMBEDDED, version):
            return ReleaseOllama(self._settings.home, version, rocm="amd" in self._beyond_conda)
        return CondaOllama(self._settings.home, version)

    def _executable(self, version: str) -> str | None:
        if self.own and self.own.version == version:
            return self.own.executable
        return self._private(version).executable()

    def _absent(self, versions: Versions) -> list[PrivateOllama]:
        wanted = dict.fromkeys(version or self.version for version in versions)
        return [self._private(version) for version in wanted if not self._executable(version)]


def end_abandoned_processes(home: Path) -> int:
    return sum(bool(_release(lease)) for lease in abandoned_leases(home, "process"))


class _Process:
    _popen: subprocess.Popen[bytes] | None = None
    _lease: Path | None = None
    id = ""

    def __init__(
        self,
        executable: str,
        store: Path,
        gpus: Sequence[Gpu],
        spec: ServerSpec,
        settings: Settings,
    ) -> None:
        # Ollama's private HOME is new each time, and CUDA would keep its kernels there.
        self._kernels = Path(os.environ.get("CUDA_CACHE_PATH") or settings.home / "cuda").absolute()
        self._gpus = gpus
        self._executable = executable
        self._store = store
        self._spec = spec
        self._settings = settings

    def start(self) -> None:
        ensure_store(self._store)
        self._lease = new_lease(self._settings.home, "process")
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("OLLAMA_", "BAKEOFF_", "LLAMA_ARG_"))
        }
        environment |= server_environment(self._spec, self._settings) | gpu_environment(self._gpus)
        environment |= dict.fromkeys((_LEASE, "HOME", "USERPROFILE"), str(self._lease))
        environment |= {"OLLAMA_HOST": "127.0.0.1:0", "OLLAMA_MODELS": str(self._store)}
        environment["CUDA_CACHE_PATH"] = str(self._kernels)
        try:
            with (self._lease / "log").open("wb") as log:
                # In a group of its own, so that Ctrl-C reaches us and not the model.
                self._popen = subprocess.Popen(
                    [self._executable, "serve"],
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )
        except OSError as error:
            raise OutsideError(
                f"{self._executable} could not start ({error.strerror}); install Ollama again."
            ) from None
        self.id = str(self._popen.pid)

    def stop(self) -> None:
        if self._popen:
            _kill(self._tree())
            self._popen.wait(_STOP_SECONDS)
        if self._lease:
            _release(self._lease)
            if self._spec.writes_store:
                hand_back(self._store)

    def url(self) -> str | None:
        listening = re.search(r"Listening on (127\.0\.0\.1:\d+)", self.log())
        return f"http://{listening[1]}" if listening else None

    def log(self) -> str:
        return (self._lease / "log").read_text("utf-8", "replace") if self._lease else ""

    def compiled_kernels(self) -> set[str]:
        return set(map(str, self._kernels.rglob("*")))

    def memory(self) -> Memory | None:
        try:
            usage = [process.memory_info() for process in self._tree()]
        except psutil.Error:
            return None
        if not usage:
            return None
        resident = sum(part.rss for part in usage)
        if sys.platform != "linux":
            return Memory(anonymous_bytes=resident)
        mapped = sum(part.shared for part in usage)
        return Memory(anonymous_bytes=resident - mapped, mapped_bytes=mapped)

    def cpu_seconds(self) -> float | None:
        try:
            # User and system time, of each process and of the children that it has outlived.
            return sum(sum(process.cpu_times()[:4]) for process in self._tree()) or None
        except psutil.Error:
            return None

    def ending(self) -> str | None:
        code = self._popen.poll() if self._popen else None
        if code == -9:
            return f"Ollama {KILLED}"
        return None if code is None else f"Ollama exited with status {code}."

    def _tree(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            if self._popen and self._popen.poll() is None:
                server = psutil.Process(self._popen.pid)
                return [server, *server.children(recursive=True)]
        return []


def _release(lease: Path) -> list[psutil.Process]:
    """Also finds a runner whose server was killed, and which still holds the model."""
    holders = []
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.environ().get(_LEASE) == str(lease):
                holders.append(process)
    if _kill(holders):
        shutil.rmtree(lease, ignore_errors=True)
    return holders


def _kill(processes: list[psutil.Process]) -> bool:
    """Waits until their memory is free, since the next model may need it."""
    for process in processes:
        with suppress(psutil.Error):
            process.kill()
    deadline = time.monotonic() + _STOP_SECONDS
    while any(map(_holds_memory, processes)):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.005)
    return True


def _holds_memory(process: psutil.Process) -> bool:
    try:
        return process.is_running() and (
            process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
        )
    except psutil.Error:
        return False
