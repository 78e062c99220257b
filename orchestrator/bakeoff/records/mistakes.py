"""Where an entrant is wrong: in which fields of its JSON, and on which labels."""

from pydantic import Field

from bakeoff_judge.record import Record


class FieldScore(Record):
    name: str = Field(description="Its path, as in `address.city`.")
    score: float = Field(description="The share of answers in which it is right, from 0 to 100.")
    graded: int


class LabelScore(Record):
    """One row of a confusion matrix."""

    name: str
    recall: float = Field(description="The share of its cases that got it, from 0 to 100.")
    graded: int
    given: dict[str, int] = Field(description="Its cases by the label that they got.")
    unlabelled: int = Field(description="Its cases that got no label, or several.")


class Confusion(Record):
    """Labels that are each other's rivals."""

    labels: tuple[LabelScore, ...]
