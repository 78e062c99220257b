"""A private Ollama from conda-forge: a small download, which can use no GPU but Apple's."""

import asyncio
from typing import TYPE_CHECKING, cast

from bakeoff.records.errors import OutsideError
from bakeoff.records.models import Download, OnProgress
from bakeoff.runtimes.ollama.executables import PrivateOllama
from bakeoff.store.locks import locked

if TYPE_CHECKING:
    from rattler import RepoDataRecord

_SOLVE_SECONDS = 300
_INSTALL_SECONDS = 4 * 3600


class CondaOllama(PrivateOllama):
    async def download(self) -> Download:
        return self._step("missing", None, _size(await self._solve()))

    async def install(self, on_progress: OnProgress) -> None:
        import rattler
        from rattler.exceptions import InstallerError, IoError

        loop = asyncio.get_running_loop()
        packages = await self._solve()
        received: dict[int, int] = {}

        def report() -> None:
            on_progress(self._step("downloading", sum(received.copy().values()), _size(packages)))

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
                        self._folder,
                        cache_dir=self.home / "ollama" / "cache",
                        show_progress=False,
                        reporter=cast(rattler.InstallerReporter, Reporter()),
                    )
            except (InstallerError, IoError, TimeoutError) as error:
                raise self._failure(error) from None
            (self._folder / "complete").touch()

    async def _solve(self) -> "list[RepoDataRecord]":
        import rattler
        from rattler.exceptions import GatewayError, SolverError

        gateway = rattler.Gateway(cache_dir=self.home / "ollama" / "index")
        for build in ("cpu*", "*"):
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
        raise OutsideError(
            f"conda-forge has no Ollama {self.version} for this machine; name another version, "
            "use --runtime docker, or install it from https://ollama.com/download."
        )

    def _failure(self, error: Exception) -> OutsideError:
        return self._not_fetched(str(error).partition("\n")[0] or "it took too long")


def _size(packages: "list[RepoDataRecord]") -> int:
    return sum(package.size or 0 for package in packages)
