"""A context sweep advises only what its evidence bears out."""

import csv
import io
import re

import pytest

from tests.support.runs import make_run
from tests.support.scripted import Model


def reader(forgets=lambda prompt, place: False):
    def answer(prompt):
        if not (asked := re.search(r"door code of the (\w+)\?", prompt)):
            return None
        codes = dict(re.findall(r"door code of the (\w+) is (\d+)", prompt))
        return "No idea." if forgets(prompt, list(codes).index(asked[1])) else codes[asked[1]]

    return Model(answer=answer, tokens=32, context=4096)


def sweep(race, model, **options):
    report = race({"m": model}, None, command="context", **options)
    return report["entrants"][0]["sweep"]["usable_ctx"], report["recommendation"]["sentence"]


@pytest.mark.parametrize(
    ("recalled", "usable", "words"),
    [
        ((3, 5, 3, 3, 4, 3), None, "Recall is unreliable at every length"),
        ((4, 5, 4, 4, 1, 0), None, "Recall is unreliable at every length"),
        ((5, 5, 5, 3, 5, 0), 16_384, "Use num_ctx 16384"),
        ((5, 5, 5, 0, 5, 5), 4096, "Use num_ctx 4096"),
        ((4, 5, 4, 4, 4, 4), None, "too little evidence"),
    ],
)
def test_five_facts_a_length_are_read_with_care(shown, recalled, usable, words):
    counts = iter(recalled)
    report = shown(
        [
            e.model_copy(update={"planted": 5, "recalled": next(counts)})
            if e.type == "stepped"
            else e
            for e in make_run(1, sweep=True)
        ]
    )
    assert report["entrants"][0]["sweep"]["usable_ctx"] == usable
    assert words in report["recommendation"]["sentence"]


def test_a_length_in_doubt_is_tested_on_more_facts(race, cli):
    usable, sentence = sweep(race, reader(lambda prompt, place: place < 3))
    assert (usable, "unreliable at every length" in sentence) == (None, True)
    assert {step.planted for step in cli.events("stepped")} == {20}


def test_one_failed_request_is_tried_again(race):
    race.server.fail("refuse", nth=3, prompt="Write a long story")
    assert sweep(race, reader())[0] == 4096


def test_a_length_that_keeps_failing_leaves_the_sweep_incomplete_until_it_is_resumed(race, cli):
    race.server.fail("refuse", nth=3, times=2, prompt="Write a long story")
    _, sentence = sweep(race, reader(), exit_code=1)
    assert "Use num_ctx" not in sentence and "incomplete" in sentence
    assert "Use num_ctx 4096" in cli.json("resume", "last")["recommendation"]["sentence"]


def test_a_sweeps_csv_holds_its_steps_and_no_rank_or_verdict(race, cli):
    sweep(race, reader(lambda prompt, place: True))
    text = cli("export", "last", "--format", "csv", "-o", "-").stdout
    rows = [(row["ctx"], row["recall"]) for row in csv.DictReader(io.StringIO(text))]
    assert rows == [(str(ctx), "0.0") for ctx in (512, 1024, 2048, 4096)]
    (entrant,) = cli.json("show", "last")["entrants"]
    assert (entrant["rank"], entrant["verdict"]) == (None, None)


def test_sweeps_are_compared(race, cli):
    first = race({"m": reader()}, None, command="context")["id"]
    sweep(race, reader(lambda prompt, place: True))
    comparison = cli.json("compare", first, "last")
    assert comparison["regressed"]
    said = [shift["sentence"] for shift in comparison["entrants"][0]["shifts"]]
    assert "The usable context went from 4,096 to none, beyond noise." in said
