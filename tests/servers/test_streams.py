"""The shapes in which servers send text, and telling thinking from the answer."""

import json

import pytest

from bakeoff.clients.thinking import MARKUP
from tests.servers.reading import samples
from tests.support.cli import adder, sums
from tests.support.scripted import Model
from tests.support.scripted_gates import Reply, is_chat

MENTIONS = [
    "Models end their reasoning with </think> and then answer.",
    "Cut the text at `</think>`.",
    "Look for **</think>** in the reply.",
    "</think> ends the reasoning.",
    "The closing tag is </think>\n\nNothing else is needed.",
    "The closing tag is:\n</think>",
    "Like this:\n```\nsome thought\n</think>\n```\nThen answer.",
    "Wrap it in <think> and </think>\nas usual.",
]


@pytest.mark.parametrize("shape", [{"thinking_as": "blocks"}, {"folds_events": True}], ids=str)
def test_blocks_and_events_of_several_lines_are_read(race, cli, shape):
    (entrant,) = race({"m": adder(thinking_tokens=2, **shape)}, sums(1), v1=True)["entrants"]
    sample = samples(cli)["sum-0"]
    assert (sample.thinking, sample.text) == ("t000 t001", "The answer is 100.")
    assert entrant["quality"] == 100


def answer_with(race, cli, streams, v1=True):
    """The samples of cases that each get one of these raw replies."""
    race.server.gate = lambda logged: (
        Reply(200, streams[logged.prompt]) if is_chat(logged) and logged.prompt in streams else None
    )
    cases = [{"id": name, "prompt": name, "expected": 5} for name in streams]
    race({"m": Model(tokens=16)}, cases, v1=v1)
    return samples(cli)


def event(text, finish=None):
    choice = {"delta": {"content": text}, "finish_reason": finish}
    return b"data: " + json.dumps({"choices": [choice]}).encode() + b"\n"


def test_events_need_no_blank_line_between_them(race, cli):
    stream = event("It is") + event(" 5.", "stop") + b"data: [DONE]\n"
    assert answer_with(race, cli, {"packed": stream})["packed"].text == "It is 5."


def test_every_markup_is_split_wherever_its_tags_are_cut(race, cli):
    texts = {
        f"{n}-{bool(start)}": f"{start}Not 13, so A\n{closing}It is 5."
        for n, (opening, closing) in enumerate(MARKUP.items())
        for start in (opening, "")
    }
    streams = {
        name: b"\n".join([*map(event, text), event("", "stop")]) for name, text in texts.items()
    }
    split = [(each.thinking, each.text) for each in answer_with(race, cli, streams).values()]
    assert split == [("Not 13, so A", "It is 5.")] * len(texts)


def test_an_answer_that_only_mentions_a_closing_tag_is_kept_whole(race, cli):
    answers = {f"Question {n}?": text for n, text in enumerate(MENTIONS)}
    cases = [{"id": prompt, "prompt": prompt, "expected": 5} for prompt in answers]
    (entrant,) = race({"m": Model(answer=answers, tokens=16)}, cases)["entrants"]
    assert {prompt: sample.text for prompt, sample in samples(cli).items()} == answers
    assert not entrant["think"]


def test_reasoning_in_other_markup_is_not_graded(race, cli, shared):
    lines = (shared / "data" / "misgrades.jsonl").read_text("utf-8").splitlines()
    rows = [row for row in map(json.loads, lines) if row["kind"] == "other-reasoning-markup"]
    rows = {f"{row['prompt']} ({n})": row for n, row in enumerate(rows)}
    cases = [
        {"id": prompt, "prompt": prompt}
        | ({"checks": [row["check"]]} if "check" in row else {"expected": row["expected"]})
        for prompt, row in rows.items()
    ]
    race(
        {"m": Model(answer={prompt: row["answer"] for prompt, row in rows.items()})}, cases, v1=True
    )

    passed = {event.case_id: event.result.passed for event in cli.events("checked")}
    assert rows and passed == {prompt: row["should_pass"] for prompt, row in rows.items()}


@pytest.mark.parametrize("suffix", ["ndjson", "sse"])
def test_replies_captured_from_real_servers_are_split_rightly(race, cli, shared, suffix):
    files = sorted((shared / "streams").glob(f"*think*.{suffix}"))
    streams = {file.stem: file.read_bytes() for file in files if "tool" not in file.name}
    found = answer_with(race, cli, streams, v1=suffix == "sse")

    assert len(found) >= 3
    for name, sample in found.items():
        kind = name.partition(".")[2]
        assert (bool(sample.thinking), bool(sample.text)) == (kind != "no-think", "cut" not in kind)
        assert (sample.finish == "stop") == ("cut" not in kind), name
        assert sample.text == sample.text.lstrip() and "think>" not in sample.text + sample.thinking
