"""What changed between two runs, and whether anything got worse beyond noise."""

from typing import Literal

from pydantic import Field

from bakeoff_judge.record import Record


class Change(Record):
    """Something other than the results that differs, such as the driver or a digest."""

    what: str
    before: str | None
    after: str | None


class Shift(Record):
    measure: Literal["tps", "ttft_ms", "quality"]
    before: float | None
    after: float | None
    outcome: Literal["better", "worse", "noise", "unknown"]
    sentence: str


class Flip(Record):
    case_id: str
    prompt: str = Field(description="Its start, on one line.")
    passes_now: bool


class EntrantComparison(Record):
    name: str
    changes: tuple[Change, ...]
    shifts: tuple[Shift, ...]
    flips: tuple[Flip, ...]
    failure: str | None = Field(description="Why it fails now, though it was measured before.")
    regressed: bool


class Comparison(Record):
    before: str
    after: str
    sentence: str
    regressed: bool
    same_fingerprint: bool
    changes: tuple[Change, ...]
    entrants: tuple[EntrantComparison, ...]
    only_before: tuple[str, ...]
    only_after: tuple[str, ...]
