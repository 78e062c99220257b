"""How often a judge prefers the answer that people preferred, beside simpler ways.

python -m benchmarks.judge_agreement llmbar_natural.json --endpoint URL --model NAME
"""

import argparse
import asyncio
import json
from collections.abc import Sequence
from pathlib import Path

from bakeoff.clients.connect import connect
from bakeoff.engine.judge_requests import asker
from bakeoff.records.sample import Options, Request
from bakeoff.records.settings import read_settings
from bakeoff_judge.audit import Pair, audit_judge, read_pairs
from bakeoff_judge.record import digest
from bakeoff_judge.rubric import Ask, Question, Reply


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


async def compare(ask: Ask, pairs: Sequence[Pair]) -> None:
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


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="a file in LLMBar's format")
    parser.add_argument("--endpoint", required=True, metavar="URL")
    parser.add_argument("--model", required=True, metavar="NAME")
    parser.add_argument("--shortest", type=int, metavar="N", help="only the N shortest pairs")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--replies", type=Path, metavar="FILE", help="keep and reuse replies")
    args = parser.parse_args()

    pairs = read_pairs(args.pairs.name, args.pairs.read_bytes())
    by_length = sorted(pairs, key=lambda pair: len(pair.prompt + pair.better + pair.worse))
    options = Options(num_ctx=4096, num_thread=args.threads)
    base = Request(model=args.model, messages=(), max_tokens=1, options=options, think=False)
    async with connect(args.endpoint, read_settings()) as client:
        ask = remembering(asker(client, base, 1), args.model, args.replies)
        await compare(ask, by_length[: args.shortest])


if __name__ == "__main__":
    asyncio.run(main())
