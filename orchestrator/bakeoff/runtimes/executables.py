"""The `ollama` program: the user's own, or a private one from conda-forge."""

import asyncio
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, cast

from bakeoff.records.errors import BakeoffError
from bakeoff.records.models import Download, OnProgress
from bakeoff.store.turns import locked

if TYPE_CHECKING:
    from rattler import RepoDataRecord

_MAC_APP = "/Applications/Ollama.app/Contents/Resources"
# Older ones give no log probabilities, and cut an overlong prompt even when told not to.
_OLDEST = (0, 12, 11)
_SOLVE_SECONDS = 300
_INSTALL_SECONDS = 4 * 3600
_REMEDY = "check the connection, or install Ollama from https://ollama.com/download"


def installed_ollama() -> str | None:
    return shutil.which("ollama") or shutil.which("ollama", path=_MAC_APP)


def version_of(executable: str) -> str | None:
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


def is_outdated(version: str) -> bool:
    # A build from source calls itself 0.0.0.
    return (0, 0, 0) < tuple(map(int, re.findall(r"\d+", version)[:3])) < _OLDEST


@dataclass(frozen=True)
class PrivateOllama:
    """The build without CUDA is small, and on Apple silicon it has Metal."""

    home: Path
    version: str
    cuda: bool

    @property
    def _prefix(self) -> Path:
        return self.home.absolute() / "ollama" / (self.version + ("-cuda" if self.cuda else ""))

    def executable(self) -> str | None:
        if not (self._prefix / "complete").exists():
            return None
        folders = (self._prefix / "bin", self._prefix / "Library" / "bin")
        return shutil.which("ollama", path=os.pathsep.join(map(str, folders)))

    async def download(self) -> Download:
        return self._download(await self._solve(), "missing", None)

    async def install(self, on_progress: OnProgress) -> None:
        import rattler
        from rattler.exceptions import InstallerError, IoError

        loop = asyncio.get_running_loop()
        packages = await self._solve()
        received: dict[int, int] = {}

        def report() -> None:
            on_progress(self._download(packages, "downloading", sum(received.copy().values())))

        class Reporter:
            def on_populate_cache_start(self, operation: int, package_name: str) -> int:
                return operation

            def on_download_start(self, cache_entry: int) -> int:
                return cache_entry

            def on_download_progress(self, index: int, progress: int, total: int | None) -> None:
                if progress >> 20 != received.get(index, 0) >> 20:
                    loop.call_soon_threadsafe(report)
                received[index] = progress

        report()
        async with locked(self.home / "ollama" / "install.lock"):
            if self.executable():
                return
            try:
                async with asyncio.timeout(_INSTALL_SECONDS):
                    await rattler.install(
                        packages,
                        self._prefix,
                        cache_dir=self.home / "ollama" / "cache",
                        show_progress=False,
                        reporter=cast(rattler.InstallerReporter, Reporter()),
                    )
            except (InstallerError, IoError, TimeoutError) as error:
                raise self._failure(error) from None
            (self._prefix / "complete").touch()

    async def _solve(self) -> "list[RepoDataRecord]":
        import rattler
        from rattler.exceptions import GatewayError, SolverError

        gateway = rattler.Gateway(cache_dir=self.home / "ollama" / "index")
        # No CUDA build may suit the driver. The report then warns that the GPU lay idle.
        for build in ("cuda*", "*") if self.cuda else ("cpu*", "*"):
            try:
                async with asyncio.timeout(_SOLVE_SECONDS):
                    return await rattler.solve(
                        ["conda-forge"],
                        [f"ollama =={self.version} {build}"],
                        gateway=gateway,
                        virtual_packages=rattler.VirtualPackage.detect(),
                    )
            except SolverError:
                continue
            except (GatewayError, TimeoutError) as error:
                raise self._failure(error) from None
        raise BakeoffError(
            f"conda-forge has no Ollama {self.version} for this machine; name another version, "
            "use --runtime docker, or install it from https://ollama.com/download."
        )

    def _download(
        self, packages: "list[RepoDataRecord]", status: str, completed: int | None
    ) -> Download:
        return Download(
            name=f"Ollama {self.version}",
            status=status,
            completed_bytes=completed,
            total_bytes=sum(package.size or 0 for package in packages) or None,
        )

    def _failure(self, error: Exception) -> BakeoffError:
        cause = str(error).partition("\n")[0] or "it took too long"
        return BakeoffError(f"Ollama {self.version} could not be fetched ({cause}); {_REMEDY}.")
