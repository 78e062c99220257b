"""`unsupported`: a check that stands for another tool's."""

from typing import Literal

from bakeoff_judge.checks.base import BaseCheck, Reply, Text, quote
from bakeoff_judge.checks.limits import CannotGrade


class UnsupportedCheck(BaseCheck):
    """A check from another tool that cannot be run here. It never passes."""

    type: Literal["unsupported"] = "unsupported"
    name: Text

    @property
    def demand(self) -> str:
        return f"the check {quote(self.name)}"

    def problem(self, reply: Reply) -> str | None:
        raise CannotGrade(f"{self.demand} cannot be run")
