"""Logged requests and conversations become cases that keep their reply."""

import csv
import io
import json
from pathlib import Path

import pytest

from bakeoff.archives.redaction import redact
from bakeoff_judge.checks.grading import grade_answer
from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.reading import ColumnChoice, read_suite
from bakeoff_judge.messages import ToolCall
from tests.support.runs import Model, make_run

EXAMPLE = Path(__file__).parents[2] / "examples" / "production-log.jsonl"
FUNCTION = {"name": "weather", "parameters": {"type": "object"}}
CALLED = {"name": "weather", "arguments": '{"city": "Oslo"}'}
ASKED = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "Hello"},
    {"role": "assistant", "content": "Hi."},
    {"role": "user", "content": "Rain in Oslo?"},
]
REQUEST = {"model": "big", "messages": ASKED, "tools": [{"type": "function", "function": FUNCTION}]}
REPLY = {"role": "assistant", "content": None, "tool_calls": [{"id": "c", "function": CALLED}]}
RESPONSE = {"model": "big", "choices": [{"message": REPLY}]}
CHUNKS = [
    {"choices": [{"delta": {"tool_calls": [{"index": 0, "function": piece}]}}]}
    for piece in ({"name": "weather"}, {"arguments": '{"city": '}, {"arguments": '"Oslo"}'})
]
LOGS = {
    "pair": [{"time": "9:00", "target": "eu", "request": REQUEST, "response": RESPONSE}],
    "bodies as text": [
        {"request": {"body": json.dumps(REQUEST)}, "response": {"body": json.dumps(RESPONSE)}}
    ],
    "flat": [REQUEST | {"response": RESPONSE}],
    "parameters apart": [{"messages": ASKED, "model_parameters": REQUEST, "response": RESPONSE}],
    "trace": [{"input": REQUEST, "output": REPLY}],
    "chunks": [{"request": REQUEST, "response": CHUNKS}],
    "event stream": [
        {
            "request": REQUEST,
            "response": "".join(f"data: {json.dumps(c)}\n\n" for c in CHUNKS) + "data: [DONE]",
        }
    ],
    "batch": [
        {"custom_id": "a", "url": "/v1/chat/completions", "body": REQUEST},
        {"id": "r", "custom_id": "a", "response": {"status_code": 200, "body": RESPONSE}},
    ],
    "functions": [
        {
            "request": {"model": "big", "messages": ASKED, "functions": [FUNCTION]},
            "response": {"choices": [{"message": {"role": "assistant", "function_call": CALLED}}]},
        }
    ],
    "responses api": [
        {
            "request": {
                "model": "big",
                "instructions": "Be brief.",
                "input": ASKED[1:],
                "tools": [{"type": "function"} | FUNCTION],
            },
            "response": {"output": [{"type": "reasoning"}, {"type": "function_call"} | CALLED]},
        }
    ],
}


def read(rows, **choice):
    text = "".join(json.dumps(row) + "\n" for row in rows)
    return read_suite("log.jsonl", text.encode(), ColumnChoice(**choice))


def exchange(prompt, reply, **more):
    request = {"messages": [{"role": "user", "content": prompt}]}
    return {"request": request, "response": {"choices": [{"message": {"content": reply}}]}} | more


@pytest.mark.parametrize("shape", LOGS)
def test_each_shape_of_log_gives_the_request_and_keeps_the_reply(shape):
    (case,) = read(LOGS[shape]).cases
    assert (case.system, case.tools[0].function.name) == ("Be brief.", "weather")
    assert [message.content for message in case.messages] == ["Hello", "Hi.", "Rain in Oslo?"]
    assert (case.logged.model, len(case.logged.tool_calls)) == ("big", 1)
    assert grade_answer(case, "", case.logged.tool_calls).passed
    other = ToolCall(function={"name": "weather", "arguments": {"city": "Rome"}})
    assert grade_answer(case, "", [other]).passed is False


