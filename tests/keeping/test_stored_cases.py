"""What was stored means the same, whatever becomes of the `expected` shorthand."""

import json
import shutil
from pathlib import Path

import pytest

from bakeoff_judge.record import digest
from tests.support.cli import Cli, write_suite
from tests.support.server import serving

FORMAT_1 = Path(__file__).parents[1] / "store/format-1"
# As the code of commit 08b6f81 gave them. Never write it again.
RELEASED = json.loads(Path(__file__).with_name("released.json").read_text())
ANOTHER_SHORTHAND = """
from bakeoff_judge import across_cases
from bakeoff_judge.checks import shorthand, spec

shorthand.check_for = lambda expected, question: spec.EqualsCheck(value=str(expected))
across_cases.with_rival_labels = lambda cases: tuple(
    case.model_copy(update={"category": "regrouped"}) for case in cases
)
"""
CASES = [
    {"id": "number", "prompt": "What is 1 + 100?", "expected": 101},
    {"id": "label", "prompt": "Is it billing or shipping?", "expected": "billing"},
    {"id": "prose", "prompt": "Why?", "expected": "Because the sky scatters blue light most."},
]


@pytest.fixture
def changed(cli, tmp_path):
    """The same data folder, under a bakeoff whose shorthand means something else."""
    (tmp_path / "sitecustomize.py").write_text(ANOTHER_SHORTHAND)
    changed = Cli(cli.home, PYTHONPATH=tmp_path)
    first = changed.json("suite", "show", write_suite(tmp_path, CASES))["cases"][0]
    assert (first["checks"][0]["type"], first["category"]) == ("equals", "regrouped")
    return changed


def figures(server, run_id):
    report = server.get(f"/api/runs/{run_id}")
    rows = server.get(f"/api/runs/{run_id}/answers")["rows"]
    cases = [server.get(f"/api/runs/{run_id}/case", case_id=row["case_id"]) for row in rows]
    grades = [
        [case["case_id"], sorted([each["entrant"], each["grade"]] for each in case["answers"])]
        for case in cases
    ]
    return {
        "hash": report["hash"],
        "fingerprint": report["fingerprint"],
        "grades": digest(grades)[:16],
        "quality, score": {
            each["name"]: [x and round(x, 6) for x in (each["quality"], each["score"])]
            for each in report["entrants"]
        },
    }


@pytest.mark.parametrize("shorthand", ["cli", "changed"])
@pytest.mark.parametrize("history", RELEASED)
def test_a_released_history_opens_with_the_same_hashes_grades_and_scores(
    request, history, shorthand
):
    cli = request.getfixturevalue(shorthand)
    source = FORMAT_1 / "history.db"
    if history == "gpu":
        source = request.getfixturevalue("shared") / "released/gpu-history.db"
    cli.home.mkdir()
    shutil.copyfile(source, cli.home / "history.db")
    with serving(cli.home, env=cli.env) as server:
        runs = server.get("/api/runs")["runs"]
        assert {run["id"]: figures(server, run["id"]) for run in runs} == RELEASED[history]


def test_a_released_export_is_imported_with_its_hash(changed):
    changed("import", FORMAT_1 / "run.json")
    assert changed.json("show", "run-0001")["hash"] == RELEASED["format-1"]["run-0001"]["hash"]


def test_runs_exports_and_saved_suites_keep_their_checks(cli, changed, scripted, tmp_path):
    with serving(cli.home) as server:
        upload = {"file": ("mine.jsonl", write_suite(tmp_path, CASES).read_bytes())}
        saved = server.http.post("/api/suites", files=upload).raise_for_status().json()["suite"]
    run = ["run", "good", "--endpoint", scripted.url, "--suite", "mine", "--no-judge"]
    report = cli.json(*run)
    export = ["export", report["id"], "--format", "json", "-o", "-"]

    assert changed.json("suite", "show", "mine") == saved
    assert changed(*export).stdout == cli(*export).stdout
    assert changed.json(*run)["suite"] == report["suite"]
    with serving(cli.home, env=changed.env) as server:
        again = server.http.post(f"/api/runs/{report['id']}/again").json()["id"]
        assert server.finish(again)["suite"] == report["suite"]
