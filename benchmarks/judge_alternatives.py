"""How often other ways of asking a judge prefer the answer that people preferred.

    python -m benchmarks.judge_alternatives llmbar_natural.json --endpoint URL --model NAME

Each question follows the answer, so that the server reads a pair once for all of them.
"""

import argparse
import asyncio
import math
from collections.abc import Awaitable, Callable
from pathlib import Path

from bakeoff.clients.connect import connect
from bakeoff.clients.protocol import Client
from bakeoff.records.sample import Message, Options, Request, Sample
from bakeoff.records.settings import read_settings
from bakeoff_judge.audit import Pair, read_pairs

Say = Callable[[str, int], Awaitable[Sample]]

VERDICT = "Is the response correct, and does it follow the instruction? Yes or No."
CHECKLIST = "In one short sentence, what must a good response do?"
CHECKED = "Checklist: {}\n\nDoes the response meet the checklist? Yes or No."
PAIRWISE = "Other response: {}\n\nWhich response follows the instruction better? First or Second."
_UNLISTED = 1e-6


def speaker(client: Client, model: str, threads: int | None) -> Say:
    async def say(text: str, max_tokens: int) -> Sample:
        system = Message(role="system", content="You are a strict grader.")
        sample = await client.chat(
            Request(
                model=model,
                messages=(system, Message(role="user", content=text)),
                max_tokens=max_tokens,
                options=Options(num_ctx=4096, num_thread=threads),
                think=False,
                top_logprobs=20,
            )
        )
        assert not sample.failure, sample.failure
        return sample

    return say


async def log_odds(say: Say, text: str, word: str, against: str) -> float:
    alternatives = (await say(text, 1)).logprobs[0].alternatives.items()
    one, other = (
        sum(math.exp(odds) for token, odds in alternatives if token.strip().lower() == choice)
        for choice in (word, against)
    )
    return math.log((one + _UNLISTED) / (other + _UNLISTED))


async def leads(say: Say, pair: Pair) -> dict[str, float]:
    """By how much each way prefers the better answer."""
    task = f"Instruction: {pair.prompt}\n\n"
    checklist = (await say(task + CHECKLIST, 32)).text.strip()

    async def odds(answer: str, other: str) -> dict[str, float]:
        shown = f"{task}Response: {answer}\n\n"
        return {
            "yes or no": await log_odds(say, shown + VERDICT, "yes", "no"),
            "own checklist": await log_odds(say, shown + CHECKED.format(checklist), "yes", "no"),
            "pairwise, both orders": await log_odds(
                say, shown + PAIRWISE.format(other), "first", "second"
            ),
        }

    better, worse = await odds(pair.better, pair.worse), await odds(pair.worse, pair.better)
    return {way: better[way] - worse[way] for way in better}


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="a file in LLMBar's format")
    parser.add_argument("--endpoint", required=True, metavar="URL")
    parser.add_argument("--model", required=True, metavar="NAME")
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()

    pairs = read_pairs(args.pairs.name, args.pairs.read_bytes())
    async with connect(args.endpoint, read_settings()) as client:
        say = speaker(client, args.model, args.threads)
        found = [await leads(say, pair) for pair in pairs]
    for way in found[0]:
        right, tied = sum(one[way] > 0 for one in found), sum(one[way] == 0 for one in found)
        print(f"{way:<24}{right:>4} of {len(pairs)} {right / len(pairs):>5.0%}  {tied} tied")


if __name__ == "__main__":
    asyncio.run(main())
