"""Which API is at an address, where it does not end in /v1."""

import pytest

from tests.servers.reading import samples
from tests.support.cli import sums, write_suite
from tests.support.scripted_gates import hosted_at, refusal


@pytest.mark.parametrize(
    ("given", "base"),
    [
        ("/v1beta/openai/", "/v1beta/openai"),
        ("/api/paas/v4", "/api/paas/v4"),
        ("/v1/chat/completions", "/v1"),
        ("/gateway", "/gateway"),
        ("", "/v1"),
        ("", ""),
    ],
)
def test_an_openai_compatible_server_runs_at_any_base(cli, scripted, tmp_path, given, base):
    scripted.gate = hosted_at(base)
    # After a long prompt bakeoff looks beside the base, which must be on the same server.
    cases = [case | {"prompt": case["prompt"] + " Think." * 400} for case in sums(2)]
    suite = ("--suite", write_suite(tmp_path, cases), "--no-judge")
    (entrant,) = cli.json("run", "good", "--endpoint", scripted.url + given, *suite)["entrants"]

    assert (entrant["serving"]["api"], entrant["quality"]) == ("openai", 100)
    assert len(samples(cli)) == 2
    assert sum(logged.path.endswith("/api/ps") for logged in scripted.requests) == 1


def test_a_missing_key_is_named_as_such_at_a_bare_address(cli, scripted):
    scripted.gate, scripted.key = hosted_at("/v1"), "secret"
    done = cli("run", "good", "--endpoint", scripted.url, "--speed-only", exit_code=1)
    assert "BAKEOFF_API_KEY" in done.stdout + done.stderr


def test_ollama_behind_a_path_is_still_spoken_to_in_its_own_api(cli, scripted):
    def proxy(logged):
        if not logged.path.startswith("/ollama/"):
            return refusal("Not found", 404)
        logged.path = logged.path.removeprefix("/ollama")
        return None

    scripted.gate = proxy
    report = cli.json("run", "good", "--endpoint", f"{scripted.url}/ollama", "--speed-only")
    assert report["entrants"][0]["serving"]["api"] == "ollama"


@pytest.mark.parametrize("command", [("run", "good@ctx=512", "--speed-only"), ("context", "good")])
def test_a_context_is_not_pretended_on_a_server_that_cannot_set_one(cli, scripted, command):
    scripted.gate = hosted_at("")
    done = cli(*command, "--endpoint", scripted.url, "--json", exit_code=1)
    assert "its context cannot be set or swept" in done.stdout
