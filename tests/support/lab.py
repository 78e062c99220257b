"""Real Ollama, real models and a real Docker engine, as `python scripts/lab.py pytest` lays on.

Import the fixtures into a conftest.py, or name this module in `pytest_plugins`.
"""

import os
import shutil
from pathlib import Path

import pytest

from bakeoff.library.names import stored_name
from bakeoff.store.owners import installation_id

SMALL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
MEDIUM = "hf:HuggingFaceTB/SmolLM2-360M-Instruct"
STORED_SMALL, STORED_MEDIUM = stored_name(SMALL), stored_name(MEDIUM)


@pytest.fixture(scope="session")
def lab():
    if not (folder := os.environ.get("BAKEOFF_LAB")):
        pytest.skip("needs real Ollama: run it through scripts/lab.py")
    return Path(folder)


@pytest.fixture(scope="session")
def ollama(lab):
    """The program. It is first on PATH, so the process runtime takes it for the user's own."""
    return shutil.which("ollama")


@pytest.fixture(scope="session")
def model_store(lab):
    """Holds SMALL and MEDIUM. All tests share it, so none may write to it."""
    return lab / "models"


@pytest.fixture
def lab_settings(settings, model_store):
    """An installation of its own, on the shared store."""
    return settings.model_copy(update={"ollama_models": model_store})


@pytest.fixture(scope="session")
def docker_engine(lab):
    """The SDK's high-level client."""
    import docker

    try:
        return docker.from_env()
    except docker.errors.DockerException:
        pytest.skip("no Docker engine answers, and starting one needs root and dockerd on Linux")


@pytest.fixture
def private_engine(docker_engine):
    """Has `stop()`, `start()` and `restart()`. Never an engine that the lab did not start."""
    from scripts.lab_engine import PrivateEngine

    if not (folder := os.environ.get("BAKEOFF_LAB_ENGINE")):
        pytest.skip("the Docker engine is not the lab's own, so it may not be restarted")
    engine = PrivateEngine(Path(folder))
    yield engine
    if not (engine.folder / "pid").exists():
        engine.start()


def containers_of(docker_engine, home):
    """An installation's containers, stopped ones included."""
    label = f"bakeoff.installation={installation_id(home)}"
    return docker_engine.containers.list(all=True, filters={"label": label}, ignore_removed=True)


def snapshot(store):
    """Differs if anything in the store was added, removed or written."""
    return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in store.rglob("*")}
