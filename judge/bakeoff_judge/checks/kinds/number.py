"""`number`: the number that the reply gives as its answer."""

import re
from fractions import Fraction
from typing import Annotated, Literal

from pydantic import (
    Field,
)

from bakeoff_judge.checks.base import BaseCheck, Label, Reply, quote, shorten
from bakeoff_judge.checks.kinds.math import equivalent
from bakeoff_judge.checks.limits import Unsure
from bakeoff_judge.checks.reading import formulas, prose
from bakeoff_judge.checks.reading.numbers import Found, NumberReader
from bakeoff_judge.checks.reading.numerals import Numeral, numerals
from bakeoff_judge.checks.reading.units import is_named_in, unit_named, unit_of


class NumberCheck(BaseCheck):
    """The number that the reply gives as its answer."""

    needs_own_words = True

    type: Literal["number"] = "number"
    value: Annotated[int, Field(gt=-(10**300), lt=10**300)] | float
    tolerance: float = Field(0, ge=0, description="The largest difference that still passes.")
    unit: Label | None = Field(None, description="Tells the answer from other numbers near it.")

    @property
    def demand(self) -> str:
        tolerance = f" ± {self.tolerance:g}" if self.tolerance else ""
        unit = f" ({self.unit})" if self.unit else ""
        return f"the number {str(self.value).removesuffix('.0')}{tolerance}{unit}"

    def problem(self, reply: Reply) -> str | None:
        box = formulas.boxed(prose.ends(reply.own_words))
        if box and not self.tolerance and _is_expression(box):
            return None if equivalent(str(self.value), [box])[0] else shorten(box, 160)
        text = prose.tidy(reply.own_words)
        reader = NumberReader(text, prose.tidy(reply.question), self.unit)
        found = reader.answer()
        if found is None:
            if prose.refuses(text):
                return f"a refusal: {quote(text)}"
            return f"no number given as the answer in {quote(text)}"
        problem = self._difference(found, reader)
        if problem and not all(self._difference(other, reader) for other in reader.doubts):
            raise Unsure(f"the reply marks no answer, and ends with {problem}")
        return problem

    def _difference(self, found: Found, reader: NumberReader) -> str | None:
        sentence, chosen = found
        written = sentence[chosen[0].start : chosen[-1].end]
        unit, wanted = unit_of(sentence, chosen[-1]), reader.known_unit
        factor = Fraction(1)
        if unit and wanted and unit != wanted:
            # A question that names a unit asks for that one.
            if unit.kind != wanted.kind or is_named_in(reader.asking, wanted):
                return f"{written} in another unit, in {quote(sentence)}"
            factor = unit.size / wanted.size
        if all(_matches(numeral, factor, self) for numeral in chosen):
            return None
        return written if written == sentence else f"{written} in {quote(sentence)}"


def _is_expression(box: str) -> bool:
    """Whether a box holds more than a quantity: 3x, 5 + 2i and (4, 9) are not their first part."""
    text = re.sub(
        r"^[^=]*= ?", "", prose.tidy(re.sub(r"\\(?:text\w*|mbox|mathrm) ?\{[^{}\d]*\}|~", "", box))
    )
    if not (found := numerals(text)):
        return bool(re.search("[√π]|\\\\", text))
    before, after = text[: found[0].start], text[found[0].end :].strip()
    is_unit = unit_named(after) or re.match(r"[^\W\dπ]{2}|[^\W\dπa-z]|\^\d$|[°.]|$", after)
    return bool(re.search(r"[(\[{\\√π±^+/]", before)) or not is_unit


def _matches(numeral: Numeral, factor: Fraction, check: NumberCheck) -> bool:
    expected = Fraction(str(check.value))
    slack = Fraction(str(check.tolerance))
    if isinstance(check.value, float) and expected.denominator > 1:
        slack = max(slack, abs(expected) / 10**12)
        places = len(str(check.value).partition(".")[2])
        if numeral.is_fraction and places >= 2:
            slack = max(slack, Fraction(1, 2 * 10**places))
    return any(abs(reading * factor - expected) <= slack for reading in numeral.readings)
