"""`contains`: text that is in the reply, or is not."""

import re
from typing import Annotated, Literal

from pydantic import Field

from bakeoff_judge.checks.base import BaseCheck, Reply, Text, quote
from bakeoff_judge.checks.reading.wording import WRAPPING, case_note, plain_text, whole_words


class ContainsCheck(BaseCheck):
    """Text in the reply. `negate` inverts the result, so 'none of these' is `any`, negated."""

    needs_own_words = True

    type: Literal["contains"] = "contains"
    value: Text | Annotated[tuple[Text, ...], Field(min_length=1, max_length=200)]
    mode: Literal["all", "any"] = "all"
    where: Literal["anywhere", "start", "end"] = "anywhere"
    whole_words: bool = False
    case_sensitive: bool = False
    negate: bool = False

    @property
    def values(self) -> tuple[str, ...]:
        return (self.value,) if isinstance(self.value, str) else self.value

    @property
    def demand(self) -> str:
        verb = {"anywhere": "containing", "start": "starting with", "end": "ending with"}
        many = f"{self.mode} of " if len(self.values) > 1 else ""
        words = " as whole words" if self.whole_words else ""
        return (
            f"a reply {'not ' * self.negate}{verb[self.where]} {many}{quote(*self.values)}"
            f"{words}{case_note(self.case_sensitive)}"
        )

    def problem(self, reply: Reply) -> str | None:
        plain = plain_text(reply.text, self.case_sensitive)

        def holds(value: str) -> bool:
            value = plain_text(value, self.case_sensitive)
            pattern = re.escape(value)
            if self.whole_words:
                pattern = whole_words(value)
            if self.where == "start":
                return any(
                    re.match(pattern, text) for text in (plain, plain.lstrip(WRAPPING + "#"))
                )
            if self.where == "end":
                tail = plain[-len(value) - 20 :]
                return bool(re.search(rf"{pattern}[{WRAPPING}.。]*$", tail))
            return bool(re.search(pattern, plain))

        present = [value for value in self.values if holds(value)]
        absent = [value for value in self.values if value not in present]
        if (not absent if self.mode == "all" else bool(present)) != self.negate:
            return None
        if self.where != "anywhere":
            return quote(reply.text.strip() if self.where == "start" else reply.text.strip()[-60:])
        return (
            quote(*present)
            if self.negate
            else f"no {quote(*absent)} in {quote(reply.text.strip())}"
        )
