"""Kill a run at a seeded moment, resume it, and check that nothing was lost or left behind."""

import json
import random
import time
from collections import Counter
from contextlib import ExitStack, suppress

import psutil

from tests.support.server import serving, until

VICTIMS = ("cli", "worker", "server")
_DURABLE = "SELECT seq, body FROM events WHERE type NOT IN ('progress', 'text')"


def kill_and_resume(cli, plan, victim, seed, events_in_a_run):
    """Returns the type of the last event that was stored before the kill."""
    rng = random.Random(seed)
    moment, delay = rng.randrange(1, events_in_a_run), rng.uniform(0, 0.02)
    with ExitStack() as stack:
        if victim == "cli":
            plan_file = cli.home.with_name("plan.json")
            plan_file.write_text(json.dumps(plan))
            process = stack.enter_context(cli.start("run", "--plan", plan_file))
        else:
            server = stack.enter_context(serving(cli.home, env=cli.env))
            server.start(plan)
            process = server.process
        while len(stored := cli.sql(_DURABLE)) < moment and '"ended"' not in str(stored[-1:]):
            assert process.poll() in (None, 0), "it stopped by itself"
            time.sleep(0.01)
        time.sleep(delay)
        stored = cli.sql(_DURABLE)
        targets = psutil.Process(process.pid).children() if victim == "worker" else [process]
        for target in targets:
            with suppress(psutil.NoSuchProcess):
                target.kill()
        if victim != "worker":
            process.wait()
        # A worker outlives its server and finishes the run; any other run is marked.
        until(lambda: cli.json("history")[0]["status"] not in ("queued", "running"), 240)
    report = cli.json("resume", "last")

    assert report["status"] == "done"
    assert set(stored) <= set(cli.sql(_DURABLE))
    assert cli.sql("PRAGMA integrity_check") == [("ok",)]
    owed = Counter((e["name"], c["id"]) for e in report["entrants"] for c in plan["suite"]["cases"])
    for kinds in (["answered"], ["checked", "judged"]):
        assert Counter((event.entrant, event.case_id) for event in cli.events(*kinds)) == owed
    until(lambda: not processes_of(cli.home), 10)
    return json.loads(max(stored)[1])["type"]


def processes_of(home):
    """Workers name the data folder in their environment, and private Ollamas a lease in it."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            names = process.environ()
            if names.get("BAKEOFF_HOME") == str(home) or names.get("BAKEOFF_LEASE", "").startswith(
                f"{home}/"
            ):
                found.append(process)
    return found
