"""How often a judge prefers the answer that people preferred, beside simpler and costlier ways.

python benchmarks/judge_agreement.py llmbar_natural.json --endpoint URL --model NAME
"""

import argparse
import asyncio
import json
import math
from collections.abc import Sequence
from pathlib import Path

from bakeoff.clients.connect import connect
from bakeoff.engine.asking import asker
from bakeoff.records.sample import Options, Request
from bakeoff.records.settings import read_settings
from bakeoff_judge.audit import Pair, audit_judge, read_pairs
from bakeoff_judge.quoting import quote
from bakeoff_judge.record import digest
from bakeoff_judge.rubric import Ask, Question, Reply

# What the judge first writes for itself, to be shown to it as the case's reference.
AIDS = {
    "reference": "Do the task, briefly.",
    "checklist": "List in one line the two things that a good answer to the task must do.",
}
PAIRWISE = 'Which answer does the task better? Reply {"better":1} or {"better":2}.'


def remembering(ask: Ask, model: str, file: Path | None) -> Ask:
    lines = file.read_text("utf-8").splitlines() if file and file.exists() else []
    replies = {key: Reply.model_validate(reply) for key, reply in map(json.loads, lines)}

    async def remember(question: Question) -> Reply:
        key = digest([model, question.model_dump()])
        if key not in replies:
            replies[key] = await ask(question)
            if file:
                with file.open("a", encoding="utf-8") as log:
                    print(json.dumps([key, replies[key].model_dump()]), file=log)
        return replies[key]

    return remember


def one_field(system: str, user: str, name: str, schema: dict[str, object]) -> Question:
    form = {"type": "object", "properties": {name: schema}, "required": [name]}
    return Question.model_validate(
        {"system": system, "user": user, "json_schema": form, "max_tokens": 96, "top_logprobs": 10}
    )


async def with_aid(ask: Ask, pair: Pair, aid: str) -> Pair:
    text = {"type": "string", "maxLength": 120}
    reply = await ask(one_field(AIDS[aid], pair.prompt, aid, text))
    return pair if reply.cut else pair.model_copy(update={"reference": json.loads(reply.text)[aid]})


async def pairwise_lead(ask: Ask, pair: Pair) -> float:
    """Asked in both orders, so that a liking for either position cancels out."""

    async def odds_of_first(first: str, second: str) -> float:
        parts = [quote("task", pair.prompt), quote("answer_1", first), quote("answer_2", second)]
        reply = await ask(one_field(PAIRWISE, "\n".join(parts), "better", {"enum": [1, 2]}))
        choice = next(token for token in reply.tokens if token.token.strip() in ("1", "2"))
        odds = {token.strip(): logprob for token, logprob in reversed(choice.alternatives.items())}
        one, two = (math.exp(odds.get(digit, -30)) for digit in "12")
        return one / (one + two)

    lead = await odds_of_first(pair.better, pair.worse)
    return lead - await odds_of_first(pair.worse, pair.better)


async def compare(ask: Ask, pairs: Sequence[Pair], also: Sequence[str]) -> None:
    def show(method: str, right: int, tied: int) -> None:
        share = right / len(pairs)
        print(f"{method:<24}{right:>4} of {len(pairs)} {share:>5.0%}  {tied} tied", flush=True)

    async def marked(method: str, ask: Ask, pairs: Sequence[Pair]) -> None:
        audit = await audit_judge(ask, pairs, source=method)
        show(method, audit.right, audit.tied)

    async def without_probabilities(question: Question) -> Reply:
        return (await ask(question)).model_copy(update={"tokens": ()})

    await marked("bakeoff", ask, pairs)
    await marked("whole numbers", without_probabilities, pairs)
    leads = [len(pair.better) - len(pair.worse) for pair in pairs]
    show("the longer answer wins", sum(lead > 0 for lead in leads), leads.count(0))
    for method in also:
        if method in AIDS:
            await marked(f"own {method}", ask, [await with_aid(ask, p, method) for p in pairs])
        else:
            swapped = [await pairwise_lead(ask, pair) for pair in pairs]
            show("pairwise, both orders", sum(lead > 0 for lead in swapped), swapped.count(0))


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="a file in LLMBar's format")
    parser.add_argument("--endpoint", required=True, metavar="URL")
    parser.add_argument("--model", required=True, metavar="NAME")
    parser.add_argument("--shortest", type=int, metavar="N", help="only the N shortest pairs")
    parser.add_argument("--also", nargs="+", default=[], choices=[*AIDS, "pairwise"])
    parser.add_argument("--threads", type=int)
    parser.add_argument("--replies", type=Path, metavar="FILE", help="keep and reuse replies")
    args = parser.parse_args()

    pairs = read_pairs(args.pairs.name, args.pairs.read_bytes())
    by_length = sorted(pairs, key=lambda pair: len(pair.prompt + pair.better + pair.worse))
    options = Options(num_ctx=4096, num_thread=args.threads)
    base = Request(model=args.model, messages=(), max_tokens=1, options=options, think=False)
    async with connect(args.endpoint, read_settings()) as client:
        ask = remembering(asker(client, base, 1), args.model, args.replies)
        await compare(ask, by_length[: args.shortest], args.also)


if __name__ == "__main__":
    asyncio.run(main())
