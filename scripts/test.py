"""Install bakeoff and its test tools into .venv, and run every test.

Tests that need Docker, Chromium, nginx, Prometheus or BAKEOFF_TEST_DATA skip without them.
"""

import shutil
import subprocess

from environment import PROGRAMS, ROOT, run, set_up

set_up("[dev]")
# The browser tests take axe-core from there.
if (npm := shutil.which("npm")) and not (ROOT / "frontend/node_modules").exists():
    subprocess.run([npm, "ci"], cwd=ROOT / "frontend", check=True)
# What the real tests need is downloaded meanwhile.
with subprocess.Popen([PROGRAMS / "python", "scripts/lab.py", "python", "-c", ""], cwd=ROOT):
    # Three on two cores, since many tests wait on a scripted model.
    run("pytest", "-q", "-n", "3", "--dist", "worksteal", "-m", "not real and not timing")
run("pytest", "-q", "-m", "timing and not real")
run("python", "scripts/lab.py", "pytest", "-q", "-m", "real", "--durations", "8")
