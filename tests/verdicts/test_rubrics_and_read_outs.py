"""Rubrics and unsure answers, through the command line."""

import json
from dataclasses import replace

from tests.support.cli import fair_judge
from tests.support.scripted import Model

SORRY = {"type": "rubric", "value": "Apologises to the walrus."}
COMPLAINTS = [{"id": f"c{n}", "prompt": f"Order {n} is late.", "checks": [SORRY]} for n in range(4)]
EARNS = "How much does she earn at the market each day?"
EGGS = [
    {"id": f"e{n}", "prompt": f"She sells {n} eggs for $2 each. {EARNS}", "expected": 2 * n}
    for n in range(11, 71)
]


def judge(read=lambda response: response.split("= $")[1].split(".")[0]):
    """Says yes to a reply with "Sorry", and reads out the first sum of money."""
    marks = fair_judge().mark

    def reply(conversation):
        response = conversation.rpartition("Response: ")[2]
        if "\nRubric: " in conversation:
            met = "Sorry" in response.partition("\nRubric: ")[0]
            return json.dumps({"answer": "yes" if met else "no", "reason": "By its first word."})
        if "final answer" in conversation:
            return json.dumps({"answer": read(response)})
        return marks(conversation)

    return Model(mark=reply)


def saying(answer):
    return Model(answer=lambda p: answer(p) if p.startswith(("Order", "She")) else None, tokens=32)


def seller(rambles=(), errs=()):
    def answer(prompt):
        n = int(prompt.split()[2])
        if n in rambles:
            day = f"Each day at the market she gets {n} * 2 = ${2 * n}."
            return f"{day} A week is {2 * n} * 7 = ${14 * n}."
        return f"The answer is {0 if n in errs else 2 * n}."

    return saying(answer)


KIND, CURT = saying(lambda _: "Sorry, it comes tomorrow."), saying(lambda _: "It comes tomorrow.")


def qualities(report):
    return {each["name"]: each["quality"] for each in report["entrants"]}


def asked(race, word):
    return [chat for chat in race.server.chats if word in json.dumps(chat.body["messages"])]


def test_a_rubric_is_the_check_beside_exact_ones_and_is_neither_asked_twice_nor_shared(race, cli):
    short = {"type": "count", "unit": "words", "max": 2}
    cases = [*COMPLAINTS[:3], COMPLAINTS[3] | {"checks": [SORRY, short]}]
    models = {"kind": KIND, "curt": CURT, "judge": judge()}
    report = race(models, cases)
    assert qualities(report) == {"kind": 75, "curt": 0}
    assert (report["judge"]["counted"], report["judge"]["judged"]) == (True, 6)
    exported = cli("export", report["id"], "--format", "junit", "--output", "-").stdout
    assert "the judge says no" in exported

    assert qualities(race(models, cases)) == qualities(report)
    assert len(asked(race, "walrus")) == 6

    path = cli.home / "shared.json"
    path.write_text(cli("share", report["id"], "--dry-run").stdout)
    assert "walrus" not in path.read_text() and "first word" not in path.read_text()
    other = type(cli)(cli.home.with_name("other"))
    other("import", path)
    assert qualities(other.json("show", report["id"])) == qualities(report)


def test_a_rubric_waits_for_a_trusted_judge_and_a_worse_one_changes_nothing(race, cli):
    cases = [*COMPLAINTS, COMPLAINTS[0] | {"id": "x", "checks": [SORRY], "expected": 5}]
    report = race({"kind": KIND, "judge": Model(mark=5)}, cases)
    # The one answer that failed an exact check does not stand for them all.
    assert qualities(report) == {"kind": None} and not asked(race, "walrus")
    notes = " ".join(report["notes"])
    assert "5 rubric cases left out: the judge cannot tell" in notes
    assert f"`bakeoff judge {report['id']} --judge MODEL` grades the rubric cases" in notes

    race.server.models.update(better=judge(), mute=judge())
    assert qualities(cli.json("judge", report["id"], "--judge", "better")) == {"kind": 80}
    race.server.fail("refuse", times=None, model="mute", prompt="Order 2")
    for worse in ("judge", "mute"):
        again = cli.json("judge", report["id"], "--judge", worse, exit_code=1)
        assert qualities(again) == {"kind": 80} and "changed nothing" in again["not_judged_again"]


def test_resuming_asks_only_for_the_rubrics_that_are_missing(race, cli):
    race.server.fail("refuse", nth=3, times=None, prompt="walrus")
    report = race({"kind": KIND, "curt": CURT, "judge": judge()}, COMPLAINTS, exit_code=1)
    assert (report["status"], qualities(report)["kind"]) == ("incomplete", None)
    race.server._faults.clear()
    race.server.chats.clear()
    assert qualities(cli.json("resume", report["id"])) == {"kind": 100, "curt": 0}
    assert len(race.server.chats) == 6


def test_unsure_answers_flatter_nobody_and_a_judge_reads_them_out_later(race, cli, tmp_path):
    race.server.models.update(rambler=seller(rambles=(11, 12)), plain=seller(errs=(11,)))
    suite = tmp_path / "eggs.jsonl"
    suite.write_text("\n".join(map(json.dumps, EGGS[:5])))
    # The default judge is not at hand.
    report = cli.json("run", "rambler", "plain", "--endpoint", race.server.url, "--suite", suite)
    assert (report["status"], report["judge"]) == ("done", None)
    assert qualities(report) == {"plain": 80, "rambler": 60}
    assert "reading out 2 unsure answers of rambler" in report["recommendation"]["sentence"]
    notes = " ".join(report["notes"])
    assert "may be as high as 100" in notes and f"bakeoff judge {report['id']}" in notes

    race.server.models["judge"] = judge()
    read = cli.json("judge", report["id"], "--judge", "judge")
    assert qualities(read) == {"rambler": 100, "plain": 80} and "unsure" not in str(read["notes"])
    assert qualities(cli.json("regrade", report["id"])) == qualities(read)
    reasons = [event.result.reason for event in cli.events("checked") if event.result.by_judge]
    assert reasons[0] == "found the number 22; the judge read the reply as '22'"


def test_a_judge_at_hand_reads_out_and_its_failure_leaves_the_run_done(race):
    models = {"rambler": seller(rambles=(11, 12)), "judge": judge(lambda _: "no answer given")}
    report = race(models, EGGS[:5])
    counts = report["entrants"][0]["counts"]
    assert (counts["passed"], counts["checked"], counts["unsure"]) == (3, 5, 0)

    models["judge"] = replace(judge(), load_error="out of memory", digest="0" * 64)
    report = race(models, EGGS[:5])
    assert (report["status"], report["entrants"][0]["counts"]["unsure"]) == ("done", 2)
    assert "out of memory" in " ".join(report["notes"])


def test_until_sure_keeps_an_entrant_whose_unsure_answers_the_judge_will_pass(race):
    models = {"rambler": seller(rambles=range(99)), "plain": seller(errs=range(0, 99, 5))}
    report = race(models | {"judge": judge()}, EGGS, "--until-sure")
    assert qualities(report) == {"rambler": 100, "plain": 80}
