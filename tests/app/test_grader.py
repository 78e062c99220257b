"""The user's own function grades, and only where its owner hands it over."""

import json

import httpx
import pytest

import bakeoff
from tests.support.cli import sums, write_suite
from tests.support.server import serving

pytestmark = pytest.mark.usefixtures("here")

MINE = """
from pathlib import Path

Path(__file__).with_name("loaded").touch()


def near(answer, expected):
    return (1 if str(expected) in answer else 0.5), "not the sum"


def broken(answer):
    raise KeyError("oops")
"""


@pytest.fixture
def mine(tmp_path):
    (path := tmp_path / "mine.py").write_text(MINE)
    return path


def test_a_function_in_a_file_grades_a_run_and_is_never_run_from_what_is_stored(
    cli, scripted, tmp_path, mine
):
    options = ("--suite", write_suite(tmp_path, sums(4)), "--endpoint", scripted.url, "--no-judge")
    report = cli.json("run", "good", "poor", *options, "--grader", f"{mine}:near")
    assert [each["quality"] for each in report["entrants"]] == [100, 62.5]
    assert "mine.py" not in str(cli.sql("SELECT body FROM events"))

    (tmp_path / "loaded").unlink()
    assert bakeoff.regrade().hash == report["hash"]
    (planned,) = cli.events("planned")
    plan = {"entrants": ["good"], "endpoint": scripted.url, "judge": None}
    plan["suite"] = json.loads(planned.suite.model_dump_json())
    with serving(tmp_path / "other") as server:
        refused = httpx.post(f"{server.url}/api/runs", json=plan)
        assert (refused.is_client_error, "--grader" in refused.text) == (True, True)
        named = httpx.post(f"{server.url}/api/runs", json=plan | {"grader": f"{mine}:near"})
        assert named.is_client_error
        with pytest.raises(bakeoff.InputError, match="server runs no grader"):
            bakeoff.run("good", grader=f"{mine}:near", server=server.url)
    assert not (tmp_path / "loaded").exists()


def test_a_function_that_raises_leaves_answers_ungraded_until_it_is_mended(scripted, mine):
    options = {"endpoint": scripted.url, "judge": None}
    report = bakeoff.run("good", sums(3), grader=f"{mine}:broken", **options)
    assert (report.entrants[0].quality, report.entrants[0].counts.ungraded) == (None, 3)
    assert "KeyError('oops')" in bakeoff.answers()[0]["check_reason"]
    assert bakeoff.regrade(grader=lambda answer: True).entrants[0].quality == 100


def asserts(reply, case):
    assert reply == case["id"], "another id"


@pytest.mark.parametrize(
    ("grader", "passed", "reason"),
    [
        (lambda expected, answer: answer == str(expected), True, "found a pass"),
        (lambda a, b: (False, b["prompt"]), False, "found What is 0 + 100?"),
        (asserts, False, "another id"),
        (lambda answer: None, None, "gave no grade"),
        (lambda answer: 80, None, "a number from 0 to 1"),
        (lambda answer: "yes", None, "a number from 0 to 1"),
    ],
)
def test_what_a_function_returns_is_the_grade(grader, passed, reason):
    (row,) = bakeoff.grade(sums(1), {"sum-0": "<think>7</think>100"}, grader=grader)
    assert row["passed"] is passed
    assert reason in row["reason"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("", "FILE.py:FUNCTION"), (":absent", "no function 'absent'"), ("x.py:f", "no file")],
)
def test_a_grader_that_cannot_be_loaded_is_refused(mine, name, message):
    with pytest.raises(bakeoff.InputError, match=message):
        bakeoff.grade(sums(1), {"sum-0": "100"}, grader=f"{mine}{name}")
