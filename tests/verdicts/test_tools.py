"""Runs with tools, through the command line."""

import json
import re
from pathlib import Path

import pytest

from bakeoff.archives.redaction import redact
from bakeoff.records.run import Run
from bakeoff.scoring.probes import measure_speed
from bakeoff_judge.suites.catalog import built_in_suite
from tests.support.cli import fair_judge
from tests.support.scripted import Model
from tests.support.scripted_calls import calling
from tests.support.scripted_gates import refusal

ROOT = Path(__file__).parents[2]
MODEL = Model(tokens=16)
FIND = {"type": "function", "function": {"name": "find", "description": "Finds a person."}}
LOOK_UP = {
    "id": "look-up",
    "prompt": "Where is Ann?",
    "tools": [FIND],
    "tool_results": [{"name": "find", "content": {"room": "Juniper"}}],
}
CHECKS = [{"type": "tool_call", "name": "find"}, {"type": "contains", "value": "Juniper"}]
ANSWER = 'find(name="Ann Secret") | In Juniper.'


def asked_with_tools(server):
    return [each.body for each in server.requests if each.body.get("tools")]


@pytest.mark.parametrize("v1", [False, True], ids=["ollama", "openai"])
def test_each_built_in_key_passes_a_right_answer_and_fails_a_wrong_one(race, cli, v1):
    text = (ROOT / "tests/suites/tool_replies.txt").read_text("utf-8")
    written = {f"tools-{name}": two for name, *two in re.findall(r"(.+)\n\+ (.+)\n- (.+)", text)}
    by_prompt = {case.prompt: written[case.id] for case in built_in_suite("tools").cases}
    race.server.gate = calling(lambda model, prompt: by_prompt[prompt][model.startswith("wrong")])
    race({"right": MODEL, "wrong": MODEL}, "tools", v1=v1)
    checked = cli.events("checked")
    assert len(checked) == 2 * len(by_prompt) == 144
    odd = [e for e in checked if e.result.passed is not e.entrant.startswith("right")]
    assert [(e.entrant, e.case_id, e.result.reason) for e in odd] == []


def test_an_answer_in_steps_is_shown_timed_reused_and_shared_as_a_whole(race, cli):
    race.server.gate = calling(lambda *_: ANSWER)
    report = race({"m": MODEL}, [LOOK_UP | {"checks": CHECKS}])
    assert report["entrants"][0]["quality"] == 100
    _, second = asked_with_tools(race.server)
    assert [m["role"] for m in second["messages"]] == ["user", "assistant", "tool"]
    assert json.loads(second["messages"][2]["content"]) == {"room": "Juniper"}

    whole = 'Call: find({"name": "Ann Secret"})\nResult: {"room": "Juniper"}\nIn Juniper.'
    assert whole in cli("show", report["id"], "--answers").stdout

    events = cli.events("planned", "probed", "answered")
    run, answered = Run.from_events(events), events[-1]
    wait_s = measure_speed(run.entrants[answered.entrant].probes).wait_s(run, answered)
    assert wait_s * 1000 == pytest.approx(
        answered.steps[0].sample.total_ms + answered.sample.total_ms
    )
    shared = "".join(event.model_dump_json() for event in redact(events))
    assert not re.search("Ann|Juniper|find", shared)
    assert redact(events, keep_text=True)[-1].transcript.text == whole

    race({"m": MODEL}, [LOOK_UP | {"checks": CHECKS}])
    assert len(asked_with_tools(race.server)) == 2
    assert cli.events("answered")[-1].transcript.text == whole
    reworded = FIND | {"function": {"name": "find", "description": "Finds a room."}}
    race({"m": MODEL}, [LOOK_UP | {"checks": CHECKS, "tools": [reworded]}])
    assert len(asked_with_tools(race.server)) == 4


def test_a_model_that_cannot_take_tools_is_told_apart_from_a_wrong_one(race, cli):
    unable = refusal("library/plain does not support tools")
    race.server.gate = calling(lambda model, _: unable if model.startswith("plain") else ANSWER)
    cases = [LOOK_UP | {"id": str(n), "checks": CHECKS} for n in range(6)]
    report = race({"able": MODEL, "plain": MODEL}, cases, exit_code=1)
    qualities = {entrant["name"]: entrant["quality"] for entrant in report["entrants"]}
    assert qualities == {"able": 100, "plain": None}
    assert "cannot take tools" in " ".join(report["notes"])
    assert "resume" not in " ".join(report["notes"])


def test_long_tools_get_a_longer_context(race):
    race.server.gate = calling(lambda *_: ANSWER)
    long = FIND | {"function": {"name": "find", "description": "Finds a person. " * 2000}}
    race({"m": Model(tokens=16, context=2**15)}, [LOOK_UP | {"checks": CHECKS, "tools": [long]}])
    assert asked_with_tools(race.server)[0]["options"]["num_ctx"] > 8000


def test_the_judge_sees_the_conversation_the_tools_and_every_step(race):
    race.server.gate = calling(lambda *_: ANSWER)
    said = [("user", "I work with Ann."), ("assistant", "Noted."), ("user", "Where is she?")]
    case = LOOK_UP | {"prompt": None, "messages": [{"role": r, "content": c} for r, c in said]}
    race({"m": MODEL, "judge": fair_judge()}, [case])
    (question,) = [c.prompt for c in race.server.chats if "Response: Call:" in c.prompt]
    parts = [
        "Finds a person.",
        "I work with Ann.",
        "Noted.",
        "Where is she?",
        "Result:",
        "In Juniper",
    ]
    assert re.search(".*".join(map(re.escape, parts)), question, re.DOTALL)


def test_calls_that_were_made_elsewhere_are_graded_on_the_example(cli, tmp_path):
    def calls(order):
        return [{"function": {"name": "get_order", "arguments": json.dumps({"order": order})}}]

    rows = [
        {"id": "status", "tool_calls": calls(4417)},
        {"id": "delivery-day", "tool_calls": calls(7720), "answer": "On Thursday."},
        {"id": "advice", "answer": {"role": "assistant", "content": None, "tool_calls": calls(1)}},
    ]
    (answers := tmp_path / "answers.json").write_text(json.dumps(rows))
    graded = cli.json("grade", ROOT / "examples/tools.yaml", answers)
    assert [each["passed"] for each in graded] == [True, True, False]
