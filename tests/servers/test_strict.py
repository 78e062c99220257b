"""Servers that refuse fields, and hosted reasoning models."""

import json

import pytest

from bakeoff.archives.redaction import redact
from tests.servers.reading import samples, warnings
from tests.support.cli import adder, fair_judge, sums
from tests.support.scripted_gates import Reply, is_chat, refusal


def objects(to, reply):
    return lambda logged: reply if is_chat(logged) and to(logged.body) else None


def test_the_report_says_which_settings_were_refused(race, cli):
    plan = {"models": {"m": adder(thinking_tokens=3)}, "cases": sums(2), "v1": True}
    before = race(**plan, entrants=["m@think=high"])
    race.server.unknown_fields = ("seed", "top_k", "reasoning_effort", "repetition_penalty")
    report = race(**plan, entrants=["m@think=high"])

    (entrant,) = report["entrants"]
    serving = entrant["serving"]
    assert (serving["refused"], serving["think"]) == (["seed", "think", "top_k"], None)
    assert "refused seed, think, top_k" in warnings(entrant)["setting_refused"]
    assert before["entrants"][0]["serving"]["refused"] == []
    markdown = cli("export", report["id"], "--format", "md", "-o", "-").stdout
    assert "Refused by the server of m@think=high: seed, think, top" in markdown.replace("\\", "")
    assert "seeded" not in markdown
    assert "refused" in cli("compare", before["id"], report["id"]).stdout
    shared = redact(cli.events("served"))
    assert list(shared[-1].serving.refused) == serving["refused"]


def test_a_value_that_is_first_refused_among_the_answers_is_reported(race):
    only_default = refusal("Unsupported parameter: 'top_p' is not supported with this model.")
    race.server.gate = objects(lambda body: body.get("top_p", 1) != 1, only_default)
    (entrant,) = race({"m": adder(thinking_tokens=3)}, sums(2), v1=True)["entrants"]
    assert entrant["quality"] == 100
    assert "refused top_p" in warnings(entrant)["setting_refused"]


@pytest.mark.parametrize(
    ("fields", "reply", "refused"),
    [
        (
            {"temperature", "top_p"},
            refusal("`temperature` and `top_p` cannot both be set"),
            "top_p",
        ),
        ({"seed"}, Reply(400, [{"error": {"message": 'Unknown name "seed"'}}]), "seed"),
        ({"top_k"}, Reply(422, {"detail": [{"loc": ["body", "top_k"]}]}), "top_k"),
        ({"presence_penalty"}, refusal("No support for presencePenalty"), "presence_penalty"),
        ({"reasoning_effort"}, refusal("Unsupported value", param="reasoning.effort"), "think"),
        ({"reasoning_effort"}, refusal('"m" does not support thinking'), "think"),
    ],
    ids=["both", "in a list", "by place", "camel case", "as param", "unnamed"],
)
def test_a_refusal_costs_only_the_setting_that_it_is_about(race, fields, reply, refused):
    race.server.gate = objects(lambda body: fields <= body.keys(), reply)
    report = race({"m": adder()}, None, "--speed-only", v1=True, entrants=["m@think=low"])
    assert report["entrants"][0]["serving"]["refused"] == [refused]


def reasoning_host(logged):
    """Takes few fields, and fails a request whose cap the hidden reasoning uses up."""
    body = logged.body
    if not is_chat(logged):
        return None
    if "max_tokens" in body:
        return refusal("'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    for field in ("temperature", "top_p", "top_k", "chat_template_kwargs", "logprobs"):
        if field in body:
            return refusal(f"Unsupported parameter: '{field}'.", param=field)
    if body.get("reasoning_effort") == "none":
        return refusal("'reasoning_effort' does not support 'none' with this model.")
    if body["max_completion_tokens"] < 200:
        return refusal("Could not finish: max_tokens or model output limit was reached.")
    return None


def test_a_hosted_reasoning_model_runs_and_judges(race, cli):
    race.server.gate = reasoning_host
    hidden = {"thinking_as": "unsent", "tps": 100_000}
    judge = fair_judge(thinking_tokens=1500, **hidden)
    report = race({"m": adder(thinking_tokens=300, **hidden), "judge": judge}, sums(2, 2), v1=True)

    (entrant,) = report["entrants"]
    assert (report["status"], entrant["checks"], report["judge"]["judged"]) == ("done", 100, 2)
    assert entrant["serving"]["refused"] == ["temperature", "top_k", "top_p"]
    assert "refused logprobs, temperature" in warnings(report)["judge_setting_refused"]
    assert "m at its server's own" in cli("export", "last", "--format", "md", "-o", "-").stdout


@pytest.mark.parametrize("takes_strict", [True, False])
def test_the_judges_schema_is_strict_where_the_server_takes_that(race, takes_strict):
    if not takes_strict:
        unfit = refusal("Invalid schema for response_format: 'maxLength' is not permitted.")
        race.server.gate = objects(lambda body: '"strict": true' in json.dumps(body), unfit)
    report = race({"m": adder(), "judge": fair_judge()}, sums(0, 1), v1=True)

    asked = [chat.body["response_format"] for chat in race.server.chats if chat.model == "judge"]
    assert {each["json_schema"].get("strict", False) for each in asked} == {takes_strict}
    assert report["judge"]["judged"] == 1


@pytest.mark.parametrize("unknown", ["chat_template_kwargs", "reasoning_effort"])
def test_thinking_is_turned_off_by_whichever_field_the_server_reads(race, cli, unknown):
    race.server.unknown_fields = (unknown,)
    report = race({"m": adder(thinking_tokens=5)}, sums(1), v1=True, entrants=["m@think=off"])
    (entrant,) = report["entrants"]
    assert (entrant["think"], samples(cli)["sum-0"].thinking) == (False, "")
    assert not warnings(entrant).keys() & {"setting_refused", "setting_ignored"}


def test_a_cap_that_passes_the_context_is_left_to_the_server(race):
    no_room = refusal("This model's maximum context length is 2048. You requested 2060 tokens.")
    race.server.gate = objects(lambda body: body.get("max_tokens") == 2060, no_room)
    report = race({"m": adder(thinking_tokens=3)}, sums(2), v1=True)
    assert (report["status"], report["entrants"][0]["quality"]) == ("done", 100)
    assert "max_tokens" not in race.server.chats[-1].body


@pytest.mark.parametrize(
    ("v1", "owner", "advice"),
    [(False, None, "@ctx=N"), (True, "library", "on the server"), (True, "vllm", "-model-len")],
)
def test_advice_on_a_long_prompt_fits_the_server(race, cli, v1, owner, advice):
    listing = Reply(200, {"data": [{"id": "m", "owned_by": owner}]})
    race.server.gate = lambda logged: listing if logged.path == "/v1/models" else None
    cases = [*sums(1), {"id": "long", "prompt": "word " * 900, "expected": 1}]
    report = race({"m": adder(context=512)}, cases, v1=v1, exit_code=1)

    message = samples(cli)["long"].failure.message
    assert advice in message
    assert not v1 or "@ctx" not in message + json.dumps(report)
