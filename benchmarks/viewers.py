"""How far 100 open streams and PDF exports move a measured TTFT.

python -m benchmarks.viewers [--rounds 8]
"""

import argparse
import socket
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from threading import Event

from tests.support.runs import make_run
from tests.support.scripted import Model, scripted_process
from tests.support.server import Server, seed, serving

VIEWERS = 100
TARGET_MS = 1


def export_until(server: Server, over: Event) -> None:
    while not over.is_set():
        server.http.get("/api/runs/stored/export?format=pdf", timeout=600).raise_for_status()


def probe_ttfts(server: Server, url: str, busy: bool) -> list[float]:
    run_id = server.start({"entrants": ["a", "b"], "endpoint": url, "speed_only": True})
    request = f"GET /api/runs/{run_id}/events HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
    with ExitStack() as stack:
        if busy:
            # Browsers would be elsewhere, so what they are sent stays unread in their sockets.
            for _ in range(VIEWERS):
                viewer = socket.create_connection(("127.0.0.1", server.http.base_url.port))
                stack.enter_context(viewer).sendall(request)
            over = Event()
            exports = stack.enter_context(ThreadPoolExecutor()).submit(export_until, server, over)
            stack.callback(exports.result)
            stack.callback(over.set)
        server.finish(run_id)
    probes = [event for _, event in server.events(run_id, params={"types": "probed"})]
    return [probe["sample"]["ttft_ms"] for probe in probes if not probe["warmup"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=8)
    rounds = parser.parse_args().rounds
    ttfts: dict[bool, list[float]] = {False: [], True: []}
    with (
        tempfile.TemporaryDirectory() as folder,
        scripted_process({name: Model(ttft_ms=100, tps=400) for name in "ab"}) as url,
        serving(Path(folder, "home")) as server,
    ):
        seed(server.home, make_run(12, 200, run_id="stored"))
        for busy in [False, True] * rounds:
            ttfts[busy] += probe_ttfts(server, url, busy)
    for busy, times in ttfts.items():
        print(
            f"{f'{VIEWERS} viewers and PDF exports' if busy else 'One viewer':<28}"
            f"median {statistics.median(times):.2f} ms, "
            f"p90 {statistics.quantiles(times, n=10)[-1]:.2f} ms of {len(times)} probes"
        )
    shift = statistics.median(ttfts[True]) - statistics.median(ttfts[False])
    print(f"The median TTFT moved by {shift:+.2f} ms.")
    if abs(shift) >= TARGET_MS:
        sys.exit(f"That is over the target of {TARGET_MS} ms.")


if __name__ == "__main__":
    main()
