import json
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bakeoff_judge.checks.grading import grade_answer
from bakeoff_judge.checks.limits import MAX_ANSWER_CHARS
from bakeoff_judge.checks.running import patterns as text
from bakeoff_judge.checks.running import schema
from bakeoff_judge.suite import Case
from tests.support.caps import cap, needs_caps
from tests.support.cli import write_suite

PROMPT = "Pick billing, shipping or returns.\n(A) 1,5\n(B) the moon"
CHECKS = [
    {"type": "number", "value": 18, "unit": "days"},
    *({"type": "choice", "value": value} for value in ("B", "yes", "billing", "5 May", "9:00")),
    {"type": "equals", "value": "a"},
    {"type": "contains", "value": "a", "where": "end", "whole_words": True},
    {"type": "json", "schema": {"uniqueItems": True}},
    {"type": "json", "value": {"a": 1, "b": "5 May 2031"}, "by_field": True},
    {"type": "csv", "columns": 2},
    {"type": "math", "value": r"\frac{x}{2}"},
    {"type": "sql", "value": "SELECT a FROM t", "setup": "CREATE TABLE t (a)"},
    {"type": "abstains"},
    {"type": "cites", "value": ["HR-1", "2"]},
    {"type": "language", "value": "de"},
    {"type": "python", "tests": "assert f()", "entry_point": "f", "prelude": "def f():"},
    *({"type": "count", "unit": unit, "max": 3} for unit in ("words", "sentences", "bullets")),
    *(
        {"type": "ifeval", "instruction": f"detectable_format:{name}", "args": args}
        for name, args in [("title", {}), ("number_highlighted_sections", {"num_highlights": 1})]
    ),
]
CASES = [Case(prompt=PROMPT, checks=[check]) for check in CHECKS]
PIECES = [
    *"01,.-/^e%$()[]{}\"'*=:?AB½²٣万十〇。不İſK\\\0",
    *("18", "000", "**"),
    *(" ", "\n", "    ", "\r", "\ud800", "```", "```python\n", "<think>", "</think>", "def f():"),
    *("\\boxed{", "\\frac", "The answer is ", " or ", "not ", "So ", "yes", "billing", "return "),
    *("one ", "ſix", "hundred ", "million", "Check:", "####"),
    *("May ", " pm", " weeks ", " days", "0000-"),
    *("SELECT ", " FROM t", ";", "HR-", "page ", "[THINK]", "\nQ: "),
]


@settings(max_examples=100)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text())
def test_any_text_gets_a_grade_that_can_be_stored(answer):
    for case in CASES:
        assert grade_answer(case, answer).model_dump_json()


@pytest.mark.parametrize(
    "piece",
    ["1", "1,", " ", "[", '{"', "<", "a ", "*", "\n", "\\boxed{", "A ", "$", "\\(", "SELECT ("],
)
def test_a_huge_answer_takes_no_quadratic_time(piece):
    answer = f"x{piece * (50_000 // len(piece))}x"
    for case in CASES:
        start = time.thread_time()
        grade_answer(case, answer)
        # A quadratic pass over this much text takes far longer.
        assert time.thread_time() - start < 3, case.checks


def test_an_answer_past_the_limit_is_ungraded():
    assert grade_answer(CASES[0], "1" * (MAX_ANSWER_CHARS + 1)).passed is None


ENDLESS = "^(a|aa)+$"
DOUBLING = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)}


@pytest.mark.parametrize(
    "check",
    [
        {"type": "regex", "value": '^."(a|aa)+$'},
        {"type": "json", "schema": {"additionalProperties": {"pattern": ENDLESS}}},
        {"type": "json", "schema": {"patternProperties": {ENDLESS: {}}}},
        {"type": "json", "schema": {"$ref": "#"}},
        {"type": "json", "schema": {"$ref": "#/nowhere"}},
        {"type": "json", "schema": {"$ref": "#/$defs/d0", "$defs": DOUBLING | {"d40": {}}}},
    ],
)
def test_a_check_that_would_never_end_is_ungraded(check, monkeypatch):
    monkeypatch.setattr(text, "MATCH_SECONDS", 0.1)
    monkeypatch.setattr(schema, "MATCH_SECONDS", 0.1)
    answer = json.dumps({"a" * 80 + "!": "a" * 80 + "!"})
    assert grade_answer(Case(prompt="Do it.", checks=[check]), answer).passed is None


@needs_caps
def test_queries_and_formulas_that_want_all_memory_are_graded_under_a_cap(cli, tmp_path):
    endless = "WITH RECURSIVE n(i) AS (SELECT a FROM t UNION ALL SELECT i + 1 FROM n)"
    sql = {"type": "sql", "value": "SELECT a FROM t", "setup": "CREATE TABLE t AS SELECT 1 AS a"}
    math = {"type": "math", "value": "x"}
    rows = [
        (sql, f"{endless} SELECT randomblob(900000) FROM n ORDER BY 1", False),
        (sql, f"{endless} SELECT zeroblob(9000000) FROM n", False),
        (math, "\\boxed{" + "x+" * 10_000 + "x}", False),
        (sql, "SELECT max(a) FROM t", True),
        (math, "\\boxed{2x - x}", True),
    ]
    suite = write_suite(tmp_path, [{"prompt": "Do it.", "checks": [check]} for check, *_ in rows])
    given = [{"id": n, "answer": answer} for n, (_, answer, _) in enumerate(rows, 1)]
    (answers := tmp_path / "answers.json").write_text(json.dumps(given))
    results = json.loads(cli("grade", suite, answers, "--json", preexec_fn=cap).stdout)
    assert [bool(result["passed"]) for result in results] == [passed for *_, passed in rows]
