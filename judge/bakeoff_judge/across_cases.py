"""What a suite's expected values say about each other."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from pydantic import JsonValue

from bakeoff_judge.checks.reading.options import fold, letter_of, truth_of
from bakeoff_judge.checks.shorthand import ambiguity, ambiguous_digits
from bakeoff_judge.checks.spec import ChoiceCheck

if TYPE_CHECKING:
    from bakeoff_judge.suite import Case

MAX_LABELS = 50
_DECIMAL_COMMA = re.compile(r"-?\d+(?P<grouped>(?:[. ]\d{3})*),\d\d?(?P<unit> ?\D{1,15})?$")


def doubted_marks(keys: Iterable[JsonValue]) -> str:
    """The marks that have two meanings in 1.234 and 1,234, given the other keys.

    A stray 2,4 may be a list, which is too little to doubt 18,500.
    """
    found = {m for key in keys if isinstance(key, str) and (m := _DECIMAL_COMMA.match(key.strip()))}
    is_sure = len({m[0] for m in found}) > 2 or any(m["grouped"] or m["unit"] for m in found)
    return ".," if is_sure else "." if found else ""


def refuse_mixed_decimal_marks(cases: tuple[Case, ...]) -> None:
    if marks := doubted_marks(case.expected for case in cases):
        for case in cases:
            if (digits := ambiguous_digits(case.expected)) and digits[-4] in marks:
                raise ValueError(f"case {case.id!r}: {ambiguity(digits)}")


def _label_check(case: Case) -> ChoiceCheck | None:
    """The check that `expected` stands for, if that is a label."""
    check = case.checks[0] if case.checks else None
    if not isinstance(check, ChoiceCheck) or check.value != str(case.expected).strip():
        return None
    return None if letter_of(check.value) or truth_of(check.value) is not None else check


def with_rival_labels(cases: tuple[Case, ...]) -> tuple[Case, ...]:
    """Labels that recur in a category are each other's rivals, and so are those in the prompt."""
    labels: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for case in cases:
        if check := _label_check(case):
            labels[case.category][fold(check.value)] += 1

    def completed(case: Case) -> Case:
        check, counts = _label_check(case), labels[case.category]
        if check is None or check.options or len(counts) > MAX_LABELS:
            return case
        own, question = fold(check.value), fold(case.question)
        rivals = [
            label
            for label, count in sorted(counts.items())
            if label != own
            and ((count > 1 and counts[own] > 1) or (own in question and label in question))
        ]
        if not rivals:
            return case
        check = check.model_copy(update={"options": (check.value, *rivals)})
        return case.model_copy(update={"checks": (check, *case.checks[1:])})

    return tuple(map(completed, cases))
