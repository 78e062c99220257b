"""Entrants that differ only in a system prompt or an address get names that say so."""

import json
import shutil
import subprocess

import pytest

from bakeoff.records.events import event_adapter
from tests.support.cli import Cli, sums, write_suite
from tests.support.scripted import ScriptedServer
from tests.support.server import seed, serving

PROMPTS = ["You are Zorblax. Answer in one word.", "You are Zorblax. Explain every step."]
NAMES = ["good@system=answer-in-one", "good@system=explain-every-step"]


@pytest.fixture
def enter(cli, scripted, tmp_path):
    def run(*entrants):
        plan = {"entrants": entrants, "endpoint": scripted.url, "judge": None}
        (path := tmp_path / "plan.json").write_text(json.dumps(plan))
        return cli.json("run", "--plan", path, "--suite", write_suite(tmp_path, sums(2)))

    return run


def prompted(prompts):
    return [{"model": "good", "system": prompt} for prompt in prompts]


def names(report):
    return [each["name"] for each in sorted(report["entrants"], key=lambda each: each["index"])]


def test_prompts_name_their_entrants_and_are_in_the_report(cli, enter):
    assert names(enter(*prompted(PROMPTS))) == NAMES
    cli("star", "last", NAMES[0], "sum-0", 5)
    for text in (cli("show", "last"), cli("export", "last", "--format", "md", "-o", "-")):
        assert all(prompt in text.stdout for prompt in PROMPTS)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler-utils")
def test_the_pdf_has_the_whole_of_a_prompt_that_is_longer_than_a_page(cli, enter, tmp_path):
    rules = [f"Follow rule {n} always." for n in range(150)]
    enter(*prompted([PROMPTS[0], "\n".join(rules)]))
    cli("export", "last", "-o", tmp_path / "r.pdf")
    text = subprocess.check_output(["pdftotext", tmp_path / "r.pdf", "-"], text=True)
    assert all(line in text for line in [PROMPTS[0], *rules])


def test_prompts_with_the_same_words_are_numbered_and_given_names_stand(enter):
    named = {"model": "good", "system": "Other.", "name": "mine", "alias": "forged"}
    report = enter(*prompted(["Be brief.", "Be brief!", "Be long.", ""]), named, "good")
    suffixes = ["brief~1", "brief~2", "long", "blank"]
    assert names(report) == [*(f"good@system={each}" for each in suffixes), "mine", "good"]


def test_a_shared_name_holds_neither_prompt_nor_host_unless_both_are_sent(
    cli, enter, scripted, tmp_path
):
    with ScriptedServer(scripted.models) as other:
        report = enter(*prompted(PROMPTS), {"model": "good", "endpoint": other.url})
    assert names(report)[2] == f"good@endpoint=127.0.0.1:{other.port}"
    hub = Cli(tmp_path / "hub")
    for options, secrets in (
        ((), ("127.0.0.1", "every-step", "Zorblax")),
        (("--with-text",), ("127.0.0.1",)),
        (("--with-host",), ("every-step", "Zorblax")),
        (("--with-text", "--with-host"), ()),
    ):
        sent = cli("share", "last", "--dry-run", *options).stdout
        assert not [secret for secret in secrets if secret in sent]
        assert json.loads(sent)["report"]["fingerprint"] == report["fingerprint"]
        if options != ("--with-host",):
            (tmp_path / "sent.json").write_text(sent)
            assert "Imported" in hub("import", tmp_path / "sent.json").stdout
    assert names(hub.json("show", report["id"])) == names(report)


def test_a_run_with_the_released_labels_is_paired_with_a_new_one(cli, enter):
    new = enter(*prompted(PROMPTS))
    # As released: no alias, and a hash in each label.
    hashed = names(json.loads(cli("share", "last", "--dry-run").stdout)["report"])
    text = cli("export", "last", "--format", "json", "-o", "-").stdout.replace(new["id"], "older")
    for name, label in zip(NAMES, hashed, strict=True):
        text = text.replace(f',"alias":"{name}"', "").replace(name, label)
    seed(cli.home, list(map(event_adapter().validate_python, json.loads(text)["events"])))
    assert all("system=#" in name for name in names(cli.json("show", "older")))

    with serving(cli.home) as server:
        again = server.finish(server.http.post("/api/runs/older/again").json()["id"])
    assert names(again) == NAMES
    compared = cli.json("compare", "older", enter(*prompted(PROMPTS[::-1]))["id"])
    assert [(each["name"], each["changes"]) for each in compared["entrants"]] == [
        (name, []) for name in NAMES
    ]
    assert compared["same_fingerprint"] and not compared["only_before"]
