"""Stand-ins for public images, made of the real programs, so that tests need no image registry."""

import asyncio
import hashlib
import io
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path

from bakeoff.records.errors import BakeoffError
from bakeoff.runtimes.ollama.versions import EMBEDDED
from bakeoff.runtimes.places.docker_engine import find_engine

ROOT = Path(__file__).resolve().parent.parent
LAB = ROOT / ".lab"
OLLAMA_IMAGE = f"bakeoff-lab/ollama:{EMBEDDED}"
# One image stands in for Python's, Node's and nginx's. It carries what the build would download.
BASE_IMAGE = "bakeoff-lab/base:latest"
COMPOSE = LAB / "compose" / "bin" / "docker-compose"
_BASE = LAB / "base"
_PACKAGES = {
    COMPOSE.parent.parent: ["docker-compose"],
    _BASE: ["python 3.12.*", "pip", "nodejs 22.*", "nginx", "wget"],
}
_ACCOUNTS = {
    "etc/passwd": "root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n",
    "etc/group": "root:x:0:\nnobody:x:65534:\nnogroup:x:65534:\n",
}


def import_ollama_image(executable: Path) -> None:
    prefix, find = executable.parent.parent, Path(str(shutil.which("find")))
    _import_image(
        OLLAMA_IMAGE,
        [executable, find, prefix / "lib" / "ollama"],
        [executable, find, *prefix.glob("lib/ollama/*.so")],
        [
            f'ENTRYPOINT ["{executable}"]',
            'CMD ["serve"]',
            "ENV OLLAMA_HOST=0.0.0.0:11434 HOME=/root",
        ],
    )


def import_base_image() -> None:
    tools = [Path("/bin/sh"), Path("/usr/bin/env")]
    tools += [Path(str(shutil.which(name))) for name in ("rm", "dirname", "bash")]
    # Python's extension modules and Node's native packages load these parts of the C library.
    libc = next(path for path in _libraries(tools) if path.name.startswith("libc."))
    parts = ("m.so.6", "dl.so.2", "rt.so.1", "pthread.so.0", "util.so.1", "resolv.so.2")
    path = os.pathsep.join(dict.fromkeys([f"{_BASE}/bin", *(str(tool.parent) for tool in tools)]))
    _import_image(
        BASE_IMAGE,
        [_BASE, *tools, *(libc.with_name(f"lib{part}") for part in parts)],
        [*tools, _BASE / "bin" / "node"],
        [
            f"ENV PATH={path}:/usr/local/bin",
            f"ENV PIP_NO_INDEX=1 PIP_FIND_LINKS={_BASE}/wheels",
            f"ENV npm_config_offline=true npm_config_cache={_BASE}/npm",
        ],
    )


def fetch_compose() -> None:
    """Compose itself, and all that building the orchestrator's image needs."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    wheels = project["project"]["dependencies"] + project["build-system"]["requires"]
    lock = ROOT / "frontend" / "package-lock.json"
    wanted = hashlib.sha256(repr((_PACKAGES, wheels, lock.read_bytes())).encode()).hexdigest()
    stamp = LAB / "compose-ready"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    stamp.unlink(missing_ok=True)
    print("lab: fetching what the Compose test needs", file=sys.stderr)
    asyncio.run(_install_packages())
    environment = os.environ | {"PATH": f"{_BASE}/bin{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory() as folder:
        for name in ("package.json", lock.name):
            shutil.copy(lock.with_name(name), folder)
        for command in (
            ["python", "-m", "pip", "wheel", "--wheel-dir", f"{_BASE}/wheels", *wheels],
            [
                "npm",
                "ci",
                "--omit=dev",
                "--ignore-scripts",
                "--no-audit",
                "--cache",
                f"{_BASE}/npm",
            ],
        ):
            done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
            if done.returncode:
                raise BakeoffError(done.stderr.decode(errors="replace")[-2000:])
    stamp.write_text(wanted)


async def _install_packages() -> None:
    import rattler
    from rattler.exceptions import GatewayError, InstallerError, SolverError

    gateway = rattler.Gateway(cache_dir=LAB / "home" / "ollama" / "index")
    system = rattler.VirtualPackage.detect()
    for prefix, names in _PACKAGES.items():
        try:
            found = await rattler.solve(["conda-forge"], names, gateway, virtual_packages=system)
            await rattler.install(found, prefix, cache_dir=LAB / "packages", show_progress=False)
        except (GatewayError, InstallerError, SolverError) as error:
            raise BakeoffError(str(error)) from None


def _import_image(
    image: str, paths: Iterable[Path], programs: Iterable[Path], changes: list[str]
) -> None:
    """Everything keeps its path, which conda's programs have built in."""
    with tempfile.TemporaryFile() as file:
        with tarfile.open(fileobj=file, mode="w") as archive:
            wanted = {*paths, *_libraries(programs)}
            for path in sorted(path for path in wanted if wanted.isdisjoint(path.parents)):
                archive.add(path.resolve(), arcname=path, filter=_needed)
            _add_basics(archive, _ACCOUNTS)
        file.seek(0)
        repository, _, tag = image.partition(":")
        find_engine().api.import_image_from_data(file, repository, tag, changes)


def _needed(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    return None if re.search(r"/base/(include|share|conda-meta)$", member.name) else member


def _add_basics(archive: tarfile.TarFile, texts: Mapping[str, str]) -> None:
    for name, mode in (("tmp", 0o1777), ("root", 0o700)):
        folder = tarfile.TarInfo(name)
        folder.type, folder.mode = tarfile.DIRTYPE, mode
        archive.addfile(folder)
    for name, text in texts.items():
        member = tarfile.TarInfo(name)
        member.size = len(text)
        archive.addfile(member, io.BytesIO(text.encode()))


def _libraries(programs: Iterable[Path]) -> list[Path]:
    listing = subprocess.run(["ldd", *programs], capture_output=True, text=True, check=True).stdout
    return [Path(os.path.normpath(path)) for path in re.findall(r"(/\S+) \(0x", listing)]
