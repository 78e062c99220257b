"""No failure may turn into a score, and nothing that was measured may be lost."""

import asyncio
import json
import signal
import sys

import pytest

from tests.support.cli import sums, write_suite
from tests.support.kills import VICTIMS, kill_and_resume
from tests.support.server import until

STREAM_FAULTS = {
    "cut": "cut",
    "drop": "cut",
    "error": "crashed",
    "refuse": "crashed",
    "garbage": "garbled",
    "flood": "garbled",
    "stall": "stalled",
    "trickle": "stalled",
}


@pytest.fixture
def impatient(settings):
    return settings.model_copy(update={"stall_seconds": 2, "request_seconds": 2})


@pytest.mark.parametrize(("fault", "kind"), STREAM_FAULTS.items())
async def test_a_broken_stream_is_named_lowers_no_quality_and_is_resumed(
    run, again, scripted, impatient, fault, kind
):
    times = 1 if kind == "stalled" else 2
    scripted.fail(fault, times=times, model="good", prompt="What is 9 ", after=1)
    outcome = await run("good", "poor", cases=sums(10), settings=impatient)
    (failed,) = [event for event in outcome.of("answered") if event.sample.failure]
    assert (failed.sample.failure.kind, outcome.report.status) == (kind, "incomplete")
    assert (outcome.entrants["good"].quality, outcome.entrants["poor"].status) == (100, "done")
    scripted.chats.clear()
    resumed = await again(outcome)
    assert [chat.prompt for chat in scripted.chats] == ["What is 9 + 100?"]
    assert (resumed.report.status, resumed.entrants["good"].counts.graded) == ("done", 10)


async def test_one_bad_stream_is_asked_again(run, scripted):
    scripted.fail("cut", prompt="What is 3 ", after=1)
    outcome = await run("good")
    assert (outcome.report.status, outcome.entrants["good"].counts.graded) == ("done", 8)


async def test_the_reload_after_a_crash_is_never_timed(run, scripted):
    scripted.fail("error", nth=2)
    outcome = await run("good")
    first = [(event.warmup, bool(event.sample.failure)) for event in outcome.of("probed")[:4]]
    assert first == [(True, False), (False, True), (True, False), (False, False)]
    assert outcome.entrants["good"].status == "done"


async def test_a_model_whose_probes_are_all_cut_gets_no_speed(run, scripted):
    scripted.fail("cut", times=None, model="poor")
    outcome = await run("poor", "good")
    assert (outcome.entrants["poor"].status, outcome.entrants["poor"].tps) == ("failed", None)
    assert outcome.entrants["good"].status == "done"


async def test_a_model_that_does_not_fit_has_the_servers_reason_and_others_finish(run, scripted):
    scripted.models["poor"].load_error = "model requires more system memory"
    outcome = await run("poor", "good")
    assert "more system memory" in outcome.entrants["poor"].reason
    assert (outcome.report.status, outcome.entrants["good"].quality) == ("incomplete", 100)


async def test_a_server_that_dies_leaves_no_winner_and_no_lower_quality(run, scripted):
    scripted.fail("die", prompt="What is 3 ", after=1)
    outcome = await run("good", "poor")
    assert outcome.report.status == "incomplete"
    assert [(e.status, e.score) for e in outcome.report.entrants] == [("failed", None)] * 2
    assert outcome.entrants["good"].quality in (100, None)
    assert outcome.report.recommendation.pick is None


async def test_a_judge_that_dies_halfway_keeps_its_marks_and_is_resumed(run, again, scripted):
    scripted.fail("drop", nth=12, times=6, model="judge", prompt="Describe thing", after=1)
    outcome = await run("good", cases=sums(4, 8), judge={"model": "judge"})
    assert (outcome.report.status, outcome.report.judge.judged) == ("incomplete", 2)
    assert outcome.entrants["good"].quality == 100
    scripted.chats.clear()
    resumed = await again(outcome)
    assert (resumed.report.status, len(scripted.chats)) == ("done", 6)


