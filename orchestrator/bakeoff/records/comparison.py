"""What changed between two runs."""

from typing import Literal

from pydantic import Field

from bakeoff_judge.record import Record

Figure = Literal["tps", "ttft_ms", "quality", "usable_ctx"]


class Shift(Record):
    measure: Figure
    before: float | None
    after: float | None
    outcome: Literal["better", "worse", "noise", "unknown"]
    sentence: str


class Flip(Record):
    case_id: str
    prompt: str = Field(description="Its start, on one line.")
    passes_now: bool


class Change(Record):
    """Something other than the results that differs, such as the driver or a digest."""

    what: str
    before: str | None
    after: str | None


class EntrantComparison(Record):
    name: str
    changes: tuple[Change, ...]
    shifts: tuple[Shift, ...]
    flips: tuple[Flip, ...]
    notes: tuple[str, ...]
    failure: str | None = Field(description="Why it fails now, though it was measured before.")
    regressed: bool


class Comparison(Record):
    before: str
    after: str
    sentence: str
    regressed: bool
    not_compared: tuple[str, ...] = Field(description="With any of these it is no all-clear.")
    notes: tuple[str, ...]
    same_fingerprint: bool
    changes: tuple[Change, ...]
    entrants: tuple[EntrantComparison, ...]
    only_before: tuple[str, ...]
    only_after: tuple[str, ...]
