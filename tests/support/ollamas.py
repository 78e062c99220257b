"""Stand-ins for releases of Ollama that cannot be had here, and for the site that offers them."""

import hashlib
import io
import json
import os
import sys
import threading
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from bakeoff.runtimes.ollama import release_build
from tests.support.registry import open_shelf
from tests.support.scripted import Model, ScriptedServer

ONE_TIME_SECONDS = 1.0


@dataclass(frozen=True)
class Program:
    """An `ollama` executable."""

    script: str

    def write(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "ollama").write_text(self.script)
        (folder / "ollama").chmod(0o755)


def stand_in(version, *models, **behaviour):
    """Serves scripted models. `behaviour` goes to `serve`."""
    if sys.platform == "win32":
        pytest.skip("the stand-in for Ollama is a shell script")
    options = json.dumps({"version": version, "models": models, **behaviour})
    return Program(
        f'#!/bin/sh\n[ "$1" = serve ] || {{ echo "ollama version is {version}"; exit; }}\n'
        f"cd '{Path(__file__).parents[2]}'\n"
        f"exec '{sys.executable}' -m tests.support.ollamas '{options}'\n"
    )


def noting_starts(ollama, note):
    """Real Ollama, in the place of another release."""
    return Program(f"#!/bin/sh\n: > '{note}'\nexec '{ollama}' \"$@\"\n")


class Releases:
    def __init__(self, shelf):
        self.shelf = shelf

    def publish(self, version, program):
        """The archives of Linux and Windows, laid out as the real ones are."""
        script, rocm = program.script.encode(), {"lib/ollama/rocm/library": b"ROCm"}
        archives = {
            "ollama-darwin.tgz": _tar("gz", {"ollama": script}),
            "ollama-windows-amd64.zip": _zip({"ollama.exe": script}),
            "ollama-windows-amd64-rocm.zip": _zip(rocm),
            "ollama-linux-amd64-rocm.tar.zst": _tar("zst", rocm),
        }
        for processor in ("amd64", "arm64"):
            files = {"bin/ollama": script, "lib/ollama/cuda_v13/library": os.urandom(3 * 2**20)}
            archives[f"ollama-linux-{processor}.tar.zst"] = _tar("zst", files)
        lines = [
            f"{hashlib.sha256(data).hexdigest()}  ./{name}\n" for name, data in archives.items()
        ]
        files = archives | {"sha256sum.txt": "".join(lines).encode()}
        self.shelf.files |= {f"/v{version}/{name}": data for name, data in files.items()}


@pytest.fixture
def releases(monkeypatch):
    with open_shelf() as shelf:
        monkeypatch.setattr(release_build, "RELEASES", f"http://{shelf.host}")
        yield Releases(shelf)


def _tar(compression, files):
    tarfile = release_build.tarfile
    with io.BytesIO() as packed:
        with tarfile.open(fileobj=packed, mode=f"w:{compression}") as archive:
            for name, content in files.items():
                member = tarfile.TarInfo(name)
                member.size, member.mode = len(content), 0o755
                archive.addfile(member, io.BytesIO(content))
        return packed.getvalue()


def _zip(files):
    with io.BytesIO() as packed:
        with zipfile.ZipFile(packed, "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return packed.getvalue()


def serve(version, models, gpu_share=0, load_error=None, compiles=False, rewrites=False):
    """It `compiles` kernels if CUDA's cache lacks them, and `rewrites` a model once."""
    server = ScriptedServer(
        {name: Model(tps=2000, gpu_share=gpu_share, load_error=load_error) for name in models},
        version=version,
    )
    kernel = Path(os.environ["CUDA_CACHE_PATH"], "0", "a", "kernel")

    def rewrite(name):
        server.change({name: {"digest": "b" * 64}})
        print('msg="completed local compat GGUF migration"', flush=True)

    class Loads(list):
        def append(self, name):
            if compiles and not kernel.exists():
                time.sleep(ONE_TIME_SECONDS)
                kernel.parent.mkdir(parents=True)
                kernel.touch()
            if rewrites and not self:
                print('msg="starting local compat GGUF migration"', flush=True)
                threading.Timer(ONE_TIME_SECONDS, rewrite, [name]).start()
            super().append(name)

    server.loads = Loads()
    with server:
        print(f"Listening on 127.0.0.1:{server.port}", flush=True)
        server.stopped.wait()


if __name__ == "__main__":
    serve(**json.loads(sys.argv[1]))
