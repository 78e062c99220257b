import pytest

from tests.support.cli import write_suite
from tests.support.scripted import ScriptedServer
from tests.support.server import seed


@pytest.fixture
def race(cli, tmp_path):
    """Runs scripted models on cases through the command line, and returns the report.

    `race.server` is there beforehand, for faults, and afterwards, for what it was asked.
    """

    def run(models, cases, *options, v1=False, exit_code=0, entrants=None, command="run"):
        server.models.update(models)
        names = entrants or [name for name in models if name != "judge"]
        if cases:
            judge = ["--judge", "judge"] if "judge" in models else ["--no-judge"]
            suite = cases if isinstance(cases, str) else write_suite(tmp_path, cases)
            options = ("--suite", suite, *judge, *options)
        url = server.openai_url if v1 else server.url
        return cli.json(command, *names, "--endpoint", url, *options, exit_code=exit_code)

    with ScriptedServer({}) as server:
        run.server = server
        yield run


@pytest.fixture
def shown(cli):
    """Stores a made-up run, and returns its report as the command line gives it."""

    def show(events, *options):
        seed(cli.home, events)
        return cli.json("show", events[0].run_id, *options)

    return show
