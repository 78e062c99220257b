"""How often `compare` calls a real model's unchanged run a regression.

python -m benchmarks.false_alarms MODEL [--runs 30]

Speed-only runs follow one another, and each is compared with every other. The store is
OLLAMA_MODELS.
"""

import argparse
import os
import tempfile
from itertools import permutations
from pathlib import Path
from statistics import mean, stdev

from bakeoff.work.comparison import compare_runs
from tests.support.cli import Cli

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model")
parser.add_argument("--runs", type=int, default=30)
options = parser.parse_args()

runs, rates = [], []
for _ in range(options.runs):
    with tempfile.TemporaryDirectory() as folder:
        cli = Cli(Path(folder, "home"), OLLAMA_MODELS=os.environ["OLLAMA_MODELS"])
        report = cli.json("run", options.model, "--speed-only", "--runtime", "process")
        rates.append(report["entrants"][0]["tps"])
        runs.append(cli.events("planned", "started", "served", "probed", "timed", "ended"))
alarms = [compare_runs(before, after).regressed for before, after in permutations(runs, 2)]
print(f"TPS varied by {stdev(rates) / mean(rates):.1%} between runs")
print(f"{sum(alarms)} alarms in {len(alarms)} comparisons ({mean(alarms):.1%})")
