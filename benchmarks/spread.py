"""How much the reported TPS of one real model varies from run to run.

python -m benchmarks.spread MODEL [--runs 10] [--only NAME...]

The tools take turns, each at its default size for a speed-only run. bakeoff starts its own
Ollama; the others share the `ollama` on PATH. The store is OLLAMA_MODELS.
Writing on a CPU is bound by how fast memory is read, so that is timed around bakeoff's turns: a
spread that it shares is the machine's, and no tool can measure it away.
"""

import argparse
import sys
from collections.abc import Callable
from statistics import correlation, mean, stdev
from time import perf_counter

from benchmarks import peers

TOOLS: dict[str, Callable[[peers.Shell, str, str], peers.Speed]] = {
    "bakeoff": lambda sh, _, model: peers.bakeoff(sh, None, model),
    "metrillm": peers.metrillm,
    "homebench": peers.homebench,
}


def memory_gb_per_s() -> float:
    block, passes = bytearray(b"a") * 2**28, 20
    start = perf_counter()
    for _ in range(passes):
        block.find(b"b")
    return len(block) * passes / (perf_counter() - start) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="with its tag, as `ollama list` shows it")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--only", nargs="+", choices=TOOLS, default=list(TOOLS))
    options = parser.parse_args()
    rates: dict[str, list[float]] = {name: [] for name in options.only}
    seconds = dict.fromkeys(rates, 0.0)
    memory: list[float] = []
    failures: list[str] = []
    port = peers.METRILLM_PORT if "metrillm" in rates else 0
    with peers.ollama([options.model], port) as url, peers.shell() as sh:
        for run in range(1, options.runs + 1):
            for name in rates:
                with peers.reporting(name, failures):
                    before = memory_gb_per_s() if name == "bakeoff" else None
                    rates[name].append(float(TOOLS[name](sh, url, options.model).tps))
                    if before:
                        memory.append((before + memory_gb_per_s()) / 2)
                    seconds[name] += sh.wall_s
                    print(f"{run} {name} {rates[name][-1]:.1f} tok/s", file=sys.stderr)
    spreads = {name: stdev(tps) / mean(tps) for name, tps in rates.items() if len(tps) > 1}
    rows = [
        (
            name,
            str(len(rates[name])),
            f"{seconds[name] / len(rates[name]):.1f}",
            f"{mean(rates[name]):.1f}",
            f"{spread:.2%}",
            f"{spreads['bakeoff'] / spread:.2f}" if "bakeoff" in spreads and spread else "-",
        )
        for name, spread in spreads.items()
    ]
    if len(memory) > 2:
        print(
            f"Memory was read at {min(memory):.0f} to {max(memory):.0f} GB/s, with a relative SD "
            f"of {stdev(memory) / mean(memory):.1%} and a correlation of "
            f"{correlation(memory, rates['bakeoff']):.2f} with bakeoff's TPS."
        )
    header = ("Tool", "Runs", "Seconds a run", "Mean TPS", "Relative SD", "bakeoff / tool")
    peers.finish(header, rows, failures)


if __name__ == "__main__":
    main()
