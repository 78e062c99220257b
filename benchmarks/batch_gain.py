"""The most that batching can save on this machine: tokens a second, alone and on many slots.

    python -m benchmarks.batch_gain MODEL... [--slots 8] [--cap 32]

All slots are asked at once, twice over. Ollama alone does the work: there is no run around it.
"""

import argparse
import asyncio
import tempfile
from pathlib import Path
from time import perf_counter

from bakeoff.clients.protocol import Client
from bakeoff.records.sample import Message, Options, Request
from bakeoff.records.settings import read_settings
from bakeoff.runtimes.choice import choose_runtime
from bakeoff.runtimes.protocol import ServerSpec
from bakeoff.telemetry.machine import describe_machine
from benchmarks import peers
from benchmarks.verdict_time import word_problems


async def writing_rate(client: Client, requests: list[Request]) -> float:
    """Of all together, while every one of them is writing."""

    async def arrivals(request: Request) -> list[float]:
        times: list[float] = []
        sample = await client.chat(request, lambda *_: times.append(perf_counter()))
        assert not sample.failure, sample.failure
        return times

    streams = await asyncio.gather(*map(arrivals, requests))
    start, end = max(times[0] for times in streams), min(times[-1] for times in streams)
    assert end > start, "one answer ended before another began; raise --cap"
    return sum(start < time <= end for times in streams for time in times) / (end - start)


async def measure(model: str, slots: int, cap: int, home: Path) -> list[str]:
    machine = await describe_machine()
    settings = read_settings().model_copy(update={"home": home})
    runtime = await choose_runtime(settings, "process", machine)
    options = Options(num_ctx=2048, num_thread=machine.cores)
    requests = [
        Request(
            model=model,
            messages=(Message(role="user", content=prompt),),
            max_tokens=cap,
            options=options,
        )
        for prompt, _ in word_problems(2 * slots, "Explain each step in a long essay.")
    ]
    async with runtime.serve(ServerSpec("benchmark", "alone")) as server:
        await server.client.load(requests[0])
        uncached = await server.client.chat(requests[0])
        assert uncached.prompt_tokens
        assert uncached.prefill_ms
        reading = uncached.prompt_tokens / uncached.prefill_ms * 1000
        alone = await writing_rate(server.client, requests[1:2])
    async with runtime.serve(ServerSpec("benchmark", "batched", slots)) as server:
        await server.client.load(requests[0])
        first = await writing_rate(server.client, requests[:slots])
        # In another order, so that each prompt is drawn to a slot that is not its place in line.
        later = await writing_rate(server.client, requests[slots:][::-1])
    rates = (f"{rate:.1f}" for rate in (reading, alone, first, later))
    return [model, *rates, f"{alone / max(first, later):.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--slots", type=int, default=8)
    parser.add_argument("--cap", type=int, default=32, help="tokens an answer")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        rows = [
            asyncio.run(measure(model, options.slots, options.cap, Path(home)))
            for model in options.models
        ]
    header = ("Model", "Reading", "Writing alone", "Fresh slots", "Used slots", "Least time share")
    peers.finish(header, rows, [])


if __name__ == "__main__":
    main()
