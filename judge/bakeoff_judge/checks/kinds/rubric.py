"""`rubric`: a yes-or-no question about the reply, which only a judge can answer."""

from typing import Literal

from pydantic import Field

from bakeoff_judge.checks.base import BaseCheck, Reply, shorten
from bakeoff_judge.checks.limits import NeedsJudge

MAX_RUBRIC_CHARS = 4_000


class RubricCheck(BaseCheck):
    """What a good reply does, in words. The judge says whether this one does."""

    type: Literal["rubric"] = "rubric"
    value: str = Field(pattern=r"\S", max_length=MAX_RUBRIC_CHARS)

    @property
    def demand(self) -> str:
        rubric = " ".join(self.value.split()).removesuffix(".")
        return f"a reply that meets the rubric {shorten(rubric, 200)!r}"

    def problem(self, reply: Reply) -> str | None:
        raise NeedsJudge("only a judge can tell whether the reply meets the rubric")
