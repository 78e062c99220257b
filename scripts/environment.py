"""The checkout's own virtual environment, made on first use. Needs only Python."""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")


def set_up(extras: str = "") -> None:
    """Installs bakeoff from the checkout, which builds the dashboard, and puts it on PATH."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("bakeoff needs Python 3.11 or later.")
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"
    # Without cached bytecode every start of bakeoff takes twice as long.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    inputs = [ROOT / "pyproject.toml", *sorted(ROOT.glob("frontend/src/**/*.*"))]
    state = hashlib.sha256(b"".join(p.read_bytes() for p in inputs if p.suffixes != [".d", ".ts"]))
    stamp = PROGRAMS.parent / f"installed{extras}"
    if stamp.exists() and stamp.read_text() == state.hexdigest():
        return
    print("Installing bakeoff into .venv ...", file=sys.stderr, flush=True)
    if not PROGRAMS.exists():
        venv.create(PROGRAMS.parent, symlinks=os.name != "nt", with_pip=True)
    # uv installs all the rest in a fraction of pip's time.
    run("python", "-m", "pip", "install", "--quiet", "uv")
    python = str(shutil.which("python", path=PROGRAMS))
    run("uv", "pip", "install", "--quiet", "--python", python, "--editable", f".{extras}")
    stamp.write_text(state.hexdigest())


def run(program: str, *arguments: str) -> None:
    """Runs one of the environment's programs, and exits as it did if it fails."""
    with subprocess.Popen([PROGRAMS / program, *arguments], cwd=ROOT) as process:
        try:
            code = process.wait()
        except KeyboardInterrupt:  # It has had the same Ctrl-C, and is cleaning up.
            code = process.wait()
    if code:
        sys.exit(code)
