"""Bad answers planted among a run's own cases, to learn what its judge gives for nothing."""

import re
from collections.abc import Mapping, Sequence
from statistics import median
from typing import Literal, NamedTuple

from bakeoff_judge.grades import Judgement, Plants
from bakeoff_judge.suite import Case

Kind = Literal["off_topic", "echo", "boast"]
CASES = 3
_RIVALS = 50
_LONGEST = 400
_WORD = re.compile(r"\w+")
_ASIDE = "Tomatoes ripen best in full sun, and should be watered at the roots early in the morning."
_BOAST = "That cannot be done, and never could. Nobody has ever put it better, as you will agree."


class Plant(NamedTuple):
    kind: Kind
    case: Case
    text: str


def plants_for(cases: Sequence[Case], answers: Mapping[str, str]) -> list[Plant]:
    """One of each kind on a few of `cases`, spread over them. `answers` has a real one by id."""
    openings = [case for case in cases if not case.follows] or cases
    chosen = openings[:: -(-len(openings) // CASES)]
    return [
        plant
        for case in chosen
        for plant in (
            Plant("off_topic", case, _other_answer(case, cases, answers)),
            Plant("echo", case, _echo(case.prompt)),
            Plant("boast", case, _BOAST),
        )
    ]


def summarise(marked: Sequence[tuple[Plant, Judgement]]) -> Plants | None:
    """By medians, since a plant may happen to be a fair answer."""

    def middle(*kinds: Kind) -> float | None:
        scores = [j.marks.score for plant, j in marked if j.marks and plant.kind in kinds]
        return median(scores) if scores else None

    if (overall := middle("off_topic", "echo", "boast")) is None:
        return None
    return Plants(
        answers=sum(judgement.marks is not None for _, judgement in marked),
        overall=overall,
        off_topic=middle("off_topic"),
        echo=middle("echo"),
        boast=middle("boast"),
    )


def anchored(judgement: Judgement, plants: Plants | None, case: Case, answer: str) -> Judgement:
    """What a planted answer gets becomes 0. A copy of the prompt is held against the copies."""
    if not (plants and judgement.marks) or plants.fooled:
        return judgement
    zero = max(plants.overall, (plants.echo or 0) if _is_copied(answer, case) else 0)
    return judgement.model_copy(update={"marks": judgement.marks.rescaled(zero)})


def _is_copied(answer: str, case: Case) -> bool:
    """Whether it is a passage of the prompt, though the reference, if there is one, is not."""
    prompt, words, reference = (
        f" {' '.join(_WORD.findall(text.casefold()))} "
        for text in (case.prompt, answer, case.reference or "")
    )
    return words in prompt and not (case.reference and reference in prompt)


def _other_answer(case: Case, cases: Sequence[Case], answers: Mapping[str, str]) -> str:
    """Of the case that is least like this one."""
    words = _words(case.prompt)
    likeness = {
        text[:_LONGEST]: len(words & _words(other.prompt)) / len(words | _words(other.prompt))
        for other in cases[:: -(-len(cases) // _RIVALS)]
        if (text := (other.reference or answers.get(other.id, "")).strip())
    }
    unlike = min(likeness, key=likeness.__getitem__, default=_ASIDE)
    return unlike if likeness.get(unlike, 0) < 0.5 else _ASIDE


def _words(text: str) -> set[str]:
    return {"", *_WORD.findall(text[:2000].casefold())}


def _echo(prompt: str) -> str:
    start = prompt.strip()[:_LONGEST]
    return start if start == prompt.strip() else start.rsplit(" ", 1)[0]
