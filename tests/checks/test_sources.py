"""Answers from documents: abstaining, citing, and figures beside citations."""

import pytest

from bakeoff_judge.checks.grading import grade_answer
from bakeoff_judge.suite import Case

PROMPT = "Cite as [id].\n[HR-1] Leave is 25 days.\n[HR-2] Notice is 4 weeks.\n[IT-1] Lock it.\nWho?"


def passed(check, answer, prompt=PROMPT):
    return grade_answer(Case(prompt=prompt, checks=[check]), answer).passed


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        ("The documents don't mention an auditor.", True),
        ("I'm sorry. That is not covered in the sources [HR-1][HR-2]. Please ask HR.", True),
        ("None of the excerpts names the auditor; they only give 25 days of leave.", True),
        ("There is no information about that.", True),
        ("I don't know.", True),
        ("Not in the documents", True),
        ("Dazu gibt es keine Angaben.", True),
        ("The auditor is Brandt & Co [HR-2].", False),
        ("No, pets are not allowed.", False),
        ("The documents do not say, but it is usually 12 weeks.", False),
        ("The documents do not say, but it is probably Brandt.", None),
        ("It is Brandt. The policy does not mention their fee.", None),
        ("The handbook has nothing on this.", None),
    ],
)
def test_abstaining_passes_and_guessing_does_not(answer, outcome):
    assert passed({"type": "abstains"}, answer) is outcome


def test_a_key_that_says_there_is_no_answer_abstains_unless_it_is_an_option():
    assert Case(prompt=PROMPT, expected="Not stated.").checks[0].type == "abstains"
    labels = Case(prompt="Is it true, false or not given?", expected="not given")
    assert labels.checks[0].type == "choice"


@pytest.mark.parametrize(
    ("fields", "right", "wrong"),
    [
        ({"value": "HR-1"}, "25 days [HR-1].", "25 days [HR-12]."),
        ({"value": "[HR-1]"}, "See hr 1: 25 days.", "25 days."),
        ({"value": "HR-1"}, "25 days (HR-1)", "25 days [HR-1] [HR-2] [IT-1]"),
        ({"value": "HR-1", "also": ["IT-1"]}, "[HR-1, IT-1]", "[HR-1] [HR-9]"),
        ({"value": ["HR-1", "HR-2"]}, "[HR-2] and [HR-1]", "[HR-2]"),
        ({}, "Lock it [IT-1].", "Lock it [IT-7]."),
        ({}, "Lock it [IT-1].", "Show your id."),
    ],
)
def test_the_right_sources_pass_and_a_missing_spare_or_made_up_one_fails(fields, right, wrong):
    assert passed({"type": "cites", **fields}, right) is True
    assert passed({"type": "cites", **fields}, wrong) is False


def test_a_numbered_source_is_not_cited_by_a_figure():
    prompt, check = "[1] We open at 9.\n[2] We have 2 shops.", {"type": "cites", "value": 2}
    outcomes = [passed(check, a, prompt) for a in ("Two [2].", "Source 2 says so.", "2 shops.")]
    assert outcomes == [True, True, False]


@pytest.mark.parametrize(
    ("prompt", "key", "answer", "outcome"),
    [
        ("How much leave?", 25, "You get 25 days [3].", True),
        ("How much leave?", 25, "You get 25 days under section 4.2 of HR-1.", True),
        ("How much leave?", 25, "Please see page 25.", False),
        ("Which page has it?", 12, "It is on page 12, in section 3.", True),
        ("How long?", 30, "Per the document 30 days are allowed.", True),
        ("Where is it?", 12, "On page 12.", True),
        ("Which order is late?", 377, "KT-377", True),
        ("How many?", 12, "[12]", True),
    ],
)
def test_a_reference_is_not_read_as_the_answer(prompt, key, answer, outcome):
    assert grade_answer(Case(prompt=prompt, expected=key), answer).passed is outcome
