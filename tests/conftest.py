import os
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from bakeoff.app.opening import open_store
from bakeoff.records.settings import Settings

pytest_plugins = ["tests.support.cli", "tests.support.lab", "tests.support.ollamas"]

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None
)
hypothesis_settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI may skip nothing: {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def shared():
    """Other people's files: `data/` and `gpu-samples/`."""
    folder = os.environ.get("BAKEOFF_TEST_DATA")
    if not folder or not Path(folder, "data").is_dir():
        pytest.skip("BAKEOFF_TEST_DATA does not name the folder with data/ and gpu-samples/")
    return Path(folder).resolve()


@pytest.fixture
def settings(tmp_path):
    """An installation of its own, with an empty model store."""
    image = os.environ.get("BAKEOFF_OLLAMA_IMAGE")
    return Settings(home=tmp_path / "home", ollama_models=tmp_path / "models", ollama_image=image)


@pytest.fixture
async def store(settings):
    async with open_store(settings.home) as store:
        yield store
