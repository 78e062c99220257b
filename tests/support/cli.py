"""The real `bakeoff` command, with a data folder of its own."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from bakeoff.records.events import event_adapter
from tests.support.scripted import Model, ScriptedServer

COMMAND = Path(sys.executable).with_name("bakeoff")


class Cli:
    """Unless `env` says otherwise it has no models, and no way beyond loopback."""

    def __init__(self, home, **env):
        self.home = Path(home)
        nowhere = "http://127.0.0.1:9"
        self.env = {
            **os.environ,
            "BAKEOFF_HOME": str(home),
            "OLLAMA_MODELS": str(self.home / "models"),
            **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), nowhere),
            "NO_PROXY": "127.0.0.1,localhost",
            **{name: str(value) for name, value in env.items()},
        }

    def start(self, *arguments, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [COMMAND, *map(str, arguments)]
        return subprocess.Popen(command, env=self.env, encoding="utf-8", **pipes | options)

    def __call__(self, *arguments, exit_code=0, **options):
        with self.start(*arguments, **options) as process:
            stdout, stderr = process.communicate()
        assert process.returncode == exit_code, stdout + stderr
        assert "Traceback" not in stderr, stderr
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def json(self, *arguments, exit_code=0):
        return json.loads(self(*arguments, "--json", exit_code=exit_code).stdout)

    def sql(self, query):
        """Reads the database as it is this instant, without starting bakeoff."""
        path = self.home / "history.db"
        if not path.exists():
            return []
        with closing(sqlite3.connect(path, timeout=30)) as database:
            ((version,),) = database.execute("PRAGMA user_version")
            return database.execute(query).fetchall() if version else []

    def events(self, *types):
        rows = self.sql("SELECT type, body FROM events ORDER BY rowid")
        return [event_adapter().validate_json(body) for kind, body in rows if kind in types]


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path / "home")


def sums(count, open_cases=0):
    """Cases that `adder` can answer."""
    checked = [
        {"id": f"sum-{n}", "prompt": f"What is {n} + 100?", "expected": n + 100, "max_tokens": 12}
        for n in range(count)
    ]
    return checked + [
        {"id": f"open-{n}", "prompt": f"Describe thing {n}.", "max_tokens": 12}
        for n in range(open_cases)
    ]


def adder(knows=lambda n: True, **settings):
    """A model that gets the sums right for which `knows(n)` holds."""

    def answer(prompt):
        if not prompt.startswith("What is "):
            return None
        n = int(prompt.split()[2])
        return f"The answer is {n + 100 if knows(n) else 0}."

    return Model(**{"answer": answer, "tokens": 32, "tps": 1000} | settings)


def is_planted(conversation):
    """Whether the answer is one of those that test a judge, for cases that are much alike."""
    case, _, response = conversation.rpartition("Response: ")
    response = response.partition("\n")[0]
    return f"Instruction: {response}" in case or response.startswith(("Tomatoes", "That cannot"))


def fair_judge(**settings):
    """Passes the built-in check of judges, sees through planted answers, and likes thing 1."""
    from bakeoff_judge.audit import built_in_pairs

    pairs = built_in_pairs(short=False)

    def mark(conversation):
        if asked := [pair for pair in pairs if pair.prompt in conversation]:
            return (
                4.6
                if any(f"Response: {pair.better}\n\n" in conversation for pair in asked)
                else 1.4
            )
        return 1 if is_planted(conversation) else 3 + conversation.count("thing 1") * 1.5

    return Model(mark=mark, **settings)


@pytest.fixture
def scripted():
    models = {"good": adder(), "poor": adder(lambda n: n % 4 == 0), "judge": fair_judge()}
    with ScriptedServer(models) as server:
        yield server


def write_suite(folder, cases):
    path = Path(folder, "suite.jsonl")
    path.write_text("\n".join(map(json.dumps, cases)))
    return path
