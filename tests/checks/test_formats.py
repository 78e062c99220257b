import pytest

from bakeoff_judge.checks.grading import grade_answer
from bakeoff_judge.suite import Case

PERSON = {"type": "json", "value": {"name": "Mia", "age": 1}}
SCHEMA = {
    "type": "json",
    "schema": {
        "type": "object",
        "required": ["id"],
        "properties": {"id": {"$ref": "#/$defs/id"}, "tags": {"uniqueItems": True}},
        "$defs": {"id": {"type": "string", "pattern": "^A-"}},
    },
}
TABLE = {"type": "csv", "header": ["name", "price"], "rows": 2}


def ifeval(instruction, **args):
    return {"type": "ifeval", "instruction": instruction, "args": args}


def counted(unit, number):
    return {"type": "count", "unit": unit, "min": number, "max": number}


# Each check with a reply that passes, one that fails, and what the failure reports.
EXAMPLES = [
    ({"type": "equals", "value": "OK"}, '**"ok."**', "OK, sure", "'OK, sure'"),
    ({"type": "equals", "value": "OK", "case_sensitive": True}, "```\nOK\n```", "ok", "'ok'"),
    ({"type": "equals", "value": "a", "negate": True}, "b", "A", "'A'"),
    ({"type": "contains", "value": ["it's", "b"]}, "It’s B", "it's a", "no 'b'"),
    ({"type": "contains", "value": ["x", "y"], "mode": "any"}, "y", "z", "no 'x', 'y'"),
    ({"type": "contains", "value": ["x", "y"], "mode": "any", "negate": True}, "z", "zy", "'y'"),
    ({"type": "contains", "value": "cat", "whole_words": True}, "A cat.", "Cater", "no 'cat'"),
    ({"type": "contains", "value": "Dear", "where": "start"}, "**Dear** A", "Oh dear", "'Oh dear'"),
    ({"type": "contains", "value": "bye", "where": "end"}, "So, bye.", "Bye now", "'Bye now'"),
    ({"type": "regex", "value": r"^\d{3}$"}, "123\n", "1234", "none in '1234'"),
    ({"type": "regex", "value": "[eE]", "negate": True}, "A cat", "The cat", "'e'"),
    ({"type": "letter_case", "value": "lower"}, "all low 1", "not All", "'All'"),
    (counted("words", 3), "It's well-known — yes.", "one two", "found 2"),
    (counted("sentences", 2), "Dr. Li paid $3.50, e.g. cash. Fine!", "One.", "found 1"),
    (counted("sentences", 2), "晴れです。暑い！", "晴れです。", "found 1"),
    (counted("bullets", 2), "**Hi**\n- a\n* **b**\n---", "- a", "found 1"),
    (counted("numbered", 2), "1. a\n2) b\n3.5 is c", "1. a", "found 1"),
    (counted("paragraphs", 2), "a\nb\n \n---\n\nc", "a\nb", "found 1"),
    (counted("lines", 2), "a\n\nb", "a", "found 1"),
    (PERSON, 'See [1]:\n{"age": 1.0, "name": "Mia"} Done.', '{"name": "Mia"}', "no key 'age'"),
    (PERSON, '```json\n{"name":"Mia","age":1}\n```', '{"name":"Mia","age":true}', "true at $.age"),
    ({"type": "json"}, '[{"a": "}"}]', '{"a": {"b": 1},}', "invalid JSON"),
    ({"type": "json"}, "{}", '[{"a": 1}, {"b"', "invalid JSON"),
    ({"type": "json"}, "[1]", '{"a": NaN}', "NaN is not JSON"),
    ({"type": "json", "alone": True}, "```json\n[1]\n```", "Here: [1]", "invalid JSON"),
    ({"type": "json", "alone": True}, "```json\n[1]", "```json\n[1,", "column 4"),
    (SCHEMA, '{"id": "A-1"}', '{"id": "B-1"}', "$.id"),
    (SCHEMA, '{"id":"A-","tags":[1,true]}', '{"id":"A-","tags":[{"a":1},{"a":1.0}]}', "unique"),
    (TABLE, 'Here, see:\nName, Price\n"a,b",1\nc,2\n\nOK', "name,price\na,b,1\nc,2", "3 cells"),
    (TABLE, "```csv\nname,price\na,1\nb,2\n```", "name,price\na,1", "1 rows"),
    ({"type": "csv", "value": [["a", "2.5"]]}, "a,2.50", "a,25", "the row 'a,25'"),
    ({"type": "csv"}, "a,b\n1,2", "Sorry, I cannot.", "no CSV"),
    (
        {"type": "language", "value": "de"},
        "Der Zug kommt heute später.",
        "The train is late.",
        "en",
    ),
    (
        {"type": "language", "value": "es"},
        "El tren llega tarde hoy.",
        "Le train est en retard.",
        "fr",
    ),
    ({"type": "language", "value": "ja"}, "電車は遅れています。", "火车今天晚点了。", "'zh'"),
    ({"type": "language", "value": "zh"}, "Python是一种编程语言。", "12345", "no language"),
    (ifeval("punctuation:no_comma"), "a b", "a, b", "found 1"),
    (ifeval("detectable_format:title"), "<<A>>", "<< >>", "found none"),
    (ifeval("detectable_format:constrained_response"), "My answer is no.", "No.", "'No.'"),
    (ifeval("detectable_format:json_format"), "```JSON\n{}\n```", "A {}", "invalid JSON"),
    (ifeval("combination:two_responses"), "a\n******\nb", "a\n******\na", "the same twice"),
    (ifeval("detectable_content:postscript", postscript_marker="P.S."), "p. s. hi", "ps", "none"),
    (ifeval("change_case:english_lowercase"), "this is the way", "das ist nicht gut", "'de'"),
]


@pytest.mark.parametrize(("check", "right", "wrong", "found"), EXAMPLES)
def test_a_check_passes_a_right_reply_and_explains_a_wrong_one(check, right, wrong, found):
    case = Case(prompt="Do it.", checks=[check])
    assert grade_answer(case, right).passed, grade_answer(case, right).reason
    result = grade_answer(case, wrong)
    assert result.passed is False
    assert result.reason.startswith("expected ")
    assert found in result.reason
    for empty in ("", " \n", f"<think>{right}", f"<think>{right}</think>"):
        assert grade_answer(case, empty).passed is False


def test_a_check_that_cannot_be_run_never_passes_but_another_can_still_fail():
    checks = [{"type": "unsupported", "name": "fn:true"}, {"type": "contains", "value": "a"}]
    case = Case(prompt="Do it.", checks=checks)
    assert grade_answer(case, "a").passed is None
    assert "fn:true" in grade_answer(case, "a").reason
    assert grade_answer(case, "b").passed is False
