"""`--baseline` on a scripted server: unchanged runs, and then one that is 15% slower.

python -m benchmarks.regression
"""

import subprocess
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
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return cli.start(*run, "--baseline", baseline, **quiet).wait() != 0

    print(
        f"{sum(alarms() for _ in range(UNCHANGED_RUNS))} alarms in {UNCHANGED_RUNS} unchanged runs"
    )
    server.models["model"].tps *= 0.85
    print(f"15% slower: {'alarm' if alarms() else 'no alarm'}")
