import json
import re
from collections import Counter

import pytest

from bakeoff_judge.checks.grading import grade_answer
from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.reading import read_suite
from bakeoff_judge.suites.catalog import BUILT_IN, built_in_suite

CASES = [case for name in ("quick", "standard") for case in built_in_suite(name).cases]
CHECKED = [case for case in CASES if case.checks]
CATEGORIES = {
    "reasoning",
    "coding",
    "instruction_following",
    "structured_output",
    "math",
    "multilingual",
}
each_checked_case = pytest.mark.parametrize("case", CHECKED, ids=lambda case: case.id)


def near_misses(case):
    """Answers of the right shape that are wrong in one way."""
    check, right = case.checks[0], case.reference
    match check.type:
        case "number":
            return [right.replace(str(check.value), str(check.value + 1))]
        case "choice":
            return [f"Answer: {option}" for option in check.options if option != check.value]
        case "python":
            signature = right.splitlines()[1]
            return [f"{signature}\n    return {value}" for value in ("None", "0", "[]", "''")]
        case "json":
            value = json.loads(right)
            shorter = value[:-1] if isinstance(value, list) else dict(list(value.items())[:-1])
            return [json.dumps(shorter), right[:-1], f"Here is what you asked for: {right}"]
        case "csv":
            return [right.rpartition("\n")[0], right + "0"]
        case "equals":
            return [right.rpartition(" ")[0]]
        case _:
            return [right[: len(right) // 8]]


@pytest.mark.parametrize(
    ("name", "checked", "unchecked"), [("quick", 14, 6), ("standard", 222, 20)]
)
def test_a_suite_is_what_its_description_says(name, checked, unchecked):
    suite = built_in_suite(name)
    assert suite.built_in
    assert re.findall(r"\d+", BUILT_IN[name]) == [str(checked), str(unchecked)]
    categories = Counter(case.category for case in suite.cases if case.checks)
    assert (set(categories), categories.total()) == (CATEGORIES, checked)
    assert [case.category for case in suite.cases if not case.checks] == ["open"] * unchecked


def test_every_case_has_its_own_prompt_a_reference_and_room_for_a_wordy_answer():
    assert len({case.prompt for case in CASES}) == len({case.id for case in CASES}) == len(CASES)
    # A token is three characters or more, so this leaves over twice the room needed.
    assert [case.id for case in CASES if not 0 < len(case.reference) < case.max_tokens * 1.5] == []


@each_checked_case
def test_a_case_passes_its_reference_and_fails_wrong_empty_and_echoed_answers(case):
    result = grade_answer(case, case.reference)
    assert result.passed is True, result.reason
    for wrong in ["", "I do not know.", case.prompt, *near_misses(case)]:
        assert grade_answer(case, wrong).passed is False, wrong


def test_an_answer_that_was_wanted_on_one_line_fails_on_two():
    cases = [case for case in CHECKED if "on one line" in case.prompt]
    assert len(cases) >= 9
    for case in cases:
        assert grade_answer(case, f"```\n{case.reference}\n```").passed is True, case.id
        assert grade_answer(case, case.reference.replace(" ", "\n", 1)).passed is False, case.id


def test_reference_programs_pass_their_tests_in_cpython_too():
    programs = [case for case in CHECKED if case.checks[0].type == "python"]
    assert len(programs) == 33
    for case in programs:
        exec(case.reference.strip("`").removeprefix("python") + case.checks[0].tests, {})


def test_open_references_keep_the_word_limit_that_their_prompt_sets():
    limited = [
        (case, int(limit[1]))
        for case in CASES
        if not case.checks and (limit := re.search(r"(?i)at most (\d+) words", case.prompt))
    ]
    assert len(limited) > 10
    assert [case.id for case, limit in limited if len(case.reference.split()) > limit] == []


def test_the_suites_have_not_changed():
    """Runs compare only when their suite's hash is equal, so a change must be deliberate."""
    assert {name: built_in_suite(name).hash[:16] for name in BUILT_IN} == {
        "quick": "61fa131970f4a2f2",
        "standard": "8cd86f5e2862328e",
        "tools": "240acc55fc8912ad",
    }


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_suite_saved_as_json_reads_back_the_same(name):
    suite = built_in_suite(name)
    copy = read_suite("copy.json", suite.model_dump_json().encode())
    assert (copy.hash, copy.built_in, copy.ignored_columns) == (suite.hash, False, ())


def test_an_unknown_name_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match="quick or standard"):
        built_in_suite("quik")