def test_a_log_in_a_table_reads_like_one_in_json():
    table = io.StringIO()
    rows = [["request_body", "response_body"], [json.dumps(REQUEST), json.dumps(RESPONSE)]]
    csv.writer(table).writerows(rows)
    assert read_suite("log.csv", table.getvalue().encode()).cases == read(LOGS["pair"]).cases


@pytest.mark.parametrize(
    ("prompt", "reply", "checks"),
    [
        ("Spam or ham? Win now!", "spam", ["choice"]),
        ("Win now! Say: ham (wanted), spam (ads, scams) or phish (fraud).", "spam", ["choice"]),
        ("Give her age as JSON.", '{"age": 3}', ["json"]),
        ("Sum it up as JSON.", '{"summary": "She is three and has a dog called Rex."}', []),
        ("Name my dog.", "Rex", []),
    ],
)
def test_a_reply_is_a_check_only_where_other_words_are_another_answer(prompt, reply, checks):
    (case,) = read([exchange(prompt, reply)]).cases
    assert ([check.type for check in case.checks], case.reference) == (checks, reply)


def test_a_key_that_was_added_to_a_log_grades_the_logged_reply_too():
    for name, choice in (("expected", {}), ("truth", {"expected_column": "truth"})):
        (case,) = read([exchange("2 + 2?", "5", **{name: 4})], **choice).cases
        assert (case.reference, grade_answer(case, case.logged.content).passed) == (None, False)


def test_rows_that_cannot_be_replayed_are_left_out_by_name():
    failed = exchange("Hi", "") | {"response": {"error": {"message": "overloaded"}}}
    embedding = {"request": {"model": "text-embedding", "input": "Hi"}, "response": {"data": []}}
    picture = exchange([{"type": "image_url", "image_url": {"url": "data:,"}}], "A cat.")
    suite = read([failed, exchange("Hi", "Hello there"), failed, embedding, picture])
    assert len(suite.cases) == 1
    assert suite.left_out == (
        "Left out line 1 and 1 more: it has no reply, as when a request fails.",
        "Left out line 4: it is not a chat request.",
        "Left out line 5: it holds an image, a sound or a file.",
    )


def test_a_batchs_results_alone_are_refused():
    with pytest.raises(InputError, match="put the lines of both in one file"):
        read(LOGS["batch"][1:] * 2)


def test_each_reply_of_a_conversation_is_a_case_that_does_not_see_it(shared):
    path = shared / "data" / "formats" / "sharegpt.json"
    cases = read_suite(path.name, path.read_bytes()).cases
    assert len(cases) == sum(len(row["conversations"]) for row in json.loads(path.read_text())) / 2
    assert not any(case.logged.text in case.question for case in cases)
    assert cases[1].checks[0].name == "search_recipes"
    call, result = cases[2].messages[-2:]
    assert call.tool_calls[0].id == result.tool_call_id != ""


def test_the_example_log_passes_its_own_checks_and_survives_being_shown_and_read_again():
    suite = read_suite(EXAMPLE.name, EXAMPLE.read_bytes())
    results = [grade_answer(c, c.logged.content, c.logged.tool_calls).passed for c in suite.cases]
    assert (results.count(True), results.count(None), len(results)) == (17, 5, 22)
    assert suite.cases[8].response_format["json_schema"]["name"] == "booking"
    assert read_suite("again.json", suite.model_dump_json().encode()).cases == suite.cases


def test_a_shared_run_holds_nothing_of_a_log():
    row = json.loads(json.dumps(LOGS["pair"][0]).replace("Oslo", "SECRET").replace("big", "SECRET"))
    suite = read([row, row | {"response": {"error": "busy"}}])
    suite = suite.model_copy(update={"ignored_columns": ("SECRET",)})
    events = make_run([Model("m")], suite)
    private, shared = (
        "".join(e.model_dump_json() for e in run) for run in (events, redact(events))
    )
    for text in ("SECRET", "weather", "Be brief", "Left out"):
        assert (text in private, text in shared) == (True, False)
