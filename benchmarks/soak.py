"""Whether the server's memory, open files and containers stay flat over many runs in a row.

python -m benchmarks.soak [--runs 200]                                 on a scripted server
python scripts/lab.py --no-compose python -m benchmarks.soak --docker  real Ollama, a toy model
"""

import argparse
import asyncio
import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import docker
import psutil

from bakeoff.records.settings import Settings
from benchmarks.toy_model import install_toy_model
from tests.support.cli import sums
from tests.support.lab import containers_of
from tests.support.scripted import Model, ScriptedServer
from tests.support.server import Server, serving, until

# Caches fill during the first runs, so growth is counted from the end of these.
WARM_UP_SHARE = 0.25
MAX_GROWTH_MB = 5


class Footprint(NamedTuple):
    memory_mb: float
    open_files: int
    threads: int
    files_in_home: int
    containers: int | None


def footprint(server: Server, engine: docker.DockerClient | None) -> Footprint:
    process = psutil.Process(server.process.pid)
    until(lambda: not process.children())
    return Footprint(
        round(process.memory_info().rss / 1e6, 1),
        process.num_handles() if sys.platform == "win32" else process.num_fds(),
        process.num_threads(),
        sum(path.is_file() for path in server.home.rglob("*")),
        len(containers_of(engine, server.home)) if engine else None,
    )


def use(server: Server, plan: dict[str, object]) -> None:
    """One run, watched and read as the dashboard would."""
    run_id = server.start(plan | {"judge": None, "cache": False})
    server.get(f"/api/runs/{run_id}/live")
    *_, (_, ended) = server.events(run_id)
    assert ended["status"] == "done", ended
    for path in (f"/api/runs/{run_id}", f"/api/runs/{run_id}/answers", "/api/runs", "/metrics"):
        server.http.get(path).raise_for_status()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--docker", action="store_true")
    arguments = parser.parse_args()
    runs, engine = arguments.runs, docker.from_env() if arguments.docker else None
    footprints = []
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        if engine:
            suite = {"name": "sums", "cases": sums(2)}
            plan = {"entrants": ["toy"], "runtime": "docker", "suite": suite}
            store = Path(folder, "models")
            asyncio.run(install_toy_model(Settings(home=folder, ollama_models=store), "toy"))
            env = {"OLLAMA_MODELS": str(store)}
            env |= {name: os.environ[name] for name in ("DOCKER_HOST", "BAKEOFF_OLLAMA_IMAGE")}
        else:
            models = {name: Model(tps=5000, tokens=40) for name in "ab"}
            url = stack.enter_context(ScriptedServer(models)).url
            plan, env = {"entrants": ["a", "b"], "endpoint": url}, {}
        server = stack.enter_context(serving(Path(folder, "home"), env=env))
        for number in range(1, runs + 1):
            use(server, plan)
            footprints.append(footprint(server, engine))
            if number % max(runs // 10, 1) == 0:
                print(f"After {number:>4} runs: {footprints[-1]}", flush=True)
    warm, last = footprints[int(runs * WARM_UP_SHARE)], footprints[-1]
    if (
        last.memory_mb - warm.memory_mb > MAX_GROWTH_MB
        or last.open_files > warm.open_files + 1
        or last.files_in_home > warm.files_in_home + 1
        or any(each.containers for each in footprints)
    ):
        sys.exit(f"The server grew from {warm} to {last}.")
    print(f"Flat: from {warm} once warm.")


if __name__ == "__main__":
    main()
