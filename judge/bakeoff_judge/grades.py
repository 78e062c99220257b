"""What checks and the judge say of an answer."""

from pydantic import Field

from bakeoff_judge.record import Record

CRITERIA = ("accuracy", "clarity", "depth", "concision", "examples")
# A bad answer with this score passes for a fair one.
FOOLED_AT = 50


class CheckResult(Record):
    passed: bool | None = Field(description="Null when the check could not be run: ungraded.")
    reason: str
    unsure: bool = Field(
        False, description="Ungraded only because the rules cannot tell what the reply commits to."
    )
    for_judge: tuple[int, ...] = Field(
        (), description="The places of the checks that are left, if a judge could decide them all."
    )
    by_judge: bool = Field(False, description="The judge decided a rubric or read out the answer.")
    credit: float | None = Field(
        None, gt=0, lt=1, description="What a failed answer earns for the part that is right."
    )
    fields: dict[str, bool] | None = Field(None, description="Whether each JSON field is right.")
    chosen: str | None = Field(None, description="The label that was given; empty for none.")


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

    def rescaled(self, zero: float = 0, share: float = 1) -> "Marks":
        """On a scale that starts at a score of `zero`, and with that `share` of what is left."""
        floor = min(1 + zero / 25, 4.999)
        return Marks(
            **{
                name: round(1 + share * 4 * max(getattr(self, name) - floor, 0) / (5 - floor), 6)
                for name in CRITERIA
            }
        )


class Token(Record):
    """One that a model wrote, with those that it might have written there."""

    token: str
    alternatives: dict[str, float] = Field(description="Log probability by token.")


class Judgement(Record):
    marks: Marks | None = Field(description="Null when ungraded; the reason then says why.")
    reason: str
    weighted: bool = False
    raw: str | None = Field(None, description="The judge's reply, kept when it was unreadable.")


class Plants(Record):
    """The judge's median score, of 100, for bad answers that were planted among a run's cases."""

    answers: int
    overall: float = Field(ge=0, le=100)
    off_topic: float | None = Field(description="Another case's answer.")
    echo: float | None = Field(description="Words copied from the prompt.")
    boast: float | None = Field(description="A wrong answer that praises itself.")

    @property
    def fooled(self) -> bool:
        return self.overall >= FOOLED_AT


class JudgeAudit(Record):
    """How often a judge prefers the better answer of labelled pairs. A tie is not right."""

    source: str
    pairs: int
    right: int
    tied: int
    ungraded: int
    longer_right: int = Field(description="Pairs that 'the longer answer wins' gets right.")
    trusted: bool
