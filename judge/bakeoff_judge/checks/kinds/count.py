"""`count`: the length of the reply."""

import re
from typing import Literal, Self

from pydantic import (
    Field,
    model_validator,
)

from bakeoff_judge.checks.base import BaseCheck, Reply
from bakeoff_judge.checks.reading.lazy import lazy
from bakeoff_judge.checks.reading.prose import unfence

_ABBREVIATIONS = lazy(
    r"\b(?:Mrs?|Ms|Dr|Prof|St|Jr|Sr|vs|Inc|Ltd|approx|ca|bzw|e\.g|i\.e|z\. ?B)\.|\b(?:[A-Z]\.){2,9}"
    r"|\b[ap]\.m\.(?= [a-z])|\betc\.(?= [a-z])|^[ #*]{0,8}\d{1,3}\.",
    re.M,
)


class CountCheck(BaseCheck):
    """The length of the reply. Both bounds are inclusive."""

    type: Literal["count"] = "count"
    unit: Literal["characters", "words", "sentences", "lines", "paragraphs", "bullets", "numbered"]
    min: int | None = Field(None, ge=0)
    max: int | None = Field(None, ge=0)

    @model_validator(mode="after")
    def _require_bounds(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("a count needs min, max or both")
        if self.max is not None and (self.min or 0) > self.max:
            raise ValueError("a count's min is above its max; swap them")
        return self

    @property
    def demand(self) -> str:
        unit = "numbered items" if self.unit == "numbered" else self.unit
        if self.min == self.max:
            return f"exactly {self.min} {unit}"
        if self.max is None:
            return f"at least {self.min} {unit}"
        return f"{self.min} to {self.max} {unit}" if self.min else f"at most {self.max} {unit}"

    def problem(self, reply: Reply) -> str | None:
        found = count(self.unit, reply.text.strip())
        too_many = self.max is not None and found > self.max
        return str(found) if too_many or found < (self.min or 0) else None


def count(unit: str, text: str) -> int:
    lines = [line.strip() for line in unfence(text).splitlines()]
    match unit:
        case "characters":
            return len(text)
        case "words":
            unnumbered = (re.sub(r"^\d{1,3}[.)] ", "", line) for line in lines)
            return sum(
                any(map(str.isalnum, w)) for line in unnumbered for w in re.split(r"\s|—", line)
            )
        case "sentences":
            parts = re.split(r"[.!?][\"'”’)*]{0,3}\s|[。！？]", _ABBREVIATIONS.sub("", text))
            return sum(any(map(str.isalpha, part)) for part in parts)
        case "lines":
            return sum(map(bool, lines))
        case "paragraphs":
            return sum(any(map(str.isalnum, part)) for part in "\n".join(lines).split("\n\n"))
        case "bullets":
            return sum(
                bool(re.match(r"[-*+]\s+[^\s*-]|[-*+]\s+\*\*?\w|[•・]", line)) for line in lines
            )
        case _:
            return sum(bool(re.match(r"\*{0,2}\d{1,3}[.)](?!\d)", line)) for line in lines)
