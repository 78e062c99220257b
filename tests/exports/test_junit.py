"""The JUnit export, as a real JUnit parser reads it."""

from collections import Counter

import pytest
from junitparser import JUnitXml

from bakeoff.app.exporting import export_run
from bakeoff.records.events import Starred
from bakeoff.records.plan import Needs
from tests.support.runs import Model, make_run
from tests.support.server import seed


def parsed(events):
    return JUnitXml.fromstring(export_run(events, "junit").content)


def outcomes(xml):
    return {
        suite.name: [type(case.result[0]).__name__ if case.result else "ok" for case in suite]
        for suite in xml
    }


def test_wrong_answers_fail_faults_are_errors_and_the_ungraded_are_skipped(cli, tmp_path):
    models = [Model("a", passes=lambda n: n != 1), Model("dies", skill=1, fails_at=2)]
    seed(cli.home, make_run(models, 4, open_cases=1, judge=None))
    cli("export", "last", "-o", tmp_path / "results.xml")
    xml = JUnitXml.fromfile(str(tmp_path / "results.xml"))

    found = outcomes(xml)
    assert Counter(found["a"]) == {"ok": 2, "Failure": 1, "Skipped": 1}
    assert "Failure" not in found["dies"] and found["dies"][-2:] == ["Error", "Error"]
    every = Counter(outcome for own in found.values() for outcome in own)
    totals = (8, every["Failure"], every["Error"], every["Skipped"])
    assert (xml.tests, xml.failures, xml.errors, xml.skipped) == totals
    (wrong,) = (case for suite in xml for case in suite if case.is_failure)
    (case,) = cli.json("show", "last", "--case", wrong.name)
    assert (wrong.classname, wrong.result[0].message) == (
        "a",
        case["answers"][0]["check"]["reason"],
    )
    assert case["prompt"] in wrong.result[0].text


def test_the_judges_marks_and_the_users_stars_decide_open_cases():
    events = make_run([Model("good", mark=4), Model("bad", mark=1)], 2, open_cases=2)
    xml = parsed([*events, Starred(entrant="good", case_id="case-2", stars=1)])
    assert outcomes(xml) == {"good": ["ok", "Failure"], "bad": ["Failure", "Failure"]}
    assert "1 of 5 stars" in xml.tostring().decode()


def test_any_answer_gives_valid_xml():
    text = "]]></failure><x a='&'>\0\x1b[31m\uffff 日本語 😀"
    events = make_run([Model("a", skill=0, settings={"name": '"<&>'})], 1, texts=[text])
    ((case,),) = parsed(events)
    assert case.classname == '"<&>'
    assert case.result[0].text.endswith("]]></failure><x a='&'>\ufffd\ufffd[31m\ufffd 日本語 😀")


@pytest.mark.parametrize("work", [{"cases": 0}, {"sweep": True}], ids=["speed", "sweep"])
def test_a_run_without_cases_has_a_test_for_each_entrant(work):
    models = [Model("quick"), Model("slow", tps=10), Model("absent", fails_at=0)]
    xml = parsed(make_run(models, needs=Needs(min_tps=20), **work))
    assert outcomes(xml) == {"quick": ["ok"], "slow": ["Failure"], "absent": ["Error"]}


def test_a_run_that_has_not_finished_does_not_pass():
    assert outcomes(parsed(make_run(["a"], 2)[:1])) == {"a": ["Error", "Error"]}
