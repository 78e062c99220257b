import pytest

from tests.support.cli import sums


@pytest.fixture
def here(cli, monkeypatch):
    """This process shares the command line's data folder, and its lack of a way out."""
    for name, value in cli.env.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def plan(scripted):
    suite = {"name": "sums", "cases": sums(8, 1)}
    return {"entrants": ["good", "poor"], "endpoint": scripted.url, "suite": suite, "judge": None}
