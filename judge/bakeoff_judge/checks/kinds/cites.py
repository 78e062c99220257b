"""`cites`: the reply names the sources that hold its answer, and no others."""

import re
from typing import Annotated, Literal

from pydantic import Field

from bakeoff_judge.checks.base import BaseCheck, Label, Reply, quote
from bakeoff_judge.checks.reading import citations, prose
from bakeoff_judge.checks.reading.wording import whole_words

_MOST_SOURCES = 500


class CitesCheck(BaseCheck):
    """Sources go by their names in the prompt, such as HR-7, 3 or handbook.pdf."""

    needs_own_words = True

    type: Literal["cites"] = "cites"
    value: Label | Annotated[tuple[Label, ...], Field(max_length=50)] = Field(
        (), description="Each must be cited. Left out: any that the prompt has in square brackets."
    )
    also: tuple[Label, ...] = Field((), max_length=50, description="These may be cited too.")

    @property
    def sources(self) -> list[str]:
        return _names((self.value,) if isinstance(self.value, str) else self.value)

    @property
    def demand(self) -> str:
        return f"a citation of {quote(*self.sources) or 'one of the sources'}"

    def problem(self, reply: Reply) -> str | None:
        text = prose.tidy(reply.own_words)
        allowed = [*self.sources, *_names(self.also)]
        offered = list(dict.fromkeys(citations.bracketed(reply.question)))[:_MOST_SOURCES]
        cited = _cited(text, [*allowed, *offered])
        if missing := [name for name in self.sources if name.casefold() not in cited]:
            lead = f"only {quote(*list(cited.values())[:5])}" if cited else f"no {quote(*missing)}"
            return f"{lead} in {quote(text)}"
        if not cited:
            return f"none in {quote(text)}"
        known = {name.casefold() for name in (allowed if self.sources else [*allowed, *offered])}
        others = [name for folded, name in cited.items() if folded not in known]
        return f"a citation of {quote(*others[:5])}" if others else None


def _names(sources: tuple[str, ...]) -> list[str]:
    return [name for source in sources for name in citations.bracketed(source) or [source.strip()]]


def _cited(text: str, names: list[str]) -> dict[str, str]:
    """The names in the text, and made-up ones of the same shape, by their folded form."""
    found = []
    if any(re.fullmatch(r"[\d.]+", name) for name in names):
        found += citations.numbered(text)
    worded = [name for name in names if not re.fullmatch(r"[\d.]+", name)]
    shapes = {_shape(name) for name in worded}
    spelt = {_squeezed(name): name for name in worded}
    in_brackets = {item.casefold() for item in citations.bracketed(text)}
    for shape in sorted(shapes):
        for mention in re.findall(shape, text, re.I):
            name = spelt.get(_squeezed(mention), mention)
            # A plain word, such as the "id" of "cite as [id]", counts only in brackets.
            if not name.isalpha() or name.casefold() in in_brackets or not name.islower():
                found.append(name)
    return {name.casefold(): name for name in found}


def _shape(name: str) -> str:
    """HR-7 stands for HR-12 and HR 7 too."""
    if not (coded := re.fullmatch(r"(.*[^\W\d_])[-_ #]?\d+", name)):
        return whole_words(name)
    return rf"{prose.START}{re.escape(coded[1])}[-_ #]?\d+{prose.END}"


def _squeezed(name: str) -> str:
    return re.sub(r"[-_ #]", "", name.casefold())
