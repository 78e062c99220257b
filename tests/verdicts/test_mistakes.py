"""Where an entrant is wrong, by field and by label, through the command line."""

import csv
import json
from pathlib import Path

import pytest

from bakeoff.archives.redaction import redact
from bakeoff.work.report import build_report
from tests.support.scripted import Model

EXAMPLES = Path(__file__).parents[2] / "examples"
FIELDS = ["vendor", "invoice_no", "issued", "total", "currency"]


def rows(name):
    with (EXAMPLES / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def extractor(**wrong):
    answers = {r["text"]: {f: r[f] for f in FIELDS} | wrong for r in rows("extraction.csv")}
    return Model(tokens=32, answer={text: json.dumps(each) for text, each in answers.items()})


def shared(cli):
    events = cli.events(*(kind for (kind,) in cli.sql("SELECT DISTINCT type FROM events")))
    return redact(events), redact(events, keep_text=True)


def test_four_fields_of_five_earn_80_and_the_fifth_is_named_everywhere(race, cli, tmp_path):
    models = {"whole": extractor(), "undated": extractor(issued="2031-01-01")}
    report = race(models, str(EXAMPLES / "extraction.csv"), "--fields", ",".join(FIELDS))
    whole, undated = report["entrants"]
    assert (whole["quality"], undated["quality"]) == (100, pytest.approx(80))
    assert [field["score"] for field in undated["fields"]] == [100, 100, 0, 100, 100]
    assert "got Quality 80" in report["recommendation"]["sentence"]
    assert "each field right" in cli("show", "last").stdout
    for format, held in {
        "csv": "field: issued",
        "md": "The worst answers",
        "html": "each field right",
        "junit": 'failures="10"',
    }.items():
        cli("export", "last", "--format", format, "-o", tmp_path / format)
        assert held in (tmp_path / format).read_text("utf-8")

    private, with_text = shared(cli)
    sent = "".join(event.model_dump_json() for event in private)
    assert not [word for word in (*FIELDS[:3], "Harbour", "2031-01-01") if word in sent]
    assert [each.quality for each in build_report(private).entrants] == [100, undated["quality"]]
    assert build_report(with_text).entrants[1].fields[2].name == "issued"


def test_a_label_that_is_mostly_missed_is_counted_and_warned_of(race, cli):
    right = {row["ticket"]: row["label"] for row in rows("triage.csv")}
    returns = [ticket for ticket, label in right.items() if label == "returns"]
    muddled = right | dict.fromkeys(returns[:4], "Shipping.") | {returns[4]: "Hello there."}
    models = {"sharp": Model(tokens=32, answer=right), "muddled": Model(tokens=32, answer=muddled)}
    sharp, poor = race(models, str(EXAMPLES / "triage.csv"))["entrants"]
    (task,) = poor["confusions"]
    assert [label["name"] for label in task["labels"]] == sorted(set(right.values()))
    assert task["labels"][1] == {
        "name": "returns",
        "recall": pytest.approx(100 / 6),
        "graded": 6,
        "given": {"shipping": 4, "returns": 1},
        "unlabelled": 1,
    }
    missed = [
        [w["message"] for w in e["warnings"] if w["code"] == "missed_label"] for e in (sharp, poor)
    ]
    assert missed == [[], ["It mostly misses 'returns' (1 of 6 right, 4 taken for 'shipping')."]]
    assert "What each label was taken for" in cli("show", "last").stdout

    private, _ = shared(cli)
    sent = "".join(record.model_dump_json() for record in (*private, build_report(private)))
    assert not [label for label in set(right.values()) if label in sent]


@pytest.mark.parametrize("name", ["policy.yaml", "sql.yaml"])
def test_an_example_passes_right_answers_and_fails_wrong_ones(race, cli, name):
    def right(case):
        last = case["checks"][-1]
        if last["type"] == "cites":
            return f"{case['checks'][0]['value']} [{last['value']}]"
        return last.get("value", "The policies do not say.")

    cases = cli.json("suite", "show", EXAMPLES / name)["cases"]
    models = {
        "right": Model(tokens=32, answer={case["prompt"]: right(case) for case in cases}),
        "wrong": Model(tokens=32, answer="SELECT 12 FROM orders"),
    }
    assert [each["quality"] for each in race(models, str(EXAMPLES / name))["entrants"]] == [100, 0]
