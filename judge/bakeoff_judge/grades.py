"""What checks and the judge say of an answer."""

from pydantic import Field

from bakeoff_judge.record import Record

CRITERIA = ("accuracy", "clarity", "depth", "concision", "examples")


class CheckResult(Record):
    passed: bool | None = Field(description="Null when the check could not be run: ungraded.")
    reason: str


class Marks(Record):
    """Each from 1 to 5; fractional when weighted by token probabilities."""

    accuracy: float = Field(ge=1, le=5)
    clarity: float = Field(ge=1, le=5)
    depth: float = Field(ge=1, le=5)
    concision: float = Field(ge=1, le=5)
    examples: float = Field(ge=1, le=5)

    @property
    def score(self) -> float:
        """The mean mark on a scale from 0 to 100."""
        marks: list[float] = [getattr(self, criterion) for criterion in CRITERIA]
        return (sum(marks) / len(marks) - 1) * 25


class Token(Record):
    """One that a model wrote, with those that it might have written there."""

    token: str
    alternatives: dict[str, float] = Field(description="Log probability by token.")


class Judgement(Record):
    marks: Marks | None = Field(description="Null when ungraded; the reason then says why.")
    reason: str
    weighted: bool = False
    raw: str | None = Field(None, description="The judge's reply, kept when it was unreadable.")


class JudgeAudit(Record):
    """How often a judge prefers the better answer of labelled pairs. A tie is not right."""

    source: str
    pairs: int
    right: int
    tied: int
    ungraded: int
    longer_right: int = Field(description="Pairs that 'the longer answer wins' gets right.")
    trusted: bool
