"""What a model, a check or a file can make a command do, under caps on memory and time."""

import json

import pytest

from bakeoff.archives.archive import MAX_ARCHIVE_BYTES
from bakeoff_judge.audit import MAX_PAIRS
from bakeoff_judge.checks.limits import MAX_ANSWER_CHARS
from tests.support.caps import cap, needs_caps
from tests.support.cli import sums, write_suite

pytestmark = needs_caps


@pytest.mark.parametrize(("fault", "words"), [("long", "characters"), ("flood", "4 MiB")])
def test_an_answer_without_end_is_given_up_and_not_graded(cli, scripted, tmp_path, fault, words):
    if fault == "long":
        scripted.models["good"].answer = {"What is": ("x" * (MAX_ANSWER_CHARS // 5) + " ") * 10}
    else:
        scripted.fail(fault, times=None, prompt="What is", after=1)
    run = ["run", "good", "--endpoint", scripted.url, "--suite", write_suite(tmp_path, sums(1))]
    report = json.loads(cli(*run, "--json", exit_code=1, preexec_fn=cap).stdout)
    assert report["entrants"][0]["quality"] is None
    assert words in cli.events("answered")[0].sample.failure.message


def test_checks_that_would_never_end_or_fill_the_memory_are_given_up(cli, tmp_path):
    program = {"type": "python", "tests": "assert f()", "entry_point": "f"}
    endless = "a" * 80 + "!"
    trials = [
        ({"type": "regex", "value": "^(a|aa)+$"}, endless, None),
        ({"type": "json", "schema": {"items": {"pattern": "^(a|aa)+$"}}}, f'["{endless}"]', None),
        ({"type": "number", "value": 1}, "1" * (MAX_ANSWER_CHARS + 1), None),
        ({"type": "json"}, "[" * 100_000 + "]" * 100_000, False),
        (program, "def f():\n    while True:\n        pass", False),
        (program, "def f():\n    return [0] * 10**10", False),
    ]
    cases = [{"id": f"c{n}", "prompt": "Go.", "checks": [t[0]]} for n, t in enumerate(trials)]
    rows = [{"id": f"c{n}", "answer": t[1]} for n, t in enumerate(trials)]
    answers = tmp_path / "answers.jsonl"
    answers.write_text("\n".join(map(json.dumps, rows)))
    graded = cli("grade", write_suite(tmp_path, cases), answers, "--json", preexec_fn=cap)
    assert [row["passed"] for row in json.loads(graded.stdout)] == [t[2] for t in trials]


def test_an_export_or_pairs_past_their_limits_are_refused(cli, tmp_path):
    with (export := tmp_path / "run.json").open("wb") as file:
        file.truncate(MAX_ARCHIVE_BYTES * 40)
    assert "256 MB" in cli("import", export, exit_code=2, preexec_fn=cap).stderr
    (pairs := tmp_path / "pairs.json").write_text(json.dumps([{}] * (MAX_PAIRS + 1)))
    assert "2,001 pairs" in cli("judge-check", "--pairs", pairs, exit_code=2, preexec_fn=cap).stderr
