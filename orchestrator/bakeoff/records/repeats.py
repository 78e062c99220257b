"""`--repeat`: each further answer to a case is asked and stored as a copy of that case."""

from collections.abc import Sequence

from bakeoff.records.errors import InputError
from bakeoff_judge.suite import Case

MAX_ANSWERS = 100_000


def repeat_id(case_id: str, draw: int) -> str:
    return case_id if draw == 1 else f"{case_id}#{draw}"


def with_repeats(cases: Sequence[Case], repeat: int) -> dict[str, tuple[Case, int]]:
    """By id, with the draw that each belongs to: the whole suite once, then again, and so on."""
    if len(cases) * repeat > MAX_ANSWERS:
        raise InputError(
            f"{len(cases):,} cases, {repeat} times each, pass the limit of {MAX_ANSWERS:,} "
            "answers; repeat them less often."
        )
    copies = {case.id: (case, 1) for case in cases}
    for draw in range(2, repeat + 1):
        for case in cases:
            name = repeat_id(case.id, draw)
            if name in copies:
                raise InputError(f"A repeat of case '{case.id}' is called '{name}'; rename that.")
            follows = case.follows and repeat_id(case.follows, draw)
            copies[name] = case.model_copy(update={"id": name, "follows": follows}), draw
    return copies
