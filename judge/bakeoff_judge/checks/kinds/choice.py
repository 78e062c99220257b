"""`choice`: the letter, yes or no, or label that the reply settles on."""

import re
from typing import Literal

from pydantic import (
    Field,
    field_validator,
)

from bakeoff_judge.checks.base import BaseCheck, Label, Reply, quote, shorten
from bakeoff_judge.checks.reading import prose
from bakeoff_judge.checks.reading.choices import ChoiceReader
from bakeoff_judge.checks.reading.moments import respelled


class ChoiceCheck(BaseCheck):
    """The letter, yes or no, label or short phrase that the reply settles on."""

    needs_own_words = True

    type: Literal["choice"] = "choice"
    value: Label
    options: tuple[Label, ...] = Field((), max_length=200, description="All that may be chosen.")
    also: tuple[Label, ...] = Field((), max_length=200, description="Other names for the value.")

    @field_validator("value", mode="before")
    @classmethod
    def _spell_truth(cls, value: object) -> object:
        # YAML reads a bare yes or no as a boolean.
        return ("yes" if value else "no") if isinstance(value, bool) else value

    @property
    def demand(self) -> str:
        also = f" (or {shorten(quote(*self.also))})" if self.also else ""
        among = f" out of {shorten(quote(*self.options), 160)}" if self.options else ""
        return f"the answer {quote(self.value)}{also}{among}"

    def problem(self, reply: Reply) -> str | None:
        if reply.own_words.strip() == self.value:
            return None
        reader = ChoiceReader(self.value, self.options, self.also, prose.tidy(reply.question))
        text = re.sub(r"\b(is|are|was)n't\b", r"\1 not", prose.tidy(reply.own_words))
        chosen = reader.answer(respelled(text, reader.right, reader.question))
        if chosen == [reader.right]:
            return None
        if len(chosen) > 1:
            return f"no single answer, but {quote(*chosen[:6])}"
        if chosen:
            return quote(chosen[0])
        return f"{'a refusal:' if prose.refuses(text) else 'no such answer in'} {quote(text)}"
