"""Kill runs at seeded moments, and check each after `bakeoff resume`.

python -m benchmarks.kills 200
python scripts/lab.py --no-compose python -m benchmarks.kills 10 --docker
"""

import argparse
import os
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.cli import Cli, adder, fair_judge, sums
from tests.support.kills import VICTIMS, kill_and_resume
from tests.support.lab import MEDIUM, SMALL, containers_of
from tests.support.scripted import ScriptedServer


def on_scripted_server(seed: int, folder: Path) -> str:
    # A slow judge, so that some kills land in its stage.
    models = {"good": adder(), "poor": adder(lambda n: n % 2), "judge": fair_judge(ttft_ms=40)}
    with ScriptedServer(models) as server:
        plan = {
            "entrants": ["good", "poor"],
            "endpoint": server.url,
            "judge": {"model": "judge"},
            "mode": ("sequential", "parallel")[seed % 2],
            "slots": 1 + seed % 4,
            "suite": {"name": "sums", "cases": sums(6, 6)},
        }
        return _kill(Cli(folder / "home"), plan, seed, events=80)


def on_docker(seed: int, folder: Path) -> str:
    import docker

    cli = Cli(folder / "home", OLLAMA_MODELS=Path(os.environ["BAKEOFF_LAB"], "models"))
    suite = {"name": "sums", "cases": sums(4)}
    plan = {"entrants": [SMALL, MEDIUM], "runtime": "docker", "suite": suite}
    last = _kill(cli, plan, seed, events=40)
    assert not containers_of(docker.from_env(), cli.home)
    return last


def _kill(cli: Cli, plan: dict[str, object], seed: int, events: int) -> str:
    return kill_and_resume(cli, plan, VICTIMS[seed % len(VICTIMS)], seed, events)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kills", type=int)
    parser.add_argument("--docker", action="store_true")
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()

    def trial(seed: int) -> str:
        with tempfile.TemporaryDirectory() as folder:
            last = (on_docker if arguments.docker else on_scripted_server)(seed, Path(folder))
        print(f"seed {seed}: killed after '{last}'; nothing lost, repeated or left", flush=True)
        return last

    seeds = range(arguments.first_seed, arguments.first_seed + arguments.kills)
    with ThreadPoolExecutor(1 if arguments.docker else 3) as pool:
        print(f"{len(seeds)} kills passed, after: {dict(Counter(pool.map(trial, seeds)))}")


if __name__ == "__main__":
    main()
