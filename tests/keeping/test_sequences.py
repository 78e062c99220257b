"""Whatever is done to runs, in whatever order, an action that fails costs no finished result."""

import random
import threading
from contextlib import ExitStack
from dataclasses import replace

import psutil
import pytest

from bakeoff.records.events import Ended
from tests.support.cli import Cli, adder, fair_judge, is_planted, sums, write_suite
from tests.support.scripted import Model, ScriptedServer
from tests.support.server import seed, serving, until

SEEDS = (1,)  # Each takes half a minute; list more to search further.
CASES = sums(9, 3)
FINISHED = ("done", "incomplete")
# Each is dealt once, in a seeded order: the action, and what goes wrong with it.
DECK = [
    *(("run", trouble) for trouble in ("cancel", "kill")),
    *(("resume", trouble) for trouble in (None, "cancel", "kill", "down")),
    *(("judge", trouble) for trouble in (None, "cancel", "kill", "down", "midway", "untrusted")),
    *((action, None) for action in ("star", "star", "share", "share", "import_")),
]


class Models(ScriptedServer):
    """Holds the nth reply from now back, so that an action is stopped at a seeded point."""

    def __init__(self):
        fair = fair_judge().mark
        marks = {
            "judge": fair,
            "harsh": lambda said: 2 if "thing" in said and not is_planted(said) else fair(said),
            "untrusted": lambda said: 4,
        }
        good, poor = adder(tokens=8), adder(lambda n: n % 2, tokens=8)
        super().__init__(
            {name: Model(mark=self._gated(mark)) for name, mark in marks.items()}
            | {"good": replace(good, answer=self._gated(good.answer)), "poor": poor}
        )
        self.holding, self._released = threading.Event(), threading.Event()
        self._left = 0

    def hold(self, nth):
        self._released.clear()
        self._left = nth

    def mend(self):
        self._left = 0
        self._faults.clear()
        self.change({name: {"load_error": None} for name in self.models})
        self.holding.clear()
        self._released.set()

    def _gated(self, reply):
        def gated(said):
            self._left -= 1
            if self._left == 0:
                self.holding.set()
                self._released.wait()
            return reply(said)

        return gated


class User:
    """Does each thing through the command line or the API, as the seed has it."""

    def __init__(self, rng, models, cli, server, hub):
        self.rng, self.models, self.cli, self.server, self.hub = rng, models, cli, server, hub

    def reports(self, server=None):
        server = server or self.server
        runs = reversed(server.get("/api/runs")["runs"])
        return {run["id"]: server.get(f"/api/runs/{run['id']}") for run in runs}

    def run(self, _, trouble):
        suite, url = write_suite(self.cli.home.parent, CASES), self.models.url
        command = ["run", "good", "poor", "--endpoint", url, "--suite", suite, "--no-cache"]
        plan = {"entrants": ["good", "poor"], "endpoint": url, "cache": False}
        plan |= {"suite": {"name": "suite", "cases": CASES}, "judge": {"model": "judge"}}
        self._work([*command, "--judge", "judge"], "/api/runs", plan, trouble, replies=30)

    def resume(self, run_id, trouble):
        self._work(["resume", run_id], f"/api/runs/{run_id}/resume", None, trouble, replies=1)

    def judge(self, run_id, trouble):
        model = "untrusted" if trouble == "untrusted" else self.rng.choice(["judge", "harsh"])
        command = ["judge", run_id, "--judge", model]
        self._work(command, f"/api/runs/{run_id}/judge", {"model": model}, trouble, replies=5)

    def star(self, run_id, _):
        stars = {"entrant": "good", "case_id": "open-0", "stars": self.rng.randint(1, 5)}
        if self.rng.random() < 0.5:
            self._command("star", run_id, *stars.values())
        else:
            assert self.server.http.put(f"/api/runs/{run_id}/stars", json=stars).status_code < 500

    def share(self, run_id, _):
        text = self.rng.random() < 0.5
        if self.rng.random() < 0.5:
            return self._command("share", run_id, "--to", self.hub.url, *["--with-text"] * text)
        body = {"url": self.hub.url, "keep_text": text}
        return self.server.http.post(f"/api/runs/{run_id}/share", json=body).is_success

    def import_(self, run_id, _):
        file = self.cli.home.with_name("run.json")
        self.cli("export", run_id, "-o", file)
        assert self.server.http.post("/api/shared", content=file.read_bytes()).json() == {
            "id": run_id,
            "new": False,
        }
        return self._command("import", file, cli=Cli(self.hub.home))

    def _command(self, *arguments, cli=None):
        with (cli or self.cli).start(*arguments) as process:
            assert "Traceback" not in process.communicate()[1]
        return process.returncode == 0

    def _work(self, command, path, body, trouble, replies):
        models, nth = self.models, self.rng.randint(1, replies)
        if trouble in ("cancel", "kill"):
            models.hold(nth)
        elif trouble == "down":
            models.change({name: {"load_error": "out of memory"} for name in models.models})
        elif trouble == "midway":
            models.fail("refuse", nth=1 + nth, times=None)
        elif trouble == "one answer":
            models.fail("refuse", times=None, model="good", prompt=CASES[0]["prompt"])
        with ExitStack() as stack:
            process = None
            if self.rng.random() < 0.5:
                process = stack.enter_context(self.cli.start(*command))
            else:
                assert self.server.http.post(path, json=body).status_code < 500
            until(lambda: models.holding.is_set() or not self._is_busy(process))
            if models.holding.is_set() and trouble == "cancel":
                self.server.http.post(f"/api/runs/{self._open()[0]}/cancel").raise_for_status()
            elif models.holding.is_set():
                (process or psutil.Process(self.server.process.pid).children()[-1]).kill()
            if process:
                assert "Traceback" not in process.communicate()[1]
                if trouble == "kill":
                    self.cli("history")
            until(lambda: not self._open())
        models.mend()

    def _is_busy(self, process):
        return process.poll() is None if process else self._open()

    def _open(self):
        return [run_id for (run_id,) in self.cli.sql("SELECT id FROM runs WHERE owner NOT NULL")]


