import json
import re
from pathlib import Path

import pytest
from typer.main import get_command

from bakeoff.cli.main import app
from bakeoff.records.plan import Needs
from bakeoff.records.settings import Settings
from tests.support.cli import Cli, adder, sums, write_suite
from tests.support.scripted import ScriptedServer
from tests.support.server import serving

ROOT = Path(__file__).parents[2]


def test_a_run_prints_a_leaderboard_and_every_command_agrees_on_it(cli, run, tmp_path):
    printed = cli(*run).stdout
    (listed,) = cli.json("history")
    report = cli.json("show", listed["id"][:12])
    assert (listed["status"], [e["name"] for e in report["entrants"]]) == ("done", ["good", "poor"])
    assert report["recommendation"]["sentence"] in printed
    assert re.search(rf"1 +good .* {report['entrants'][0]['score']:.1f} ", printed)
    assert report["hash"] in cli("show", "last").stdout
    assert "The answer is 0." in cli("show", "last", "--case", "sum-1").stdout
    assert [result["name"] for result in cli.json("leaderboard")] == ["good", "poor"]

    assert "did you mean judge" in cli("judge", "last", "--judge", "jugde", exit_code=2).stderr
    cli("export", "last", "-o", tmp_path / "run.json")
    assert report["hash"] in cli("verify", tmp_path / "run.json").stdout
    cli("star", "last", "poor", "sum-1", 5)
    assert cli.json("show", "last")["entrants"][1]["quality"] > report["entrants"][1]["quality"]
    cli("delete", "last", exit_code=2)
    cli("delete", "last", "--yes")
    assert cli.json("history") == []


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["goood"], "did you mean good"),
        (["good", "good"], "entered twice"),
        (["good@cxt=1"], "use one of"),
        (["good@ctx=big"], "entrants.ctx: .*integer"),
        (["good@kv=q8_0"], "leave out the endpoint"),
        (["good", "--suite", "quik"], "choose one of quick"),
        (["good", "--suite", "gone.csv"], "Cannot read gone.csv"),
        (["good", "--prompt", "Hi", "--speed-only"], "exclude each other"),
        (["good", "--suite", "quick", "--template", "{{a}}"], "quick is no file"),
        (["good", "--suite", "support v1.2"], "no suite 'support v1.2'"),
        (["good", "--budget", "soon"], "such as 90s"),
        (["good", "--baseline", "nope"], "bakeoff history"),
        (["good", "--share", "nowhere"], "URL"),
        ([], "add --yes for all of good"),
    ],
)
def test_bad_input_gets_one_line_before_any_work(cli, scripted, arguments, remedy):
    refused = cli("run", *arguments, "--endpoint", scripted.url, "--json", exit_code=2)
    (line,) = refused.stderr.splitlines()
    assert re.search(remedy, line), line
    assert (refused.stdout, scripted.chats, cli.sql("SELECT * FROM runs")) == ("", [], [])


def test_keys_that_are_not_json_are_named_and_not_repeated(tmp_path):
    refused = Cli(tmp_path, BAKEOFF_API_KEYS="sk-secret")("history", exit_code=2)
    assert "BAKEOFF_API_KEYS: Invalid JSON" in refused.stderr and "sk-secret" not in refused.stderr


def test_a_plan_file_is_read_and_options_override_it(cli, scripted, tmp_path):
    write_suite(tmp_path, sums(4))
    (tmp_path / "plan.yaml").write_text(
        f"endpoint: {scripted.url}\nsuite: suite.jsonl\nneeds: {{min_quality: 10}}\n"
        "entrants:\n  - poor@ctx=1024\n  - {model: good, think: off, name: calm}\n"
    )
    report = cli.json("run", "--plan", tmp_path / "plan.yaml", "--min-tps", 5)
    assert [entrant["name"] for entrant in report["entrants"]] == ["calm", "poor@ctx=1024"]
    assert report["plan"]["needs"] == Needs(min_quality=10, min_tps=5).model_dump()


def test_vary_enters_a_model_once_for_each_value(cli, scripted):
    arguments = ["good", "--vary", "ctx=512,1024", "--speed-only", "--endpoint", scripted.url]
    entrants = cli.json("run", *arguments)["entrants"]
    contexts = {e["name"]: e["serving"]["options"]["num_ctx"] for e in entrants}
    assert contexts == {"good@ctx=512": 512, "good@ctx=1024": 1024}


def test_a_key_reaches_only_its_own_endpoint_and_is_never_stored(tmp_path, scripted):
    cli = Cli(tmp_path / "home", BAKEOFF_API_KEY="sk-very-secret")
    with ScriptedServer({"paid": adder()}, key="sk-very-secret") as keyed:
        other = f"good@endpoint={scripted.url}"
        cli("run", "paid", other, "--endpoint", keyed.openai_url, "--speed-only")
    assert not any("Authorization" in request.headers for request in scripted.requests)
    assert not any(b"very-secret" in f.read_bytes() for f in cli.home.rglob("*") if f.is_file())


