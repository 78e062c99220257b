"""Time and peak memory of the report and each export, through the command line.

python -m benchmarks.reports [CASES...]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from tests.support.cli import Cli

ENTRANTS = 12
# In a process of its own, since a child's peak memory starts from its parent's.
SEED = (
    "import sys, pathlib; from tests.support import runs, server; "
    f"server.seed(pathlib.Path(sys.argv[1]), runs.make_run({ENTRANTS}, int(sys.argv[2])))"
)


def main() -> None:
    for cases in sys.argv[1:] or ("500", "5000"):
        with tempfile.TemporaryDirectory() as folder:
            cli = Cli(Path(folder, "home"))
            subprocess.run([sys.executable, "-c", SEED, cli.home, cases], check=True)
            commands = {"report": ["show", "last", "--json"]} | {
                name: ["export", "last", "--format", name, "-o", "-"]
                for name in ("pdf", "json", "csv", "answers.csv", "md")
            }
            for name, command in commands.items():
                start = perf_counter()
                process = cli.start(*command, stdout=subprocess.DEVNULL, stderr=None)
                _, status, usage = os.wait4(process.pid, 0)
                assert status == 0
                seconds, megabytes = perf_counter() - start, usage.ru_maxrss / 1000
                print(
                    f"{ENTRANTS} x {cases:<6}{name:<12}{seconds:6.2f} s {megabytes:6.0f} MB",
                    flush=True,
                )


if __name__ == "__main__":
    main()