async def test_one_answer_that_the_judge_fails_on_costs_only_its_own_grade(run, scripted):
    scripted.fail("error", times=None, model="judge", prompt="thing 0", after=1)
    judge = (await run("good", cases=sums(4, 8), judge={"model": "judge"})).report.judge
    assert (judge.judged, judge.ungraded, judge.counted) == (7, 1, True)


async def test_a_server_that_dies_in_a_sweep_is_a_failure_and_not_a_limit(run, scripted):
    scripted.fail("die", nth=3, prompt="Write a long story", after=1)
    outcome = await run("good", sweep={})
    assert (outcome.report.status, outcome.entrants["good"].status) == ("incomplete", "failed")


def test_the_next_start_unloads_what_a_killed_run_left_on_an_endpoint(cli, scripted):
    scripted.fail("stall", nth=2, after=1)
    with cli.start("run", "good", "--endpoint", scripted.url, "--speed-only") as process:
        until(lambda: len(scripted.chats) == 2)
        process.kill()
    assert scripted.loaded
    assert cli.json("history")[0]["status"] == "interrupted"
    assert not scripted.loaded


async def test_a_model_that_changed_since_the_interruption_is_not_mixed_in(run, again, scripted):
    scripted.fail("error", times=2, prompt="What is 7 ", after=1)
    outcome = await run("good")
    scripted.models["good"].digest = "f" * 64
    assert "has changed" in (await again(outcome)).entrants["good"].reason


async def test_a_cancel_from_another_process_stops_the_run_and_unloads(run, store, scripted):
    scripted.fail("stall", prompt="What is 3 ", after=1)
    running = asyncio.ensure_future(run("good"))
    await asyncio.to_thread(until, lambda: any("What is 3 " in c.prompt for c in scripted.chats))
    await store.request_cancel(await store.find("last"))
    outcome = await running
    assert (outcome.report.status, len(outcome.of("answered"))) == ("cancelled", 3)
    assert not scripted.loaded


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_keeps_what_was_measured(cli, scripted, tmp_path):
    scripted.fail("stall", prompt="What is 3 ", after=1)
    suite = write_suite(tmp_path, sums(8))
    with cli.start(
        "run", "good", "--endpoint", scripted.url, "--suite", suite, "--json"
    ) as process:
        until(lambda: any("What is 3 " in chat.prompt for chat in scripted.chats))
        process.send_signal(signal.SIGINT)
        process.send_signal(signal.SIGINT)
        stdout, stderr = process.communicate()
    report = json.loads(stdout)
    assert (process.returncode, report["status"]) == (1, "cancelled")
    assert report["entrants"][0]["counts"]["answered"] == 3
    assert f"bakeoff resume {report['id']}" in stderr
    assert not scripted.loaded


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_full_disk_stops_with_a_message_and_the_run_is_resumed(cli, scripted, tmp_path):
    import resource

    def fill_up_soon():
        resource.setrlimit(resource.RLIMIT_FSIZE, (700_000, 700_000))

    arguments = [
        "run",
        "good",
        "--endpoint",
        scripted.url,
        "--suite",
        write_suite(tmp_path, sums(60)),
    ]
    stopped = cli(*arguments, exit_code=1, preexec_fn=fill_up_soon)
    assert "disk has room" in stopped.stderr
    assert 0 < len(cli.events("answered")) < 60
    (entrant,) = cli.json("resume", "last")["entrants"]
    assert (entrant["quality"], len(cli.events("answered"))) == (100, 60)


@pytest.mark.parametrize(("seed", "victim"), list(enumerate(VICTIMS)))
def test_a_killed_run_is_resumed_with_each_case_once(cli, scripted, seed, victim):
    plan = {
        "entrants": ["good", "poor"],
        "endpoint": scripted.url,
        "judge": {"model": "judge"},
        "suite": {"name": "sums", "cases": sums(8, 2)},
    }
    kill_and_resume(cli, plan, victim, seed, events_in_a_run=60)
