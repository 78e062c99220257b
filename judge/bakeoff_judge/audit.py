"""Whether a judge can tell a good answer from a bad one."""

import asyncio
import json
import math
from collections.abc import Callable, Sequence
from importlib.resources import files

from bakeoff_judge.grades import JudgeAudit
from bakeoff_judge.record import Record
from bakeoff_judge.rubric import Ask, judge_answer
from bakeoff_judge.suite import Case

# In points of 100: the median lead of the better answer, below which marks say nothing.
MIN_LEAD = 5
# The most often that a judge which tosses a coin may pass.
MAX_LUCK = 0.05


class Pair(Record):
    prompt: str
    better: str
    worse: str
    reference: str | None = None


def built_in_pairs(short: bool) -> tuple[Pair, ...]:
    """Model-labelled. The short form is cheap enough to run unasked."""
    sets = json.loads(files("bakeoff_judge").joinpath("pairs.json").read_bytes())
    rows = sets["short"] if short else sets["short"] + sets["harder"]
    return tuple(Pair.model_validate(row) for row in rows)


async def audit_judge(
    ask: Ask,
    pairs: Sequence[Pair],
    *,
    source: str,
    prompt: str | None = None,
    on_pair: Callable[[], None] | None = None,
) -> JudgeAudit:
    """Pairs are judged all at once, so `ask` must limit concurrency. `on_pair` follows each."""

    async def lead(pair: Pair) -> float | None:
        case = Case(id="pair", prompt=pair.prompt, reference=pair.reference)
        better = (await judge_answer(ask, case, pair.better, prompt=prompt)).marks
        worse = (await judge_answer(ask, case, pair.worse, prompt=prompt)).marks
        if on_pair:
            on_pair()
        return round(better.score - worse.score, 6) if better and worse else None

    tasks = [asyncio.ensure_future(lead(pair)) for pair in pairs]
    try:
        leads = await asyncio.gather(*tasks)
    finally:
        # Not a TaskGroup, which would wrap the caller's own exception in a group.
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    graded = [points for points in leads if points is not None]
    right = sum(points > 0 for points in graded)
    luck = sum(math.comb(len(pairs), n) for n in range(right, len(pairs) + 1)) / 2 ** len(pairs)
    return JudgeAudit(
        source=source,
        pairs=len(pairs),
        right=right,
        tied=graded.count(0),
        ungraded=len(pairs) - len(graded),
        longer_right=sum(len(pair.better) > len(pair.worse) for pair in pairs),
        trusted=luck <= MAX_LUCK and sorted(graded)[len(graded) // 2] >= MIN_LEAD,
    )
