"""Cases as messages, and the checks on tool calls."""

import pytest
from pydantic import ValidationError

from bakeoff_judge.checks.grading import grade_answer
from bakeoff_judge.messages import ToolCall
from bakeoff_judge.suite import Case, Suite

PROPERTIES = {
    "city": {"type": "string"},
    "unit": {"enum": ["celsius", "fahrenheit"]},
    "days": {"type": "integer", "default": 1},
}
TOOLS = [
    {
        "function": {
            "name": "weather",
            "parameters": {"properties": PROPERTIES, "required": ["city"]},
        }
    },
    {"function": {"name": "time"}},
]


def call(arguments, name="weather"):
    return ToolCall(function={"name": name, "arguments": arguments})


def grade(expected, *calls, text="", also=()):
    checks = [{"type": "tool_call", "name": "weather", "arguments": each} for each in expected]
    return grade_answer(Case(prompt="Well?", tools=TOOLS, checks=[*checks, *also]), text, calls)


def test_a_system_and_a_user_message_are_the_same_case_as_a_prompt():
    messages = [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "Hi"}]},
    ]
    logged = Suite(name="a", cases=[{"messages": messages, "tools": None}])
    assert logged.hash == Suite(name="a", cases=[{"prompt": "Hi", "system": "Be brief."}]).hash


def test_a_conversation_survives_being_stored_and_shows_the_users_last_message():
    made = {"id": "c1", "type": "function", "function": {"name": "time", "arguments": "{}"}}
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Time?"},
        {"role": "assistant", "content": None, "tool_calls": [made], "refusal": None},
        {"role": "tool", "tool_call_id": "c1", "content": "09:00"},
    ]
    case = Case(messages=messages, tools=TOOLS, response_format={"type": "json_object"})
    assert (case.system, case.prompt, len(case.conversation)) == ("Be brief.", "Time?", 3)
    assert Case.model_validate_json(case.model_dump_json()) == case


USER = {"role": "user", "content": "Hi"}
CALL = {"type": "tool_call", "name": "time"}


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"messages": [USER, {"role": "assistant", "content": "Yo"}]}, "move that to `reference`"),
        ({"messages": [{"role": "system", "content": "Hi"}]}, "none of its messages"),
        ({"messages": [USER], "prompt": "Other"}, "both `prompt` and `messages`"),
        ({"messages": [{"role": "user", "content": [{"type": "image_url"}]}]}, "an image"),
        ({"messages": [USER] * 1001}, "at most 1000"),
        ({"prompt": "Hi", "checks": [CALL]}, "not among its `tools`"),
        ({"prompt": "Hi", "tools": TOOLS * 2}, "same name"),
        ({"prompt": "Hi", "tools": TOOLS, "checks": [CALL, {"type": "no_tool_call"}]}, "both"),
        ({"prompt": "Hi", "checks": [CALL | {"arguments": {"a": {"$one_of": 1}}}]}, "not a rule"),
        ({"prompt": "Hi", "response_format": {"type": "json_schema"}}, "it needs"),
    ],
)
def test_a_case_that_cannot_be_asked_is_refused_with_the_remedy(fields, problem):
    with pytest.raises(ValidationError, match=problem):
        Case(**fields)


PARIS = {"city": "Paris"}
UNIT = PARIS | {"unit": {"$one_of": ["celsius"], "$optional": True}}


@pytest.mark.parametrize(
    ("expected", "given", "found"),
    [
        (PARIS, {"city": " paris"}, None),
        (PARIS, PARIS | {"days": 1, "unit": None}, None),
        (None, {"city": "Rome"}, None),
        (UNIT, PARIS, None),
        (UNIT, PARIS | {"unit": "celsius"}, None),
        ({"city": {"$contains": "Paris"}}, {"city": "Paris, France"}, None),
        (PARIS | {"days": 2}, PARIS | {"days": 2.0}, None),
        (UNIT, PARIS | {"unit": "Celsius"}, "the tool spells otherwise"),
        (UNIT, PARIS | {"unit": "fahrenheit"}, 'unit = "fahrenheit" in place of "celsius"'),
        (PARIS, PARIS | {"days": 3}, "the extra argument days"),
        (PARIS | {"days": 2}, PARIS | {"days": "2"}, 'days = "2" in place of 2'),
        (PARIS | {"days": 1}, PARIS | {"days": True}, "days = true"),
        (None, {}, "no city"),
        (PARIS, '{"city": "Par', "a malformed call"),
    ],
)
def test_arguments_are_compared_as_a_tool_would_read_them(expected, given, found):
    result = grade([expected], call(given))
    assert result.passed is (found is None)
    assert (found or "a call to weather") in result.reason


def test_parallel_calls_match_in_any_order_and_each_only_once():
    either, rome = {"city": {"$one_of": ["Paris", "Rome"]}}, {"city": "Rome"}
    assert grade([either, PARIS], call(PARIS), call(rome)).passed
    assert "only the call" in grade([either, PARIS], call(PARIS)).reason
    assert grade([PARIS, rome], call(PARIS), call(PARIS)).passed is False
    assert "and also the call time" in grade([PARIS], call({}, "time"), call(PARIS)).reason


def test_a_call_written_as_text_is_neither_a_call_nor_holding_back():
    text, none = '{"name": "weather", "arguments": {"city": "Paris"}}', [{"type": "no_tool_call"}]
    assert "written as text" in grade([PARIS], text=text).reason
    assert "written as text" in grade([], text=text, also=none).reason
    assert grade([], call(PARIS), text="Sure.", also=none).passed is False
    assert grade([], text="The weather tool cannot do that.", also=none).passed


def test_other_checks_read_the_last_reply():
    also = [{"type": "contains", "value": "rain", "negate": True}]
    assert grade([PARIS], call(PARIS), text="Sunny.", also=also).passed
    assert "no reply after the call" in grade([PARIS], call(PARIS), also=also).reason
