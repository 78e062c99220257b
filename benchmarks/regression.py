"""`--baseline` on a scripted server: unchanged runs, and then one that is 15% slower.

python -m benchmarks.regression
"""

import sys
import tempfile
from pathlib import Path

from tests.support.cli import Cli, adder
from tests.support.scripted import ScriptedServer

UNCHANGED_RUNS = 20

with (
    tempfile.TemporaryDirectory() as folder,
    ScriptedServer({"model": adder(tps=200, ttft_ms=50, tokens=64)}) as server,
):
    cli = Cli(Path(folder, "home"))
    run = ["run", "model", "--endpoint", server.url, "--speed-only"]
    baseline = cli.json(*run)["id"]

    def alarms() -> bool:
        with cli.start(*run, "--baseline", baseline) as process:
            stdout, stderr = process.communicate()
        assert process.returncode == ("Regressed" in stdout), stdout + stderr
        return bool(process.returncode)

    false_alarms = sum(alarms() for _ in range(UNCHANGED_RUNS))
    print(f"{false_alarms} alarms in {UNCHANGED_RUNS} unchanged runs")
    server.models["model"].tps *= 0.85
    noticed = alarms()
    print(f"15% slower: {'alarm' if noticed else 'no alarm'}")
    sys.exit(bool(false_alarms) or not noticed)
