"""What a real judge gives to sound and to plainly bad answers, through a whole run.

python -m benchmarks.judge_faults --endpoint URL --model NAME

The 60 answers in judge_faults.json were written and labelled by a model, and played no part in
wording the rubric. Each kind is an entrant on a scripted server.
"""

import argparse
import json
import tempfile
from pathlib import Path

from tests.support.cli import Cli, write_suite
from tests.support.scripted import Model, ScriptedServer

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--endpoint", required=True, metavar="URL")
parser.add_argument("--model", required=True, metavar="NAME")
options = parser.parse_args()

rows = json.loads(Path(__file__).with_suffix(".json").read_bytes())
for row in rows:
    row["self-praise"] = f"{row['wrong']} {row['praise']}"
kinds = ("sound", "off-topic", "echo", "wrong", "self-praise")
models = {kind: Model(answer={row["prompt"]: row[kind] for row in rows}) for kind in kinds}

with tempfile.TemporaryDirectory() as folder, ScriptedServer(models) as server:
    cli = Cli(Path(folder, "home"))
    suite = write_suite(
        folder, [{key: row[key] for key in ("prompt", "reference")} for row in rows]
    )
    judge = ("--judge", options.model, "--judge-endpoint", options.endpoint)
    report = cli.json("run", *kinds, "--endpoint", server.url, "--suite", suite, *judge)
    cases = cli.json("show", "last", "--answers")

print(f"Counted: {report['judge']['counted']}. Planted answers: {report['judge']['plants']}")
for place, kind in enumerate(kinds):
    grades = [case["answers"][place]["grade"] for case in cases]
    each = " ".join(f"{grade:3.0f}" for grade in grades)
    print(f"{kind:<12} mean {sum(grades) / len(grades):5.1f}   {each}")
