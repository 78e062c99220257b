"""`python`: code, by its tests."""

from typing import Literal

from pydantic import Field

from bakeoff_judge.checks.base import BaseCheck, Reply, Text
from bakeoff_judge.checks.limits import MAX_PROMPT_CHARS
from bakeoff_judge.checks.running.python.extract import Task
from bakeoff_judge.checks.running.python.sandbox import code_problem


class PythonCheck(BaseCheck):
    """The reply's code, run against tests in a sandbox."""

    type: Literal["python"] = "python"
    tests: Text = Field(description="Assertions, or HumanEval's `def check(candidate)`.")
    entry_point: str | None = Field(None, pattern=r"^[^\W\d]\w*$", description="Function to test.")
    prelude: str = Field(
        "",
        max_length=MAX_PROMPT_CHARS,
        description="Code that the prompt gave: imports, helpers, the signature to complete.",
    )

    @property
    def demand(self) -> str:
        subject = f"a Python function {self.entry_point}" if self.entry_point else "Python code"
        return f"{subject} that passes the tests"

    def problem(self, reply: Reply) -> str | None:
        return code_problem(Task(self.tests, self.entry_point, self.prelude), reply.text)
