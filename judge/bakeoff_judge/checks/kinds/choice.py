"""`choice`: the letter, yes or no, or label that the reply settles on."""

import re
from typing import Literal

from pydantic import (
    Field,
    field_validator,
)

from bakeoff_judge.checks.base import BaseCheck, Finding, Label, Reply, quote, shorten
from bakeoff_judge.checks.limits import Unsure
from bakeoff_judge.checks.reading import prose
from bakeoff_judge.checks.reading.choices import ChoiceReader
from bakeoff_judge.checks.reading.moments import given_instead, respelled
from bakeoff_judge.checks.reading.options import letter_of, truth_of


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

    def missed(self, found: str) -> Finding:
        return Finding(found, chosen="" if self.is_among_labels else None)

    @property
    def is_among_labels(self) -> bool:
        return not letter_of(self.value) and bool(self.options or truth_of(self.value) is not None)

    def examine(self, reply: Reply) -> Finding:
        if reply.own_words.strip() == self.value:
            return self._finding(None, self.value)
        reader = ChoiceReader(self.value, self.options, self.also, prose.tidy(reply.question))
        text = re.sub(r"\b(is|are|was)n't\b", r"\1 not", prose.tidy(reply.own_words))
        spelt = respelled(text, reader.right, reader.question)
        chosen = reader.answer(spelt)
        if chosen == [reader.right]:
            is_marked = any(prose.statements(spelt))
            other = None if is_marked else given_instead(spelt, reader.right, reader.question)
            return self._finding(other and quote(other), other or self.value)
        if reader.right in reader.doubts:
            raise Unsure(f"{quote(text)} marks no answer, and may mean {quote(self.value)}")
        if len(chosen) > 1:
            return self.missed(f"no single answer, but {quote(*chosen[:6])}")
        if chosen:
            return self._finding(quote(chosen[0]), chosen[0])
        lead = "a refusal:" if prose.refuses(text) else "no such answer in"
        return self.missed(f"{lead} {quote(text)}")

    def _finding(self, problem: str | None, chosen: str) -> Finding:
        return Finding(problem, chosen=chosen if self.is_among_labels else None)
