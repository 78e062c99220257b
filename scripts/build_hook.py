"""Builds the dashboard into the wheel, and into the source tree of an editable install."""

import asyncio
import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

DASHBOARD = "orchestrator/bakeoff/server/dashboard"
INPUTS = (".npmrc", "*.json", "index.html", "vite.config.ts", "public/**/*", "src/**/*")
STAMP = "sources.sha256"


class DashboardHook(BuildHookInterface[Any]):
    def dependencies(self) -> list[str]:
        return ["py-rattler>=0.12"] if self._is_stale() and not has_usable_node() else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        dashboard = Path(self.root, DASHBOARD)
        if self._is_stale():
            self.app.display_waiting("Building the dashboard")
            build(self._sources(), dashboard)
        if not (dashboard / "index.html").is_file():
            raise RuntimeError(f"Neither frontend/ nor a built {DASHBOARD}/ is in the sources.")
        build_data["artifacts"].append(f"/{DASHBOARD}/")

    def _sources(self) -> dict[str, bytes]:
        frontend = Path(self.root, "frontend")
        files = sorted(path for pattern in INPUTS for path in frontend.glob(pattern))
        return {
            path.relative_to(frontend).as_posix(): path.read_bytes()
            for path in files
            # The generated API types leave nothing in the bundle.
            if path.is_file() and not path.name.endswith(".d.ts")
        }

    def _is_stale(self) -> bool:
        """Without sources, as in the Docker image's build, a built dashboard stands as it is."""
        sources, stamp = self._sources(), Path(self.root, DASHBOARD, STAMP)
        return bool(sources) and not (stamp.is_file() and stamp.read_text() == digest(sources))


def digest(sources: dict[str, bytes]) -> str:
    return hashlib.sha256(repr(sources).encode()).hexdigest()


def has_usable_node() -> bool:
    node = shutil.which("node")
    if not node or not shutil.which("npm"):
        return False
    printed = subprocess.run([node, "--version"], capture_output=True, text=True).stdout
    version = tuple(int(part) for part in re.findall(r"\d+", printed)[:2])
    return (20, 19) <= version < (21, 0) or version >= (22, 12)  # What Vite runs on.


async def fetch_node(prefix: Path) -> None:
    from rattler import VirtualPackage, install, solve

    records = await solve(
        ["conda-forge"], ["nodejs 22.*"], virtual_packages=VirtualPackage.detect()
    )
    await install(records, prefix, show_progress=False)


def build(sources: dict[str, bytes], dashboard: Path) -> None:
    """Works on a copy, so that a developer's own node_modules is left alone."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        frontend = Path(scratch, "frontend")
        for name, content in sources.items():
            (frontend / name).parent.mkdir(parents=True, exist_ok=True)
            (frontend / name).write_bytes(content)

        path = os.environ.get("PATH", "")
        if not has_usable_node():
            prefix = Path(scratch, "node")
            asyncio.run(fetch_node(prefix))
            path = os.pathsep.join([str(prefix if os.name == "nt" else prefix / "bin"), path])
        npm = shutil.which("npm", path=path) or "npm"
        for arguments in (["ci", "--omit=dev", "--ignore-scripts"], ["run", "build"]):
            subprocess.run(
                [npm, *arguments], cwd=frontend, env={**os.environ, "PATH": path}, check=True
            )

        shutil.rmtree(dashboard, ignore_errors=True)
        shutil.copytree(Path(scratch, DASHBOARD), dashboard)
    (dashboard / STAMP).write_text(digest(sources))
