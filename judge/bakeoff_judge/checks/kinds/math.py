"""`math`: a formula, in any form that means the same."""

import re
from typing import Literal

from pydantic import Field

from bakeoff_judge.checks.base import BaseCheck, Reply, quote, shorten
from bakeoff_judge.checks.kinds.choice import ChoiceCheck
from bakeoff_judge.checks.limits import MATH_SECONDS, MAX_FORMULA_CHARS, CannotGrade, Unsure
from bakeoff_judge.checks.reading import formulas, prose
from bakeoff_judge.checks.running.worker import Worker

_ALGEBRA = Worker("bakeoff_judge.checks.running.algebra", "comparing the formulas")
_MOST_UNMARKED = 6


class MathCheck(BaseCheck):
    """A number, expression, equation, set, interval or matrix, in LaTeX or plain text."""

    needs_own_words = True

    type: Literal["math"] = "math"
    value: str = Field(pattern=r"\S", max_length=MAX_FORMULA_CHARS)

    @property
    def demand(self) -> str:
        return f"a result equal to {shorten(self.value, 160)}"

    def problem(self, reply: Reply) -> str | None:
        key = formulas.boxed(self.value) or self.value.strip()
        if words := formulas.words_of(key):
            return ChoiceCheck(value=shorten(words, 300)).examine(reply).problem
        text = prose.ends(reply.own_words)
        if marked := formulas.boxed(text) or formulas.stated(text):
            return None if equivalent(key, [marked])[0] else shorten(marked, 160)
        if prose.refuses(text):
            return f"a refusal: {quote(text.strip())}"
        text = next(prose.before_asides(prose.before_loop(text)))
        found = formulas.formulas_in(text)[-_MOST_UNMARKED:]
        if not found:
            return None if _bare(text) == _bare(key) else f"no result in {quote(text.strip())}"
        if equivalent(key, found[-1:])[0]:
            return None
        if any(equivalent(key, [each for each in found[:-1] if each not in reply.question])):
            raise Unsure(f"the reply marks no answer, and ends with {quote(found[-1])}")
        return shorten(found[-1], 160)


def equivalent(key: str, found: list[str]) -> list[bool]:
    if all(_bare(formula) == _bare(key) for formula in found):
        return [True] * len(found)
    asked = [formulas.as_latex(each) if len(each) <= MAX_FORMULA_CHARS else "" for each in found]
    same = _ALGEBRA.call(formulas.as_latex(key), asked, cpu_seconds=MATH_SECONDS)
    if same is None:
        raise CannotGrade(f"the expected value {quote(key)} cannot be read as mathematics")
    return list(same)


def _bare(formula: str) -> str:
    return re.sub(r"\s", "", formulas.as_latex(formula[: 2 * MAX_FORMULA_CHARS]))
