"""`regex`: a pattern that matches the reply, or does not."""

from typing import Annotated, Literal

from pydantic import AfterValidator, AliasChoices, Field

from bakeoff_judge.checks.base import BaseCheck, Reply, quote, shorten
from bakeoff_judge.checks.limits import require_pattern
from bakeoff_judge.checks.reading.prose import unfence
from bakeoff_judge.checks.running.patterns import search


class RegexCheck(BaseCheck):
    """A pattern found anywhere in the reply. Flags go inline, as in `(?im)`."""

    type: Literal["regex"] = "regex"
    value: Annotated[str, Field(min_length=1), AfterValidator(require_pattern)] = Field(
        validation_alias=AliasChoices("value", "pattern")
    )
    negate: bool = False

    @property
    def demand(self) -> str:
        return f"{'no' if self.negate else 'a'} match for the pattern /{shorten(self.value)}/"

    def problem(self, reply: Reply) -> str | None:
        match = search(self.value, reply.text.strip())
        if self.negate:
            return None if match is None else quote(match)
        if match is None and search(self.value, unfence(reply.text)) is None:
            return f"none in {quote(reply.text.strip())}"
        return None
