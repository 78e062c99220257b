"""`letter_case`: all lower case, or all capitals."""

from typing import Literal

from bakeoff_judge.checks.base import BaseCheck, Reply, quote


class LetterCaseCheck(BaseCheck):
    type: Literal["letter_case"] = "letter_case"
    value: Literal["lower", "upper"]

    @property
    def demand(self) -> str:
        return f"{self.value} case only"

    def problem(self, reply: Reply) -> str | None:
        if reply.text.islower() if self.value == "lower" else reply.text.isupper():
            return None
        is_wrong = str.isupper if self.value == "lower" else str.islower
        word = next((word for word in reply.text.split() if any(map(is_wrong, word))), None)
        return quote(word) if word else "no letters that have a case"
