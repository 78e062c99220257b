"""The `ollama` program: the user's own, or a private one in the data folder."""

import os
import re
import shutil
import subprocess
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from bakeoff.records.errors import OutsideError
from bakeoff.records.models import Download, OnProgress

_MAC_APP = "/Applications/Ollama.app/Contents/Resources"


class OwnOllama(NamedTuple):
    executable: str
    version: str | None  # None: it does not run.


@dataclass(frozen=True)
class PrivateOllama(ABC):
    home: Path
    version: str

    @property
    def _folder(self) -> Path:
        return self.home.absolute() / "ollama" / self.version

    def executable(self) -> str | None:
        """None until it is installed."""
        if not (self._folder / "complete").exists():
            return None
        folders = (self._folder / "bin", self._folder / "Library" / "bin", self._folder)
        return shutil.which("ollama", path=os.pathsep.join(map(str, folders)))

    @abstractmethod
    async def download(self) -> Download:
        """What `install` would fetch."""

    @abstractmethod
    async def install(self, on_progress: OnProgress) -> None: ...

    def _step(self, status: str, completed: int | None, total: int) -> Download:
        name = f"Ollama {self.version}"
        return Download(
            name=name, status=status, completed_bytes=completed, total_bytes=total or None
        )

    def _not_fetched(self, cause: str) -> OutsideError:
        return OutsideError(
            f"Ollama {self.version} could not be fetched ({cause}); check the connection and try "
            "again, or install Ollama from https://ollama.com/download."
        )


def own_ollama() -> OwnOllama | None:
    executable = shutil.which("ollama") or shutil.which("ollama", path=_MAC_APP)
    return OwnOllama(executable, _version_of(executable)) if executable else None


def _version_of(executable: str) -> str | None:
    # It asks a server first and its own version comes second, so give it no server to ask.
    environment = os.environ | {"OLLAMA_HOST": "127.0.0.1:0"}
    try:
        said = subprocess.run(
            [executable, "--version"], env=environment, capture_output=True, timeout=30
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return None
    match = re.search(rb"version is (\S+)", said)
    return match[1].decode() if match else None
