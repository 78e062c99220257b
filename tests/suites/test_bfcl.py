"""BFCL's files, as they are published."""

import json

import pytest

from bakeoff_judge.checks.grading import grade_answer
from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.reading import read_suite
from bakeoff_judge.messages import ToolCall


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


AREA = {
    "name": "shape.area",
    "parameters": {"type": "dict", "properties": {"side": {"type": "float"}}, "required": ["side"]},
}
ROW = {
    "id": "simple_python_0",
    "question": [[{"role": "user", "content": "Area?"}]],
    "function": [AREA],
}
KEY = {
    "id": "simple_python_0",
    "ground_truth": [{"shape.area": {"side": [2.0], "unit": ["", "sq. m"], "at": [{"x": [1, 2]}]}}],
}


def test_every_published_file_is_read_with_no_flags(shared, cli):
    paths = sorted((shared / "data/bfcl").glob("*.json"))
    assert len(paths) == 5
    for path in paths:
        keys = path.parent / "possible_answer" / path.name
        suite = read_suite(
            path.name, path.read_bytes(), keys=keys.read_bytes() if keys.exists() else b""
        )
        rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
        assert [case.prompt for case in suite.cases] == [
            r["question"][0][0]["content"].strip() for r in rows
        ]
        assert [len(case.tools) for case in suite.cases] == [len(row["function"]) for row in rows]
        kinds = {check.type for case in suite.cases for check in case.checks}
        assert kinds == {"tool_call" if keys.exists() else "no_tool_call"}
    assert "40 checked" in cli("suite", "show", paths[-1]).stdout


def test_types_names_and_keys_become_ours():
    (case,) = read_suite("both.json", lines(ROW, KEY)).cases
    assert case.tools[0].function.parameters == {
        "type": "object",
        "properties": {"side": {"type": "number"}},
        "required": ["side"],
    }

    def passes(**arguments):
        call = ToolCall(function={"name": "shape_area", "arguments": arguments})
        return grade_answer(case, "", [call]).passed

    assert passes(side=2, at={"x": 2})
    assert passes(side=2, at={"x": 1}, unit="SQ M")
    assert not passes(side=2, at={"x": 3})
    assert not passes(side=2, at={"x": 1}, unit="acres")


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ([ROW], "put the lines of both in one file"),
        ([ROW | {"function": [AREA | {"parameters": {"type": "Dict"}}]}, KEY], "is not a type"),
        ([KEY, KEY], "keys but no questions"),
        ([ROW | {"id": "multi_turn_base_0"}], "multi_turn_base cases cannot be graded"),
    ],
)
def test_a_file_that_cannot_be_graded_says_what_it_lacks(rows, problem):
    with pytest.raises(InputError, match=problem):
        read_suite("upload.json", lines(*rows))
