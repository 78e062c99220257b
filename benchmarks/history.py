"""How quickly history, the leaderboard and /metrics answer with many runs stored.

python -m benchmarks.history [--runs 10000] [--home FOLDER]
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlencode

from bakeoff.store.database import Store
from bakeoff.store.summaries import count_runs
from tests.support.runs import WORKSTATION, make_run
from tests.support.server import Server, serving, with_store

TARGET_MS = 50
REQUESTS = 100
MODELS = [f"model{number}:7b" for number in range(200)]
MACHINES = [WORKSTATION.model_copy(update={"cpu": f"Processor {n}"}) for n in range(40)]


async def fill(store: Store, runs: int) -> None:
    """Three entrants each; one run in four is imported, and most are on one board."""
    for number in range(await count_runs(store.connection), runs):
        rng = random.Random(number)
        imported = number % 4 == 0
        events = make_run(
            rng.sample(MODELS, 3),
            rng.choice([0, 3, 4, 4, 4, 4]),
            machine=rng.choice(MACHINES) if imported else WORKSTATION,
            seed=number,
            at=datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=number),
        )
        await store.create(events, imported=imported)


def addresses(server: Server, runs: int) -> dict[str, str]:
    board = server.get("/api/leaderboard")[0]["board"]["key"]
    hardware = urlencode({"hardware": server.get("/api/leaderboard/hardware")[0]["name"]})
    return {
        "History, first page": "/api/runs",
        "History, last page": f"/api/runs?offset={max(runs - 50, 0)}",
        "History, search": "/api/runs?q=model17+processor",
        "Boards": "/api/leaderboard",
        "Fullest board": f"/api/leaderboard/results?board={board}",
        "Fullest board, page 100": f"/api/leaderboard/results?board={board}&offset=4950",
        "One model": f"/api/leaderboard/results?model={MODELS[0]}",
        "Commonest hardware": f"/api/leaderboard/results?{hardware}",
        "Own results": "/api/leaderboard/results?own=true&sort=tps",
        "Models": "/api/leaderboard/models",
        "Hardware": "/api/leaderboard/hardware",
        "Metrics": "/metrics",
    }


def milliseconds(server: Server, address: str) -> float:
    start = time.perf_counter()
    server.http.get(address).raise_for_status()
    return (time.perf_counter() - start) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--home", type=Path, help="keeps the runs, which take minutes to store")
    options = parser.parse_args()
    worst = 0.0
    with tempfile.TemporaryDirectory() as folder:
        home = options.home or Path(folder, "home")
        with_store(home, lambda store: fill(store, options.runs))
        with serving(home) as server:
            print(f"{server.get('/api/runs')['total']:,} runs{'median':>21}{'p95':>11}")
            for name, address in addresses(server, options.runs).items():
                times = [milliseconds(server, address) for _ in range(REQUESTS)]
                p95 = statistics.quantiles(times, n=20)[-1]
                worst = max(worst, p95)
                print(f"{name:<24}{statistics.median(times):5.1f} ms{p95:8.1f} ms", flush=True)
    if worst >= TARGET_MS:
        sys.exit(f"The slowest p95 is over the target of {TARGET_MS} ms.")


if __name__ == "__main__":
    main()
