import pytest

from tests.support.cli import sums, write_suite


@pytest.fixture
def run(scripted, tmp_path):
    """The arguments of a run of two scripted models on two sums and two open cases."""
    suite = write_suite(tmp_path, sums(2, 2))
    return ["run", "good", "poor", "--endpoint", scripted.url, "--suite", suite, "--judge", "judge"]
