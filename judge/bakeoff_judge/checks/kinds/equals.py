"""`equals`: the whole reply is one text."""

from typing import Literal

from bakeoff_judge.checks.base import BaseCheck, Reply, Text, quote
from bakeoff_judge.checks.reading.prose import unfence
from bakeoff_judge.checks.reading.wording import WRAPPING, case_note, plain_text


class EqualsCheck(BaseCheck):
    """The whole reply, apart from spacing, a code fence, emphasis, quotes and a full stop."""

    type: Literal["equals"] = "equals"
    value: Text
    case_sensitive: bool = False
    negate: bool = False

    @property
    def demand(self) -> str:
        lead = "anything but" if self.negate else "nothing but"
        return f"{lead} {quote(self.value)}{case_note(self.case_sensitive)}"

    def problem(self, reply: Reply) -> str | None:
        def bare(text: str) -> str:
            return text.strip(WRAPPING).removesuffix(".").removesuffix("。").strip(WRAPPING)

        plain, value = (
            plain_text(unfence(text), self.case_sensitive) for text in (reply.text, self.value)
        )
        # What the value itself is wrapped in belongs to it.
        equal = value in (plain, bare(plain), plain.strip(WRAPPING), plain.strip(" *`"))
        return quote(reply.text.strip()) if equal == self.negate else None
