"""Servers that turn requests away for a while."""

import time
from email.utils import formatdate

import pytest

from bakeoff.clients.busy import retry_after
from tests.servers.reading import samples, warnings
from tests.support.cli import adder, fair_judge, sums
from tests.support.scripted_gates import busy, is_chat, refusal

LIMITED = refusal("Rate limit reached", 429, "Retry-After: 2")
LOADING = refusal("Loading model", 503)


def is_probe(logged):
    return is_chat(logged) and logged.body.get("max_tokens") == 128


def is_case(logged):
    return is_chat(logged) and logged.prompt.startswith("What is 1 ")


@pytest.mark.parametrize(
    ("reply", "when", "v1", "most_tries"),
    [
        (LIMITED, is_probe, True, 1),
        (LIMITED, is_case, False, 1),
        (LOADING, lambda _: True, True, 7),
    ],
    ids=["429 at a probe", "429 at a case", "503 from the start"],
)
def test_a_busy_server_is_waited_for_outside_every_timing(race, cli, reply, when, v1, most_tries):
    race.server.gate = gate = busy(2, reply, when)
    report = race({"m": adder()}, sums(3), v1=v1)

    assert (report["status"], report["entrants"][0]["quality"]) == ("done", 100)
    assert 1 <= gate.turned_away <= most_tries
    timed = [event.sample for event in cli.events("probed", "answered")]
    assert all(sample.failure is None and sample.total_ms < 2000 for sample in timed)
    assert all(event.alone for event in cli.events("answered"))


def test_a_load_that_had_to_wait_has_no_time(race):
    race.server.gate = busy(0.3, LOADING, lambda logged: logged.path == "/api/chat")
    (entrant,) = race({"m": adder()}, None, "--speed-only")["entrants"]
    assert entrant["load_s"] is None
    assert "load time is unknown" in warnings(entrant)["server_in_use"]


def test_the_judge_is_waited_for_too(race):
    slow_down = refusal("Slow down", 429, "retry-after-ms: 400")
    race.server.gate = gate = busy(1, slow_down, lambda logged: logged.model == "judge")
    report = race({"m": adder(), "judge": fair_judge()}, sums(0, 2), v1=True)
    assert (report["status"], report["judge"]["judged"]) == ("done", 2)
    assert gate.turned_away <= 3


@pytest.mark.parametrize(
    ("reply", "words"),
    [(LOADING, "has been busy for"), (refusal("Quota", 429, "Retry-After: 86400"), "86400 s more")],
)
def test_the_wait_is_bounded_and_the_run_can_be_resumed(race, cli, reply, words):
    cli.env["BAKEOFF_STALL_SECONDS"] = "1"
    race.server.gate = gate = busy(3600, reply, is_case)
    report = race({"m": adder()}, sums(3), v1=True, exit_code=1)
    assert words in samples(cli)["sum-1"].failure.message
    assert gate.turned_away <= 6

    race.server.gate = lambda _: None
    assert cli.json("resume", report["id"])["entrants"][0]["quality"] == 100


def test_retry_after_may_be_a_date_or_nonsense():
    in_an_hour = formatdate(time.time() + 3600, usegmt=True)
    assert retry_after({"retry-after": in_an_hour}) == pytest.approx(3600, abs=60)
    assert retry_after({"retry-after": "-5"}) == retry_after({"retry-after": "nan"}) == 0
    assert retry_after({"retry-after": "soon"}) is retry_after({}) is None
