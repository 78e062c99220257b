"""Several suites, and several system prompts, in one run."""

import json

import pytest

import bakeoff
from bakeoff.archives.redaction import redact
from bakeoff.work.report import build_report
from tests.support.cli import adder, sums
from tests.support.scripted import ScriptedServer

STORED = ("planned", "started", "served", "probed", "timed", "answered", "checked", "ended")
OPTIONS = ("--repeat", 2, "--min-quality", 0)
SPECIALISTS = {"small": adder(lambda n: n < 30), "large": adder(lambda n: n >= 30 or n < 6)}


@pytest.fixture
def files(tmp_path):
    """Their ids are alike, and one is larger."""
    rows = [{"prompt": case["prompt"], "expected": case["expected"]} for case in sums(42)]
    paths = tmp_path / "payroll.jsonl", tmp_path / "secrets.jsonl"
    for path, part in zip(paths, (rows[:30], rows[30:]), strict=True):
        path.write_text("\n".join(map(json.dumps, part)))
    return paths


def test_each_suite_gets_the_pick_that_it_would_get_alone(race, cli, files):
    report = race(SPECIALISTS, str(files[0]), "--suite", files[1], *OPTIONS)
    picks = {each["name"]: each["recommendation"] for each in report["suites"]}
    assert [(name, each["pick"], each["certainty"]) for name, each in picks.items()] == [
        ("payroll", "small", "clear"),
        ("secrets", "large", "clear"),
    ]
    assert picks["secrets"]["sentence"].startswith("Run large: it got 24 of 24")
    qualities = {each["name"]: each["quality"] for each in report["entrants"]}
    assert qualities == {"small": 50, "large": 60}
    assert len(cli.events("served")) == 2
    assert cli.json("show", "last", "--case", "secrets/1")[0]["prompt"] == "What is 30 + 100?"
    assert "secrets: Run large" in cli("export", "last", "--format", "md", "--output", "-").stdout

    shared = redact(cli.events(*STORED))
    text = "".join(event.model_dump_json() for event in shared)
    assert "payroll" not in text and "secrets" not in text
    again = build_report(shared)
    assert {each.name: each.quality for each in again.entrants} == qualities
    assert [each.recommendation.pick for each in again.suites] == ["small", "large"]

    alone = race(SPECIALISTS, str(files[1]), *OPTIONS)
    assert alone["suites"] == []
    assert alone["recommendation"]["leads"][0]["cases"] == picks["secrets"]["leads"][0]["cases"]
    assert [(e["quality"], e["quality_interval"]) for e in alone["entrants"]] == [
        (e["quality"], e["quality_interval"]) for e in report["suites"][1]["entrants"]
    ]


def test_a_plan_file_and_python_take_a_list(cli, files, tmp_path, monkeypatch):
    for name, value in cli.env.items():
        monkeypatch.setenv(name, value)
    with ScriptedServer(SPECIALISTS) as server:
        plan = {"entrants": ["small"], "endpoint": server.url, "judge": None}
        path = tmp_path / "plan.json"
        path.write_text(json.dumps(plan | {"suite": ["secrets.jsonl", "quick:math"]}))
        names = [each["name"] for each in cli.json("run", "--plan", path)["suites"]]
        assert names == ["secrets", "quick:math"]
        report = bakeoff.run(**plan, suite=[str(files[1]), "quick:math", sums(2)], progress=False)
        assert [each.cases for each in report.suites][::2] == [12, 2]
        assert bakeoff.run(**plan, suite=["Why?", "How?"], progress=False).suite.cases == 2


def test_cases_that_would_count_twice_and_stopping_early_are_refused(cli, scripted):
    run = ["run", "good", "--endpoint", scripted.url, "--suite", "quick", "--suite"]
    assert "already in quick" in cli(*run, "quick:math", exit_code=2).stderr
    assert "--budget" in cli(*run, "tools", "--until-sure", exit_code=2).stderr
    assert not scripted.requests


def test_each_model_enters_once_per_system_file(race, cli, tmp_path):
    terse, chatty = tmp_path / "terse.txt", tmp_path / "acme.md"
    terse.write_text("Give the number alone.\r\n", encoding="utf-16")
    chatty.write_text("Be warm, and explain.")
    options = ["--system-file", terse, "--system-file", chatty, "--reference", "b@system=acme"]
    report = race({"a": adder()}, sums(2), *options, entrants=["a", "a@temp=1,name=b"])
    names = {f"{model}@system={file}" for model in "ab" for file in ("terse", "acme")}
    assert {each["name"] for each in report["entrants"]} == names
    assert report["reference"] == "b@system=acme"
    sent = {
        r.body["messages"][0]["content"] for r in race.server.requests if "1 + 100" in str(r.body)
    }
    assert sent == {"Give the number alone.", "Be warm, and explain."}
    assert cli("export", "last", "--format", "md", "--output", "-").stdout.count("Be warm") == 1

    shared = redact(cli.events(*STORED))
    text = "".join(event.model_dump_json() for event in shared)
    assert "acme" not in text and "terse" not in text and "Be warm" not in text
    assert build_report(shared).reference.startswith("b@system=#")
    refusal = cli("run", "a", "--system-file", terse, "--system-file", terse, exit_code=2)
    assert "keep one" in " ".join(refusal.stderr.split())
