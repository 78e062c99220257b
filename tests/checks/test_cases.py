import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from bakeoff_judge.checks.limits import MAX_CHECKS, MAX_NESTING, MAX_PROMPT_CHARS
from bakeoff_judge.checks.spec import describe_check
from bakeoff_judge.suite import Case, Suite


def suite(*cases):
    return Suite(name="mine", cases=cases)


@pytest.mark.parametrize(
    ("expected", "description"),
    [
        (42, "the number 42"),
        ("42", "the number 42"),
        ("-3.50", "the number -3.5"),
        ("3,5", "the number 3.5"),
        ("0,125", "the number 0.125"),
        ("1,000", "the number 1000"),
        ("1,234", "the number 1234"),
        ("3.142", "the number 3.142"),
        ("1.234,5", "the number 1234.5"),
        ("$4.99", "the number 4.99 ($)"),
        ("15%", "the number 15 (%)"),
        ("3/4", "the number 0.75"),
        ("2 million", "the number 2000000"),
        ("30 days", "the number 30 (days)"),
        (0, "the number 0"),
        (False, "the answer 'no'"),
        ("(B)", "the answer '(B)'"),
        ("02134", "the answer '02134'"),
        ("1.2.3", "the answer '1.2.3'"),
        ("192.168.1.1", "the answer '192.168.1.1'"),
        ("192.168.100.200", "the answer '192.168.100.200'"),
        ("1, 2, 3", "the answer '1, 2, 3'"),
        ("9 am", "the answer '9 am'"),
        ("5 March", "the answer '5 March'"),
        ("12/25/1937", "the answer '12/25/1937'"),
        ("[urgent]", "the answer '[urgent]'"),
        ('{"a": 1}', 'JSON equal to {"a": 1}'),
        ([1, 2], "JSON equal to [1, 2]"),
    ],
)
def test_expected_becomes_the_check_that_suits_it(expected, description):
    (check,) = Case(prompt="What is it?", expected=expected).checks
    assert describe_check(check) == f"expects {description}"


def test_prose_is_a_reference_and_a_blank_is_nothing():
    prose = "Open the settings page and choose to reset the password."
    assert (Case(prompt="How?", expected=prose).reference) == prose
    assert Case(prompt="How?", expected=prose).checks == ()
    assert Case(prompt="How?", expected=" ") == Case(prompt="How?")


@pytest.mark.parametrize(
    "cases",
    [
        [{"prompt": "Wie viele Eier sind es?", "expected": "1.234"}],
        [{"prompt": "¿Cuántos son?", "expected": "1,234"}],
        [{"prompt": "What is 617 m times 2,5?", "expected": "1,234"}],
        [{"prompt": "How many?", "expected": "1.234"}, {"prompt": "And?", "expected": "3,5"}],
    ],
)
def test_a_number_with_two_readings_is_refused_where_decimal_commas_are_in_use(cases):
    with pytest.raises(ValidationError, match=r"can mean 1234 or 1\.234; write 1234 or 1\.2340"):
        suite(*cases)


def test_rival_labels_come_from_the_prompt_and_from_other_rows():
    listed = Case(prompt="Is this about billing, shipping or returns? Hi!", expected="shipping")
    assert listed.checks[0].options == ("billing", "shipping", "returns")
    bulleted = Case(system="Pick:\n- low: can wait\n- high: now", prompt="Fire!", expected="high")
    assert bulleted.checks[0].options == ("low", "high")
    rows = suite(
        *({"prompt": "Route it.", "expected": e} for e in ["a1", "b2", "a1", "b2", "Oslo"])
    )
    assert [case.checks[0].options for case in rows.cases[3:]] == [("b2", "a1"), ()]


def test_cases_with_no_id_are_numbered_around_those_that_have_one():
    cases = suite({"prompt": "a"}, {"prompt": "b", "id": 1}, {"prompt": "c"}).cases
    assert [case.id for case in cases] == ["1b", "1", "3"]


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"id": "first"}, "share the id"),
        ({"follows": "later"}, "name a case that comes before"),
        ({"prompt": " "}, "prompt is empty"),
        ({"prompt": "x" * (MAX_PROMPT_CHARS + 1)}, "at most"),
        ({"expected": nested(MAX_NESTING + 1)}, "levels deep"),
        ({"expected": nested(5000)}, "levels deep"),
        ({"expected": "[" * 50_000 + "]" * 50_000}, "not valid JSON"),
        ({"expected": "{'a': 1}"}, "not valid JSON"),
        ({"checks": [{"type": "json"}] * (MAX_CHECKS + 1)}, "at most"),
        ({"checks": [{"type": "regex", "value": "("}]}, "not valid"),
        ({"checks": [{"type": "regex", "value": "((a{999}){999}){999}"}]}, "repeats over"),
        ({"checks": [{"type": "json", "schema": {"$ref": "http://a.invalid/"}}]}, "nothing is fet"),
        ({"checks": [{"type": "json", "schema": {"items": {"$ref": "a.json"}}}]}, "nothing is fet"),
        ({"checks": [{"type": "json", "schema": {"type": "text"}}]}, "schema is not valid"),
        ({"checks": [{"type": "count", "unit": "words"}]}, "needs min, max or both"),
        ({"checks": [{"type": "ifeval", "instruction": "keywords:existence"}]}, "takes keywords"),
        ({"checks": [{"type": "ifeval", "instruction": "rhyme"}]}, "not one of IFEval's"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_case_is_refused_when_it_is_loaded(fields, message):
    with pytest.raises(ValidationError, match=message):
        suite({"id": "first", "prompt": "a"}, {"prompt": "b"} | fields)


VALUES = st.one_of(
    st.sampled_from(["billing", "shipping", "yes", "B", "1,234", True, {"a": None}]),
    st.text('0123456789.,-/e $%ab[]{}"', max_size=10),
    st.text(max_size=30),
    st.integers(),
    st.floats(),
)


@given(st.lists(VALUES, min_size=1, max_size=6))
def test_a_suite_that_is_written_and_read_again_is_the_same(values):
    try:
        first = suite(*({"prompt": "billing? shipping?", "expected": value} for value in values))
    except ValidationError:
        return
    again = Suite.model_validate_json(first.model_dump_json())
    assert (again, again.hash) == (first, first.hash)


def test_the_hash_tells_one_type_of_check_from_another():
    checks = ({"type": kind, "value": "a"} for kind in ("equals", "contains", "regex", "choice"))
    assert len({suite({"prompt": "a", "checks": [check]}).hash for check in checks}) == 4
