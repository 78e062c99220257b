import json

import pytest

from bakeoff_judge.checks.grading import grade_answer
from bakeoff_judge.suite import Case

INVOICE = {"vendor": "Öko GmbH", "no": "007", "due": "2031-03-04", "sum": {"net": 1200.5, "vat": 0}}
PROMPT = "Give vendor, no, due, sum and currency as JSON. Due on 04/03/2031."


def grade(key, answer, prompt=PROMPT):
    text = answer if isinstance(answer, str) else json.dumps(answer)
    return grade_answer(Case(prompt=prompt, expected=key), text)


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        ("Öko GmbH", " oko  gmbh.", "Öko"),
        (1200.5, "$1,200.50", 1200),
        (1200.5, "1.200,50 EUR", "1200.5 or 1300"),
        ("1200.50", 1200.5, "-1200.50"),
        ("5 kg", 5, "5 lb"),
        ("12b", "12B", 12),
        ("007", "007", 7),
        ("INV-12", "inv-12", "12"),
        ("2031-03-04", "March 4th, 2031", "2031-04-03"),
        ("2031-03-04", "04/03/2031", "03/04/2031"),
        ("17:30", "5:30 PM", "5:30 am"),
        (True, "Yes", 2),
        (None, "N/A", 0),
        (["a", {"n": 1}], ["A", {"n": "1"}], ["a"]),
    ],
)
def test_a_field_is_right_in_any_spelling_of_its_value(key, right, wrong):
    assert grade({"due_day": key}, {"Due Day": right}).passed
    assert grade({"due_day": key}, {"due_day": wrong}).passed is False


def test_each_right_field_earns_its_share_and_the_wrong_ones_are_named():
    result = grade(INVOICE, INVOICE | {"due": "2031-03-05"})
    assert (result.passed, result.credit) == (False, 0.8)
    assert [name for name, right in result.fields.items() if not right] == ["due"]
    assert list(result.fields)[-2:] == ["sum.net", "sum.vat"]
    assert result.reason.endswith('found "2031-03-05" at $.due')


@pytest.mark.parametrize("answer", ["", "Sorry.", '{"vendor": "Öko GmbH",', "[1]"])
def test_a_reply_with_no_object_has_every_field_wrong(answer):
    result = grade(INVOICE, answer)
    assert (result.passed, result.credit, set(result.fields.values())) == (False, None, {False})


def test_a_further_key_costs_a_share_unless_the_prompt_asks_for_it():
    assert grade(INVOICE, INVOICE | {"currency": "EUR"}).passed
    assert grade(INVOICE, INVOICE | {"mood": "good"}).credit == 5 / 6


def test_another_check_that_fails_leaves_no_credit():
    case = Case(prompt=PROMPT, expected=INVOICE, checks=[{"type": "contains", "value": "EUR"}])
    result = grade_answer(case, json.dumps(INVOICE | {"no": "8"}))
    assert (result.credit, result.fields["no"], result.fields["due"]) == (None, False, True)


def test_a_written_out_check_stays_exact_but_names_its_fields():
    case = Case(prompt=PROMPT, checks=[{"type": "json", "value": {"a": "x", "b": 1}}])
    result = grade_answer(case, '{"a": "X", "b": 1}')
    assert (result.passed, result.credit, result.fields) == (False, None, {"a": False, "b": True})


def test_a_list_is_accepted_answers_only_where_one_thing_is_asked_for():
    assert grade(["NYC", "New York"], "In New York.", "Where is it?").passed
    for prompt in ("List two fruits.", "Name the fruit in: an apple and a pear."):
        assert grade(["apple", "pear"], ["apple"], prompt).passed is False
