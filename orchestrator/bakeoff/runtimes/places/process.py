"""A server as a private process, and those that dead runs left."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from bakeoff.records.errors import OutsideError
from bakeoff.records.models import Memory
from bakeoff.runtimes.places.instance import KILLED
from bakeoff.runtimes.places.leases import abandoned_leases, new_lease

# A server and its runners carry their lease in this variable. Unlike a pid, it is never reused.
_LEASE = "BAKEOFF_LEASE"
_STOP_SECONDS = 10


def end_abandoned_processes(home: Path) -> int:
    return sum(bool(_release(lease)) for lease in abandoned_leases(home, "process"))


@dataclass
class Process:
    """`program` is its name in messages. `listening` finds its address in its log."""

    program: str
    command: Sequence[str]
    environment: Mapping[str, str]
    listening: str
    home: Path
    id = ""
    _popen: subprocess.Popen[bytes] | None = None
    _lease: Path | None = None

    @property
    def _kernels(self) -> Path:
        """Its private HOME is new each time, and CUDA would keep them there."""
        return Path(os.environ.get("CUDA_CACHE_PATH") or self.home / "cuda").absolute()

    def start(self) -> None:
        self._lease = new_lease(self.home, "process")
        environment = {k: v for k, v in self.environment.items() if not k.startswith("BAKEOFF_")}
        environment |= dict.fromkeys((_LEASE, "HOME", "USERPROFILE"), str(self._lease))
        environment["CUDA_CACHE_PATH"] = str(self._kernels)
        try:
            with (self._lease / "log").open("wb") as log:
                # In a group of its own, so that Ctrl-C reaches us and not the model.
                self._popen = subprocess.Popen(
                    self.command,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )
        except OSError as error:
            raise OutsideError(
                f"{self.command[0]} could not start ({error.strerror}); "
                f"install {self.program} again."
            ) from None
        self.id = str(self._popen.pid)

    def stop(self) -> None:
        if self._popen:
            _kill(self._tree())
            self._popen.wait(_STOP_SECONDS)
        if self._lease:
            _release(self._lease)

    def url(self) -> str | None:
        listening = re.search(self.listening, self.log())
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
            return f"{self.program} {KILLED}"
        return None if code is None else f"{self.program} exited with status {code}."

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