def result(report):
    figures = ("quality", "score", "rank", "tps", "checks", "judge")
    return report["status"], {e["name"]: [e[name] for name in figures] for e in report["entrants"]}


def assert_no_worse(before, after):
    assert after["status"] in ("done", before["status"])
    assert after["judge"]["counted"] >= before["judge"]["counted"]
    assert after["recommendation"]["pick"] or not before["recommendation"]["pick"]
    now = {entrant["name"]: entrant for entrant in after["entrants"]}
    for old in before["entrants"]:
        new = now[old["name"]]
        assert new["counts"]["graded"] >= old["counts"]["graded"]
        kept = ("quality", "score", "rank", "tps", "verdict")
        assert not [name for name in kept if old[name] and not new[name]]


def step(user, action, trouble):
    before, shared = user.reports(), user.reports(user.hub)
    wanting = [r["id"] for r in before.values() if r["status"] != "done" or r["not_judged_again"]]
    run_id = user.rng.choice(wanting if action == "resume" and wanting else [*before] or [None])
    print(action, trouble, before.get(run_id, {}).get("status"))
    delivered = getattr(user, action)(run_id, trouble)
    after, received = user.reports(), user.reports(user.hub)

    for other, old in before.items():
        new = after[other]
        if other != run_id or action in ("run", "share", "import_"):
            assert new == old
        elif old["status"] in FINISHED:
            assert_no_worse(old, new)
            if action == "judge" and trouble and old["judge"]["counted"]:
                assert result(new) == result(old)
            if action == "resume" and trouble and old["status"] == "done":
                assert result(new) == result(old)
    if action == "resume" and not trouble:
        assert after[run_id]["status"] == "done"
    for other, old in shared.items():
        assert received[other] == old or (delivered and other == run_id)
        if old["status"] in FINISHED:
            assert_no_worse(old, received[other])
    if delivered and run_id not in shared:
        assert result(received[run_id]) == result(after[run_id])
    changed = [report for other, report in after.items() if report != before.get(other)]
    assert [user.cli.json("show", report["id"]) for report in changed] == changed


@pytest.mark.parametrize("number", SEEDS)
def test_no_sequence_of_actions_loses_or_spoils_a_result(cli, tmp_path, number):
    rng = random.Random(number)
    with Models() as models, serving(cli.home) as server, serving(tmp_path / "hub") as hub:
        user = User(rng, models, cli, server, hub)
        opening = [("run", None), ("run", "one answer")]
        for action, trouble in opening + rng.sample(DECK, len(DECK)):
            step(user, action, trouble)
        assert cli.json("history") == server.get("/api/runs")["runs"]
        assert cli.sql("PRAGMA integrity_check") == [("ok",)]
    assert "Traceback" not in server.log.read_text() + hub.log.read_text()


def test_a_judging_that_is_killed_just_after_its_marks_were_stored_is_done(cli, run, tmp_path):
    cli(*run)
    judged = cli.json("judge", "last")
    events = cli.events(*(kind for (kind,) in cli.sql("SELECT DISTINCT type FROM events")))
    after_kill = Cli(tmp_path / "killed")
    seed(after_kill.home, [*events[:-1], Ended(status="interrupted", reason="It died.")])
    assert result(after_kill.json("show", "last")) == result(judged)


@pytest.mark.parametrize("trouble", ["cancel", "down"])
def test_a_resume_that_fails_leaves_an_incomplete_run_as_it_was(cli, trouble):
    with Models() as models, serving(cli.home) as server:
        user = User(random.Random(1), models, cli, server, hub=None)
        user.run(None, "one answer")
        ((run_id, before),) = user.reports().items()
        user.resume(run_id, trouble)
        after = user.reports()[run_id]
    assert result(after) == result(before) and before["status"] == "incomplete"
    assert after["recommendation"]["pick"] == before["recommendation"]["pick"] == "good"
