"""`tool_call` and `no_tool_call`. A case's calls are graded together, in `calls`."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue

from bakeoff_judge.checks.base import BaseCheck, Label, Reply, shorten
from bakeoff_judge.checks.limits import require_bounded
from bakeoff_judge.checks.reading.arguments import describe, require_rules

Arguments = Annotated[
    dict[str, JsonValue], BeforeValidator(require_bounded), AfterValidator(require_rules)
]


class ToolCallCheck(BaseCheck):
    """One call. With several, each needs a call of its own, in any order, and none is spare."""

    type: Literal["tool_call"] = "tool_call"
    name: Label
    arguments: Arguments | None = Field(
        None, description="Left out: any. A value may be $one_of, $contains, $any or $optional."
    )
    ignore_punctuation: bool = Field(False, description="Compare text by BFCL's rule.")

    @property
    def demand(self) -> str:
        arguments = f" with {shorten(describe(self.arguments), 200)}" if self.arguments else ""
        return f"a call to {self.name}{arguments}"

    def problem(self, reply: Reply) -> str | None:
        return None


class NoToolCallCheck(BaseCheck):
    type: Literal["no_tool_call"] = "no_tool_call"

    @property
    def demand(self) -> str:
        return "a reply with no tool call"

    def problem(self, reply: Reply) -> str | None:
        return None
