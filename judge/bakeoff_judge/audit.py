"""Whether a judge can tell a good answer from a bad one."""

import asyncio
import json
import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files

from pydantic import JsonValue

from bakeoff_judge.checks.limits import MAX_PROMPT_CHARS
from bakeoff_judge.errors import InputError
from bakeoff_judge.grades import JudgeAudit
from bakeoff_judge.importers.reading import read_document
from bakeoff_judge.record import Record
from bakeoff_judge.rubric import Ask, judge_answer
from bakeoff_judge.suite import Case

BUILT_IN_SOURCE = "the built-in, model-labelled set"
MAX_PAIRS = 2_000
# On fewer, luck would too often take a fair judge for a poor one.
PAIRS_FOR_STANDING = 30
# How often a judge that marks at random may pass.
MAX_LUCK = 0.05
_SHUFFLES = 2_000
# So few are judged in turn: each further slot of a server would have to read the rubric again.
_FEW_ANSWERS = 8


class Pair(Record):
    prompt: str
    better: str
    worse: str
    reference: str | None = None


_Answer = tuple[str, str | None, str]  # prompt, reference and text


def built_in_pairs(short: bool) -> tuple[Pair, ...]:
    """Model-labelled. The short form, cheap enough to run unasked, pairs up just eight answers."""
    sets = json.loads(files("bakeoff_judge").joinpath("pairs.json").read_bytes())
    plain = tuple(
        Pair(prompt=row["prompt"], better=better, worse=worse)
        for row in sets["short"]
        for better in row["better"]
        for worse in row["worse"]
    )
    return plain if short else plain + tuple(map(Pair.model_validate, sets["harder"]))


def read_pairs(filename: str, data: bytes) -> tuple[Pair, ...]:
    """LLMBar's format: a list of `input`, `output_1`, `output_2` and `label`, the better one."""
    document = read_document(filename, data)
    rows = document if isinstance(document, list) else [document]
    if not 0 < len(rows) <= MAX_PAIRS:
        raise InputError(f"{filename} holds {len(rows):,} pairs; give from 1 to {MAX_PAIRS:,}")
    return tuple(_pair(f"{filename}, pair {n}", row) for n, row in enumerate(rows, start=1))


def _pair(place: str, row: JsonValue) -> Pair:
    fields = {key.lower(): value for key, value in row.items()} if isinstance(row, dict) else {}

    def text(name: str) -> str:
        value = fields.get(name)
        if not isinstance(value, str):
            raise InputError(
                f'{place} has no text for "{name}"; each pair needs "input", "output_1", '
                '"output_2" and "label"'
            )
        if len(value) > MAX_PROMPT_CHARS:
            raise InputError(f'{place}: shorten "{name}" to {MAX_PROMPT_CHARS:,} characters')
        return value

    prompt, first, second = text("input"), text("output_1"), text("output_2")
    if not prompt.strip():
        raise InputError(f'{place}: "input" is empty; give the prompt that the outputs answer')
    label = str(fields.get("label")).strip().removesuffix(".0")
    if label not in ("1", "2"):
        raise InputError(f'{place}: set "label" to 1 or 2, the number of the better output')
    better, worse = (first, second) if label == "1" else (second, first)
    reference = text("reference") if fields.get("reference") else None
    return Pair(prompt=prompt, better=better, worse=worse, reference=reference)


async def audit_judge(
    ask: Ask,
    pairs: Sequence[Pair],
    *,
    source: str,
    prompt: str | None = None,
    on_pair: Callable[[], None] | None = None,
) -> JudgeAudit:
    """Each answer is marked alone, as in a run, and once. `ask` must limit concurrency."""
    contests = [
        ((p.prompt, p.reference, p.better), (p.prompt, p.reference, p.worse)) for p in pairs
    ]
    answers = dict.fromkeys(answer for contest in contests for answer in contest)
    turn = asyncio.Semaphore(1 if len(answers) <= _FEW_ANSWERS else len(answers))

    async def score(task: str, reference: str | None, text: str) -> float | None:
        case = Case(id="pair", prompt=task, reference=reference)
        async with turn:
            marks = (await judge_answer(ask, case, text, prompt=prompt, explain=False)).marks
        return round(marks.score, 6) if marks else None

    scoring = {answer: asyncio.create_task(score(*answer)) for answer in answers}
    scores = {}
    try:
        for contest in contests:
            for answer in contest:
                if (points := await scoring[answer]) is not None:
                    scores[answer] = points
            if on_pair:
                on_pair()
    finally:
        # Not a TaskGroup, which would wrap the exceptions of `ask` in a group.
        for task in scoring.values():
            task.cancel()
        await asyncio.gather(*scoring.values(), return_exceptions=True)

    graded = [(better, worse) for better, worse in contests if {better, worse} <= scores.keys()]
    leads = [scores[better] - scores[worse] for better, worse in graded]
    right = _wins(graded, scores)
    return JudgeAudit(
        source=source,
        pairs=len(pairs),
        right=right,
        tied=leads.count(0),
        ungraded=len(pairs) - len(graded),
        longer_right=sum(len(pair.better) > len(pair.worse) for pair in pairs),
        trusted=right > len(pairs) / 2
        and await asyncio.to_thread(_luck, graded, scores) <= MAX_LUCK,
    )


def _wins(contests: Sequence[tuple[_Answer, _Answer]], scores: Mapping[_Answer, float]) -> int:
    return sum(scores[better] > scores[worse] for better, worse in contests)


def _luck(contests: Sequence[tuple[_Answer, _Answer]], scores: Mapping[_Answer, float]) -> float:
    """How often the same scores do as well when dealt at random among each prompt's answers.

    A sign test would flatter the judge, because pairs may share answers.
    """
    by_prompt = defaultdict(list)
    for answer in scores:
        by_prompt[answer[:2]].append(answer)
    chance, right, as_good = random.Random(0), _wins(contests, scores), 0
    for _ in range(_SHUFFLES):
        dealt = {
            answer: scores[other]
            for answers in by_prompt.values()
            for answer, other in zip(answers, chance.sample(answers, len(answers)), strict=True)
        }
        as_good += _wins(contests, dealt) >= right
    return as_good / _SHUFFLES
