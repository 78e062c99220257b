"""A run that arrives a second time adds what it can, or says why not."""

import pytest

from tests.support.cli import Cli
from tests.support.server import serving


@pytest.fixture
def hub(tmp_path):
    with serving(tmp_path / "hub") as server:
        yield server


def first_answer(server, run_id):
    case_id = server.get(f"/api/runs/{run_id}/answers")["rows"][0]["case_id"]
    return server.get(f"/api/runs/{run_id}/case", case_id=case_id)["answers"][0]["text"]


def test_sharing_again_with_text_adds_it_and_nothing_takes_it_away(cli, run, hub):
    report = cli.json(*run)
    share = ["share", "last", "--to", hub.url]
    cli(*share)
    assert first_answer(hub, report["id"]) == "(not shared)"
    assert "Shared" in cli(*share, "--with-text").stderr
    assert first_answer(hub, report["id"]) == "The answer is 100."

    assert "has this run already" in cli(*share).stderr
    assert "that this copy lacks" in cli(*share, "--with-host", exit_code=1).stderr
    assert first_answer(hub, report["id"]) == "The answer is 100."
    assert "Shared" in cli(*share, "--with-text", "--with-host").stderr
    scores = [[e["score"] for e in r["entrants"]] for r in (report, *hub.get("/api/runs")["runs"])]
    assert scores == [scores[0]] * 2


def test_a_running_server_shows_the_fuller_copy_that_the_command_line_imports(
    cli, run, hub, tmp_path
):
    report = cli.json(*run)
    cli("export", "last", "-o", tmp_path / "unstarred.json")
    cli("star", "last", "good", "open-0", 5)
    cli("export", "last", "-o", tmp_path / "whole.json")
    cli("share", "last", "--to", hub.url)
    assert first_answer(hub, report["id"]) == "(not shared)"

    there = Cli(hub.home)
    assert "stars" in there("import", tmp_path / "unstarred.json", exit_code=2).stderr
    assert "Imported" in there("import", tmp_path / "whole.json").stdout
    assert first_answer(hub, report["id"]) == "The answer is 100."
    assert hub.get(f"/api/runs/{report['id']}") == cli.json("show", "last")
    assert "here already" in cli("import", tmp_path / "whole.json").stdout


def test_nothing_is_asked_of_the_endpoint_that_an_imported_run_names(cli, run, hub, scripted):
    path = f"/api/runs/{cli.json(*run)['id']}"
    cli("share", "last", "--to", hub.url, "--with-text", "--with-host")
    scripted.requests.clear()
    for action in ("resume", "judge"):
        assert "elsewhere" in Cli(hub.home)(action, "2", exit_code=2).stderr
        assert "elsewhere" in hub.http.post(f"{path}/{action}", json={}).json()["detail"]
    assert not scripted.requests
