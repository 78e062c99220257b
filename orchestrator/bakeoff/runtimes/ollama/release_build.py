"""A private Ollama from its makers' release archives, which hold every GPU back end."""

import asyncio
import platform
import re
import sys
import zipfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import httpx

from bakeoff.clients.downloads import download_file
from bakeoff.records.errors import OutsideError
from bakeoff.records.models import Download, OnProgress
from bakeoff.runtimes.ollama.executables import PrivateOllama
from bakeoff.store.locks import locked

if sys.version_info >= (3, 14):
    import tarfile
else:
    from backports.zstd import tarfile

RELEASES = "https://github.com/ollama/ollama/releases/download"
_PROCESSORS = {"x86_64": "amd64", "aarch64": "arm64"}
_CHECKSUM = re.compile(r"^([0-9a-f]{64}) +(?:\./)?(([\w-]+)\.(?:tar\.zst|tgz|zip))\s*$", re.M)


class _Archive(NamedTuple):
    name: str
    sha256: str
    size: int


@dataclass(frozen=True)
class ReleaseOllama(PrivateOllama):
    rocm: bool

    @property
    def _folder(self) -> Path:
        return self.home.absolute() / "ollama" / f"{self.version}-{'rocm' if self.rocm else 'full'}"

    async def download(self) -> Download:
        async with self._release() as http:
            archives = await self._archives(http)
        return self._step("missing", None, sum(archive.size for archive in archives))

    async def install(self, on_progress: OnProgress) -> None:
        async with locked(self.home / "ollama" / "install.lock"), self._release() as http:
            if self.executable():
                return
            archives = await self._archives(http)
            total = sum(archive.size for archive in archives)
            self._folder.mkdir(exist_ok=True)

            def report(before: int, done: int) -> None:
                on_progress(self._step("downloading", before + done, total))

            before = 0
            for name, sha256, size in archives:
                path = self._folder / name
                if await download_file(http, name, path, size, partial(report, before)) != sha256:
                    path.unlink()
                    raise self._not_fetched(f"{name} does not match its checksum")
                before += size
            on_progress(self._step("unpacking", total, total))
            for archive in archives:
                await asyncio.to_thread(_unpack, self._folder / archive.name)
            (self._folder / "complete").touch()
            for archive in archives:
                (self._folder / archive.name).unlink()

    async def _archives(self, http: httpx.AsyncClient) -> list[_Archive]:
        """The list of checksums also tells how this release's archives are compressed."""
        response = await http.get("sha256sum.txt")
        listing = "" if response.status_code == 404 else response.raise_for_status().text
        listed = {stem: (name, sha256) for sha256, name, stem in _CHECKSUM.findall(listing)}
        main = _archive_stem()
        if main not in listed:
            raise OutsideError(
                f"Ollama has no release {self.version} for this machine; name another version."
            )
        wanted = (main, f"{main}-rocm") if self.rocm else (main,)
        archives = []
        for name, sha256 in (listed[stem] for stem in wanted if stem in listed):
            size = (await http.head(name)).raise_for_status().headers["Content-Length"]
            archives.append(_Archive(name, sha256, int(size)))
        return archives

    @asynccontextmanager
    async def _release(self) -> AsyncIterator[httpx.AsyncClient]:
        try:
            async with httpx.AsyncClient(
                base_url=f"{RELEASES}/v{self.version}",
                timeout=httpx.Timeout(60, connect=5),
                follow_redirects=True,
            ) as http:
                yield http
        except httpx.HTTPStatusError as error:
            raise self._not_fetched(f"HTTP {error.response.status_code}") from None
        except httpx.HTTPError:
            raise self._not_fetched("its server cannot be reached") from None
        except (OSError, tarfile.TarError, zipfile.BadZipFile) as error:
            raise OutsideError(
                f"Ollama {self.version} cannot be unpacked into {self._folder} ({error}); "
                "make room there, or set BAKEOFF_HOME."
            ) from None


def _archive_stem() -> str:
    system, processor = platform.system().lower(), platform.machine().lower()
    if system == "darwin":
        return "ollama-darwin"
    return f"ollama-{system}-{_PROCESSORS.get(processor, processor)}"


def _unpack(archive: Path) -> None:
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            zipped.extractall(archive.parent)
    else:
        with tarfile.open(archive) as packed:
            packed.extractall(archive.parent, filter="data")
