"""What each tool reports for a server of known speed, and what the tool itself costs.

python -m benchmarks.measuring_error [--only NAME...] [--runs 3] [--tokens 64]

A first run gives CPU share and memory, and warms the tool's caches. The timed runs follow
unwatched, with the tools taking turns, and their median is shown. homebench and MetriLLM repeat the
server's own TPS, which here counts the first token but not its time: their TPS error is
1 / (tokens - 1).
"""

import argparse
import itertools
import json
import os
import pty
import sys
import termios
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from statistics import median

import httpx
import psutil

from benchmarks import peers
from benchmarks.peers import Shell, Speed

MODEL, TTFT_MS, TPS = "scripted:latest", 100, 100
TIMED_BUDGET_S = 40  # A tool that has taken this long is not run again.
Tool = Callable[[Shell, str, str], Speed]
Span = tuple[float, float]
TOOLS: dict[str, Tool] = {
    "bakeoff": peers.bakeoff,
    "bakeoff-openai": lambda sh, url, model: peers.bakeoff(sh, f"{url}/v1", model),
    "bakeoff-terminal": peers.bakeoff,
    "homebench": peers.homebench,
    "metrillm": peers.metrillm,
    "llama-benchy": peers.llama_benchy,
    "guidellm": peers.guidellm,
    "aiperf": peers.aiperf,
}


class Usage:
    """Of a process and its descendants."""

    def __init__(self) -> None:
        self.peak_bytes = 0
        self._cpu_s: dict[int, float] = {}
        self._readings: list[tuple[float, float]] = []

    def read(self, pid: int) -> None:
        tree, sizes = [], []
        with suppress(psutil.Error):
            tree = [root := psutil.Process(pid), *root.children(recursive=True)]
        for process in tree:
            # Linux's id for another process's CPU clock; psutil counts in steps of 10 ms.
            with suppress(OSError):
                self._cpu_s[process.pid] = time.clock_gettime(~process.pid << 3 | 2)
        self._readings.append((time.perf_counter(), sum(self._cpu_s.values())))
        for process in tree:
            with suppress(psutil.Error):
                sizes.append(process.memory_full_info())
        # Pages that forked workers share count once.
        together = sum(size.pss for size in sizes)
        self.peak_bytes = max([self.peak_bytes, together, *(size.rss for size in sizes)])

    def cpu_share(self, streams: list[Span]) -> float:
        inside = [
            (cpu_after - cpu_before, after - before)
            for (before, cpu_before), (after, cpu_after) in itertools.pairwise(self._readings)
            if any(first <= before and after <= last for first, last in streams)
        ]
        return sum(cpu for cpu, _ in inside) / sum(wall for _, wall in inside)


@contextmanager
def on_terminal(sh: Shell) -> Iterator[None]:
    screen, sh.terminal = pty.openpty()
    termios.tcsetwinsize(screen, (40, 120))

    def drain() -> None:
        with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as drawn:
            while drawn.read(2**16):
                pass

    threading.Thread(target=drain, daemon=True).start()
    try:
        yield
    finally:
        os.close(sh.terminal)


def chats_since(url: str, since: float) -> list[Span]:
    """The server's clock is ours: `perf_counter` is the same in every process."""
    chats = httpx.get(f"{url}/scripted/log", trust_env=False).json()["chats"]
    return [(chat["started"], chat["ended"]) for chat in chats if chat["started"] > since]


class Trial:
    """One tool's runs. The first is made here, and is the only one that is watched."""

    def __init__(self, tool: Tool, sh: Shell, url: str) -> None:
        self._tool, self._sh, self._url = tool, sh, url
        self._usage, began = Usage(), time.perf_counter()
        self._speeds: list[Speed] = []
        self._outside: list[float] = []
        self._spent_s = 0.0
        sh.watch = self._usage.read
        tool(sh, url, MODEL)
        sh.watch = None
        self._streams = [(start + TTFT_MS / 1000, end) for start, end in chats_since(url, began)]

    def run_again(self) -> None:
        if self._spent_s > TIMED_BUDGET_S:
            return
        began = time.perf_counter()
        self._speeds.append(self._tool(self._sh, self._url, MODEL))
        inside = sum(end - start for start, end in chats_since(self._url, began))
        self._outside.append(self._sh.wall_s - inside)
        self._spent_s += self._sh.wall_s

    def row(self) -> list[str]:
        return [
            f"{median(speed.ttft_ms for speed in self._speeds) - TTFT_MS:+.2f}",
            f"{median(speed.tps for speed in self._speeds) / TPS - 1:+.2%}",
            f"{median(self._outside):.3f}",
            f"{self._usage.cpu_share(self._streams):.1%}",
            f"{self._usage.peak_bytes / 1e6:.0f}",
            str(len(self._speeds)),
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TOOLS, default=list(TOOLS))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--tokens", type=int, default=64, help="in each of the server's answers")
    options = parser.parse_args()
    model = {"ttft_ms": TTFT_MS, "tps": TPS, "tokens": options.tokens, "counts_eos": False}
    # llama-benchy gives up on a model that does not know this.
    models = json.dumps({MODEL: model | {"answer": {"capital of France": "Paris"}}})
    port = peers.free_port(peers.METRILLM_PORT if "metrillm" in options.only else 0)
    server = [sys.executable, "-m", "tests.support.scripted", f"--port={port}", "--models", models]
    trials: dict[str, Trial] = {}
    failures: list[str] = []
    with peers.serving(server, port, cwd=peers.ROOT) as url, ExitStack() as stack:
        for name in options.only:
            with peers.reporting(name, failures):
                sh = stack.enter_context(peers.shell())
                if name == "bakeoff-terminal":
                    stack.enter_context(on_terminal(sh))
                trials[name] = Trial(TOOLS[name], sh, url)
        for _, name in itertools.product(range(options.runs), list(trials)):
            with peers.reporting(name, failures):
                if trial := trials.pop(name, None):
                    trial.run_again()
                    trials[name] = trial
    rows = [[name, *trial.row()] for name, trial in trials.items()]
    print(f"TTFT {TTFT_MS} ms, {TPS} tok/s, {options.tokens} tokens an answer")
    header = ("TTFT error ms", "TPS error", "Outside server s", "CPU streaming", "Peak MB", "Runs")
    peers.finish(("Tool", *header), rows, failures)


if __name__ == "__main__":
    main()
