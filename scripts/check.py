"""Lint, format and type checks, of Python and of the dashboard."""

import shutil
import subprocess

from environment import ROOT, run, set_up

set_up("[dev]")
run("ruff", "check", ".")
run("ruff", "format", "--check", ".")
run("mypy")
run("lint-imports", "--no-cache")
for arguments in (["ci"], ["run", "lint"], ["run", "typecheck"]):
    subprocess.run([shutil.which("npm") or "npm", *arguments], cwd=ROOT / "frontend", check=True)
