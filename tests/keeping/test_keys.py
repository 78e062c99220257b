"""A key goes only where its owner sent it."""

import json

import pytest

from tests.support.cli import Cli, sums, write_suite
from tests.support.server import serving


def keys_seen(server, path=""):
    """Since the last look."""
    seen = [request for request in server.requests if request.path.startswith(path)]
    server.requests[:] = [request for request in server.requests if request not in seen]
    assert seen
    return {request.headers.get("Authorization", "").removeprefix("Bearer ") for request in seen}


@pytest.mark.parametrize(
    ("path", "key"),
    [("/a/v1", "for-a"), ("/b/v1", "for-b"), ("/ab/v1", "for-host"), ("/a/../b/v1", "for-b")],
)
def test_each_path_of_a_host_gets_its_own_key(cli, scripted, path, key):
    listed = {"": "for-host", "/a": "for-a", "/b/v1/": "for-b"}
    keys = json.dumps({scripted.url + path: key for path, key in listed.items()})
    keyed = Cli(cli.home, BAKEOFF_API_KEYS=keys)
    with keyed.start("run", "--endpoint", scripted.url + path) as run:
        run.communicate()
    assert keys_seen(scripted) == {key}


def test_a_typed_address_does_not_share_its_key_with_another_path(cli, scripted):
    keyed = Cli(cli.home, BAKEOFF_API_KEY="secret")
    other = f"poor@endpoint={scripted.openai_url}"
    keyed("run", "good", other, "--endpoint", scripted.url, "--speed-only")
    assert keys_seen(scripted, "/v1/chat") == {""}
    assert keys_seen(scripted, "/api/chat") == {"secret"}


def test_an_address_in_a_plan_file_gets_no_key(cli, scripted, tmp_path):
    plan = {
        "entrants": ["good"],
        "endpoint": scripted.url,
        "suite": {"name": "s", "cases": sums(1, 1)},
        "judge": {"model": "judge", "endpoint": scripted.openai_url},
    }
    (tmp_path / "plan.json").write_text(json.dumps(plan))
    keyed = Cli(cli.home, BAKEOFF_API_KEY="secret", BAKEOFF_JUDGE_API_KEY="other")
    keyed("run", "--plan", tmp_path / "plan.json")
    assert keys_seen(scripted) == {""}


def test_a_stored_run_gets_only_the_key_that_it_began_with(cli, scripted, tmp_path):
    first, later = (Cli(cli.home, BAKEOFF_API_KEY=key) for key in ("first", "for-elsewhere"))
    scripted.fail("refuse", times=None, prompt="What is")
    suite = write_suite(tmp_path, sums(1, 1))
    first("run", "good", "--endpoint", scripted.url, "--suite", suite, "--no-judge", exit_code=1)
    assert keys_seen(scripted) == {"first"}
    for command in (["resume", "last"], ["judge", "last", "--judge", "judge"]):
        for user, key in ((later, ""), (first, "first")):
            user(*command, exit_code=1)
            assert keys_seen(scripted) == {key}


def test_a_judge_saved_through_the_api_gets_no_key(cli, scripted):
    with serving(cli.home) as server:
        judge = {"model": "judge", "endpoint": scripted.openai_url}
        server.http.put("/api/judge", json=judge).raise_for_status()
    keyed = Cli(cli.home, BAKEOFF_JUDGE_API_KEY="secret")
    keyed("run", "good", "--endpoint", scripted.url, "--prompt", "Describe thing 1.")
    keyed("judge", "last")
    keyed("judge-check")
    assert keys_seen(scripted, "/v1") == {""}
    keyed("judge", "last", "--judge-endpoint", scripted.openai_url)
    assert keys_seen(scripted, "/v1") == {"secret"}
