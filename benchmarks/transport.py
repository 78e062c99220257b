"""Our HTTP transport beside httpx's own: the error in what is measured, and the CPU that it takes.

python -m benchmarks.transport [--rounds 5] [--ollama URL MODEL]

The two take turns. Against the scripted server the truth is known. Against a real model on the
CPU, the rate shows what the client takes from the model.
"""

import argparse
import asyncio
import time
from collections import defaultdict
from statistics import median
from unittest.mock import patch

import httpx

from bakeoff.clients import connect
from bakeoff.clients.transport import TimedTransport
from bakeoff.records.sample import Message, Request, Sample
from bakeoff.records.settings import Settings
from tests.support.scripted import Model, scripted_process

TTFT_MS, TOKENS = 100, 128
# Streams at once, and tokens a second in each.
LOADS = ((1, 100), (16, 100), (64, 50))
TRANSPORTS = {
    "ours": TimedTransport,
    "httpx": lambda: httpx.AsyncHTTPTransport(limits=httpx.Limits(max_connections=None)),
}


async def timed(name: str, url: str, model: str, streams: int) -> tuple[list[Sample], float]:
    """The samples, and the share of a core that this process used."""
    story = Message(role="user", content="Tell a long story about a lighthouse.")
    request = Request(model=model, messages=(story,), max_tokens=TOKENS)
    with patch.object(connect, "_transport", lambda _: TRANSPORTS[name]()):
        async with connect.connect(url, Settings()) as client:
            wall, cpu = time.perf_counter(), time.process_time()
            samples = await asyncio.gather(*(client.chat(request) for _ in range(streams)))
            return samples, (time.process_time() - cpu) / (time.perf_counter() - wall)


async def compare(url: str, model: str, streams: int, rounds: int, title: str) -> None:
    samples: defaultdict[str, list[Sample]] = defaultdict(list)
    shares: defaultdict[str, list[float]] = defaultdict(list)
    await timed("ours", url, model, 1)
    for _ in range(rounds):
        for name in TRANSPORTS:
            taken, share = await timed(name, url, model, streams)
            samples[name] += taken
            shares[name].append(share)
    for name, taken in samples.items():
        ttft = median(sample.ttft_ms or 0 for sample in taken)
        tps = median(sample.tps or 0 for sample in taken)
        print(f"| {title} | {name} | {ttft:.1f} ms | {tps:.2f} | {median(shares[name]):.1%} |")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--ollama", nargs=2, metavar=("URL", "MODEL"))
    options = parser.parse_args()
    print("| Server | Transport | TTFT | TPS | CPU |\n|---|---|---|---|---|")
    if options.ollama:
        url, model = options.ollama
        await compare(url, model, 1, options.rounds, model)
        return
    for streams, tps in LOADS:
        with scripted_process({"m": Model(ttft_ms=TTFT_MS, tps=tps, tokens=TOKENS)}) as url:
            title = f"{streams} at once, {TTFT_MS} ms, {tps} tok/s"
            await compare(url, "m", streams, options.rounds, title)


if __name__ == "__main__":
    asyncio.run(main())
