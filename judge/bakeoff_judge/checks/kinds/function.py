"""`function`: stands for the user's own Python function. It names no file, so can run nothing."""

from typing import Literal

from pydantic import Field

from bakeoff_judge.checks.base import BaseCheck, Finding, Label, Reply
from bakeoff_judge.checks.limits import CannotGrade


class FunctionCheck(BaseCheck):
    """Graded only where the function is given again, as `--grader`."""

    type: Literal["function"] = "function"
    name: Label
    digest: str = Field("", max_length=64, description="Of its code: runs with other code differ.")

    @property
    def demand(self) -> str:
        return f"a pass from the function {self.name}"

    def examine(self, reply: Reply) -> Finding:
        if reply.ask_function is None:
            raise CannotGrade(f"only the function {self.name} grades this; give it as --grader")
        return reply.ask_function()
