"""How an entrant stands beside the reference."""

from typing import Literal

from pydantic import Field

from bakeoff_judge.record import Record

Nearness = Literal["close_enough", "too_few_cases", "not_close_enough"]


class Closeness(Record):
    """On the cases graded for both. Close enough: the whole interval is above minus `within`."""

    reference: str
    within: float
    outcome: Nearness
    difference: float = Field(description="Its Quality minus the reference's, in points.")
    low: float
    high: float
    confidence: float = Field(description="Of `low` to `high`: 0.95, or more for many entrants.")
    cases: int
    more_cases: int | None = Field(description="About how many would settle it, if any would.")
