"""Whether the server's memory, open files and processes stay flat over many runs in a row.

python -m benchmarks.soak [--runs 200]
"""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import psutil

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


def footprint(server: Server) -> Footprint:
    process = psutil.Process(server.process.pid)
    until(lambda: not process.children())
    return Footprint(
        round(process.memory_info().rss / 1e6, 1),
        process.num_handles() if sys.platform == "win32" else process.num_fds(),
        process.num_threads(),
        sum(path.is_file() for path in server.home.rglob("*")),
    )


def use(server: Server, url: str) -> None:
    """One run, watched and read as the dashboard would."""
    plan = {"entrants": ["a", "b"], "endpoint": url, "judge": None, "cache": False}
    run_id = server.start(plan)
    server.get(f"/api/runs/{run_id}/live")
    *_, (_, ended) = server.events(run_id)
    assert ended["status"] == "done", ended
    for path in (f"/api/runs/{run_id}", f"/api/runs/{run_id}/answers", "/api/runs", "/metrics"):
        server.http.get(path).raise_for_status()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    runs = parser.parse_args().runs
    footprints = []
    with (
        tempfile.TemporaryDirectory() as folder,
        ScriptedServer({name: Model(tps=5000, tokens=40) for name in "ab"}) as scripted,
        serving(Path(folder, "home")) as server,
    ):
        for number in range(1, runs + 1):
            use(server, scripted.url)
            footprints.append(footprint(server))
            if number % max(runs // 10, 1) == 0:
                print(f"After {number:>4} runs: {footprints[-1]}", flush=True)
    warm, last = footprints[int(runs * WARM_UP_SHARE)], footprints[-1]
    if (
        last.memory_mb - warm.memory_mb > MAX_GROWTH_MB
        or last.open_files > warm.open_files + 1
        or last.files_in_home > warm.files_in_home + 1
    ):
        sys.exit(f"The server grew from {warm} to {last}.")
    print(f"Flat: from {warm} once warm.")


if __name__ == "__main__":
    main()
