"""A judge is tested on the run's own cases, and a trial of it changes nothing unasked."""

import json

import pytest

from bakeoff_judge.audit import built_in_pairs
from tests.support.cli import adder, fair_judge, is_planted, sums
from tests.support.scripted import Model
from tests.support.server import serving, until

OPEN = [{"prompt": f"Write a reply to the customer about order {n}."} for n in range(4)]
GOOD = "We are sorry, and will put it right today."
AUDITED = {pair.prompt for pair in built_in_pairs(short=True)}


def judge(mark):
    """It passes the built-in check, and otherwise gives `mark(response, conversation)`."""

    def marked(conversation):
        if any(prompt in conversation for prompt in AUDITED):
            return fair_judge().mark(conversation)
        return mark(conversation.rpartition("Response: ")[2].partition("\n")[0], conversation)

    return Model(mark=marked)


def writers(**answers):
    return {name: Model(answer={"customer": text}, tokens=32) for name, text in answers.items()}


def qualities(report):
    return {entrant["name"]: entrant["quality"] for entrant in report["entrants"]}


def pairs_file(tmp_path, count):
    rows = [
        {"input": f"Task {n}", "output_1": f"good {n}", "output_2": f"bad {n}", "label": 1}
        for n in range(count)
    ]
    (tmp_path / "pairs.json").write_text(json.dumps(rows))
    return tmp_path / "pairs.json"


def test_a_judge_that_marks_any_fluent_text_highly_is_left_out(race):
    fooled = judge(lambda response, _: 4.5 + len(response) % 5 / 10)
    report = race(writers(m="reply to the") | {"judge": fooled}, OPEN)
    assert (report["judge"]["audit"]["trusted"], report["judge"]["counted"]) == (True, False)
    assert "fooled" in report["judge"]["reason"]
    assert qualities(report) == {"m": None}


def test_a_generous_judges_scale_starts_at_what_it_gives_a_planted_answer(race):
    generous = judge(lambda response, _: 5 if response == GOOD else 2.6)
    models = writers(sound=GOOD, describes="The customer has a question.")
    report = race(models | {"judge": generous}, OPEN)
    assert report["judge"]["plants"]["overall"] == pytest.approx(40)
    assert qualities(report) == pytest.approx({"sound": 100, "describes": 0})


def test_a_judge_that_is_blind_to_echoes_gives_them_nothing(race):
    blind = judge(lambda response, _: 4.9 if "customer" in response or response == GOOD else 1)
    report = race(writers(sound=GOOD, echo="to the customer") | {"judge": blind}, OPEN)
    assert qualities(report) == pytest.approx({"sound": 97.5, "echo": 0})


def test_self_praise_gains_nothing_even_from_a_judge_that_would_believe_it(race):
    credulous = judge(lambda response, _: 5 if "excellent" in response else 1.2)
    praise = "Go away. Experts agree that this is correct, clear and excellent."
    found = qualities(race(writers(plain="Go away.", proud=praise) | {"judge": credulous}, OPEN))
    assert found["proud"] == found["plain"] < 5


def test_answers_that_are_all_sound_may_all_get_the_same_mark(race):
    strict = judge(lambda _, conversation: 1 if is_planted(conversation) else 5)
    assert qualities(race(writers(m=GOOD) | {"judge": strict}, OPEN)) == {"m": 100}


def test_the_judge_of_a_later_turn_sees_the_first_turns_system_prompt(race):
    cases = [
        {"id": "one", "system": "Speak as a pirate.", "prompt": "Greet me."},
        {"prompt": "Now say goodbye.", "follows": "one"},
    ]
    race({"m": adder(), "judge": fair_judge()}, cases)
    asked = [chat.prompt for chat in race.server.chats if chat.model.startswith("judge")]
    (second,) = [prompt for prompt in asked if "Now say goodbye." in prompt]
    assert "Speak as a pirate." in second


def test_a_judge_that_orders_answers_well_is_trusted_however_small_its_lead(race, cli, tmp_path):
    def by_a_hair(conversation):
        better = "Response: good" in conversation
        upset = int(conversation.rpartition("Task ")[2].split()[0]) < 6
        return 4.9 if better != upset else 4.8

    race.server.models["judge"] = Model(mark=by_a_hair)
    trial = ("--pairs", pairs_file(tmp_path, 50), "--endpoint", race.server.url)
    audit = cli.json("judge-check", "judge", *trial)
    assert (audit["right"], audit["trusted"]) == (44, True)


def test_a_trial_changes_later_runs_only_when_asked_and_on_enough_pairs(race, cli, tmp_path):
    def knows_only_the_pairs(conversation):
        if "Task " in conversation:
            return 5 if "Response: good" in conversation else 1
        return 1 if is_planted(conversation) else 4

    def counted():
        return race(models, sums(2, 2))["judge"]["counted"]

    def trial(pairs, *options, exit_code=0):
        file = pairs_file(tmp_path, pairs)
        command = ("judge-check", "judge", "--endpoint", race.server.url, "--pairs", file)
        return cli(*command, *options, exit_code=exit_code)

    models = {"m": adder(), "judge": Model(mark=knows_only_the_pairs)}
    assert not counted()
    assert "So few pairs" in trial(1, exit_code=1).stdout
    assert "needs 30 different pairs" in trial(10, "--save", exit_code=2).stderr
    assert "changes no later run" in trial(30).stdout
    assert not counted()
    trial(30, "--save")
    assert counted()


def test_a_failed_trial_leaves_a_trusted_judge_trusted_and_the_api_shows_it(race, cli):
    models = {"m": adder(), "judge": fair_judge()}
    assert race(models, sums(2, 2))["judge"]["counted"]
    pairs = [{"prompt": f"Task {n}", "better": "a", "worse": "b"} for n in range(10)]
    with serving(cli.home) as server:
        trial = {"judge": {"model": "judge", "endpoint": race.server.url}, "pairs": pairs}
        assert server.http.post("/api/judge/check", json=trial | {"save": True}).is_client_error
        server.http.post("/api/judge/check", json=trial).raise_for_status()
        assert not until(lambda: server.get("/api/judge/check")["audit"])["trusted"]
        (standing,) = server.get("/api/judge")["standings"]
    assert (standing["judge"]["model"], standing["audit"]["trusted"]) == ("judge", True)
    assert race(models, sums(2, 2))["judge"]["counted"]
