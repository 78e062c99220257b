"""`bakeoff judge` beside one-at-a-time JSON scoring with three sentences of reasons.

    python -m benchmarks.judging_time MODEL [--answers 40]

Both use a private Ollama and are timed from its start. The judge's one-off check is done before.
"""

import argparse
import asyncio
import os
import tempfile
from pathlib import Path
from time import perf_counter

from bakeoff.records.sample import Message, Options, Request
from bakeoff.records.settings import read_settings
from bakeoff.runtimes.choice import choose_runtime
from bakeoff.runtimes.protocol import ServerSpec
from bakeoff.telemetry.machine import describe_machine
from bakeoff_judge.audit import built_in_pairs
from bakeoff_judge.grades import CRITERIA
from tests.support.cli import Cli, write_suite
from tests.support.scripted import Model, ScriptedServer

PLAIN_RUBRIC = (
    f"Score the answer from 1 to 5 on {', '.join(CRITERIA)}. Reply in JSON with those five "
    'scores and "reasoning": three sentences that explain them.'
)
PLAIN_SCHEMA = {
    "type": "object",
    "properties": {name: {"type": "integer"} for name in CRITERIA}
    | {"reasoning": {"type": "string"}},
    "required": [*CRITERIA, "reasoning"],
}


async def one_at_a_time(model: str, home: Path, answers: list[tuple[str, str]]) -> int:
    runtime = await choose_runtime(
        read_settings().model_copy(update={"home": home}), "process", await describe_machine()
    )
    tokens = 0
    async with runtime.serve(ServerSpec("benchmark", "judge")) as server:
        for prompt, answer in answers:
            messages = (
                Message(role="system", content=PLAIN_RUBRIC),
                Message(role="user", content=f"Question: {prompt}\nAnswer: {answer}"),
            )
            request = Request(model=model, messages=messages, max_tokens=256, options=Options())
            sample = await server.client.chat(
                request.model_copy(update={"json_schema": PLAIN_SCHEMA})
            )
            assert not sample.failure, sample.failure
            tokens += sample.tokens or 0
    return tokens


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--answers", type=int, default=40)
    arguments = parser.parse_args()
    pairs = built_in_pairs(short=False)[len(built_in_pairs(short=True)) :][: arguments.answers // 2]
    entrants = {
        side: Model(answer={pair.prompt: getattr(pair, side) for pair in pairs})
        for side in ("better", "worse")
    }
    with tempfile.TemporaryDirectory() as folder, ScriptedServer(entrants) as server:
        cli = Cli(Path(folder, "home"), OLLAMA_MODELS=os.environ["OLLAMA_MODELS"])
        run = [
            "run",
            *(f"{side}@endpoint={server.url}" for side in entrants),
            "--runtime",
            "process",
        ]
        cli(*run, "--prompt", "Hello", "--judge", arguments.model)
        cli(
            *run,
            "--suite",
            write_suite(folder, [{"prompt": p.prompt} for p in pairs]),
            "--no-judge",
        )
        start = perf_counter()
        judged = cli.json("judge", "last", "--judge", arguments.model)["judge"]["judged"]
        ours = perf_counter() - start
        print(f"bakeoff: {judged} answers in {ours:.1f} s", flush=True)

        answers = [(pair.prompt, text) for pair in pairs for text in (pair.better, pair.worse)]
        start = perf_counter()
        tokens = asyncio.run(one_at_a_time(arguments.model, cli.home, answers))
        plain = perf_counter() - start
    print(
        f"one at a time: {len(answers)} in {plain:.1f} s, {tokens / len(answers):.0f} tokens each"
    )
    print(f"ratio {ours / plain:.2f}")


if __name__ == "__main__":
    main()