def test_an_answer_cannot_steer_the_terminal(cli, scripted):
    scripted.models["good"].answer = {"Hi": "\x1b]0;title\x07[bold]x[/nope]"}
    cli("run", "good", "--endpoint", scripted.url, "--prompt", "Hi", "--no-judge")
    shown = cli("show", "last", "--answers").stdout
    assert "]0;title[bold]x[/nope]" in shown
    assert "\x1b" not in shown


@pytest.mark.timing
def test_a_slowdown_of_15_percent_fails_the_baseline(cli, scripted):
    scripted.models["good"] = adder(tps=200, ttft_ms=50, tokens=64)
    arguments = ["run", "good", "--endpoint", scripted.url, "--speed-only"]
    first = cli.json(*arguments)["id"]
    cli(*arguments, "--baseline", first)
    scripted.models["good"].tps = 170
    scripted.version = "0.25.0"
    cli(*arguments, "--baseline", first, exit_code=1)
    comparison = cli.json("compare", first, "last")
    assert comparison["regressed"]
    assert "0.25.0" in json.dumps(comparison)


def test_answers_made_elsewhere_are_graded(cli, tmp_path):
    suite = write_suite(tmp_path, sums(2, 1))
    answers = {"sum-0": "It is **100**.", "sum-1": "7", "open-0": "A thing."}
    rows = [json.dumps({"id": key, "answer": answer}) for key, answer in answers.items()]
    (tmp_path / "answers.jsonl").write_text("\n".join(rows))
    graded = cli.json("grade", suite, tmp_path / "answers.jsonl")
    assert [(row["id"], row["passed"]) for row in graded] == list(
        zip(answers, (True, False, None), strict=True)
    )
    assert [case["id"] for case in cli.json("suite", "show", suite)["cases"]] == list(answers)
    assert "2 checked" in cli("suite", "show", suite).stdout


def test_judge_check_tells_a_fair_judge_from_a_constant_one(cli, scripted):
    fair = cli.json("judge-check", "judge", "--endpoint", scripted.url)
    assert fair["right"] > 0.9 * fair["pairs"] > fair["longer_right"]
    constant = cli("judge-check", "good", "--endpoint", scripted.url, exit_code=1)
    assert "no better than luck" in constant.stdout


def test_a_server_is_driven_from_another_installation(cli, run, tmp_path):
    with serving(tmp_path / "far", "--require-token") as server:
        assert "BAKEOFF_TOKEN" in cli(*run, "--server", server.url, exit_code=2).stderr
        cli.env["BAKEOFF_TOKEN"] = server.token
        report = cli.json(*run, "--server", server.url)
        assert report == server.get(f"/api/runs/{report['id']}")
    assert (report["status"], cli.json("history")) == ("done", [])


def test_two_installations_share_to_a_third_without_their_prompts(run, tmp_path):
    with serving(tmp_path / "hub", "--require-token") as hub:
        one, two = (Cli(tmp_path / n, BAKEOFF_SHARE_TOKEN=hub.sharing_token) for n in ("1", "2"))
        one(*run, "--share", hub.url)
        two(*run)
        assert hub.get("/api/runs")["total"] == 1
        two("share", "last", "--to", hub.url)
        assert "already" in two("share", "last", "--to", hub.url).stderr
        (board,) = hub.get("/api/leaderboard")
        results = hub.get("/api/leaderboard/results", board=board["board"]["key"])["results"]
        assert [result["name"] for result in results] == ["good", "good", "poor", "poor"]
        received = str(Cli(hub.home).sql("SELECT body FROM events"))
    sent = two("share", "last", "--dry-run").stdout
    for private in ("What is", "Describe thing", "The answer is", "sum-1", str(tmp_path), "127.0"):
        assert private not in sent + received

    edited = json.loads(sent)
    edited["report"]["entrants"][0]["score"] += 1
    (tmp_path / "edited.json").write_text(json.dumps(edited))
    one("verify", tmp_path / "edited.json", exit_code=1)
    one("import", tmp_path / "edited.json", exit_code=2)
    (tmp_path / "whole.json").write_text(sent)
    assert "Imported" in one("import", tmp_path / "whole.json").stdout


def test_every_command_option_and_setting_is_in_the_manual():
    def names(command):
        options = {flag for option in command.params for flag in option.opts if flag[:2] == "--"}
        children = getattr(command, "commands", {})
        return options.union(children, *map(names, children.values()))

    variables = {f"BAKEOFF_{name.upper()}" for name in Settings.model_fields}
    expected = names(get_command(app)) | variables - {"BAKEOFF_OLLAMA_MODELS"}
    manual = (ROOT / "docs/cli.md").read_text("utf-8")
    assert {name for name in expected if not re.search(rf"{name}(?![\w-])", manual)} == set()
