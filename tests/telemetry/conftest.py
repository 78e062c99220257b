import shlex
import sys

import pytest

from bakeoff.telemetry import amd, sensor


class Tools:
    """Stand-in executables, which are all that is on the PATH."""

    def __init__(self, folder):
        self.folder = folder

    def script(self, name, body):
        file = self.folder / name
        file.write_text(f'#!/bin/sh\nPATH=/usr/bin:/bin\necho "$*" >> "$0.calls"\n{body}\n')
        file.chmod(0o755)

    def prints(self, name, output, *, stderr="", status=0):
        file = self.folder / f"{name}.out"
        file.write_bytes(output if isinstance(output, bytes) else output.encode())
        warn = f"printf %s {shlex.quote(stderr)} >&2"
        self.script(name, f'{warn}\ncat "$0.out"\nexit {status}')

    def calls(self, name):
        return (self.folder / f"{name}.calls").read_text().splitlines()


@pytest.fixture
def tools(tmp_path, monkeypatch):
    if sys.platform == "win32":
        pytest.skip("the stand-in GPU tools are shell scripts")
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setattr(sensor, "TOOL_FOLDERS", ())
    monkeypatch.setattr(amd, "DRM", tmp_path / "drm")
    for name in ("CUDA_VISIBLE_DEVICES", "OLLAMA_IGPU_ENABLE"):
        monkeypatch.delenv(name, raising=False)
    return Tools(folder)


@pytest.fixture
def lay_out(tmp_path):
    """Writes files, by their paths under a root of our own, and returns that root."""

    def write(files):
        for path, text in files.items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(f"{text}\n")
        return tmp_path

    return write
