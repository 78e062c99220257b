"""A run's answers as they are shown: a light grid of cases by entrants, and a case in full."""

from typing import Literal

from pydantic import Field, JsonValue

from bakeoff.records.sample import Failure
from bakeoff_judge.grades import CheckResult, Judgement
from bakeoff_judge.messages import Message, Tool
from bakeoff_judge.record import Record

Flag = Literal[
    "not_asked",
    "failed",
    "ungraded",
    "unsure",
    "empty",
    "cut_off",
    "repeated",
    "ran_out_thinking",
    "too_slow",
    "reused",
    "disputed",
    "partly_right",
]


class Cell(Record):
    grade: float | None = Field(description="From 0 to 100, as it counts in Quality.")
    flags: tuple[Flag, ...]
    stars: int | None

    @property
    def is_wrong(self) -> bool:
        return self.grade is not None and (self.grade < 50 or "partly_right" in self.flags)


class Row(Record):
    case_id: str
    prompt: str = Field(description="Its start, on one line.")
    category: str
    graded_by: Literal["checks", "judge"]
    any_failed: bool = Field(description="A request or a check failed, or a grade is under 50.")
    entrants_disagree: bool
    graders_disagree: bool
    cells: tuple[Cell, ...]


class Grid(Record):
    entrants: tuple[str, ...] = Field(description="In the plan's order, as are each row's cells.")
    rows: tuple[Row, ...]


class Answer(Cell):
    entrant: str
    text: str = Field(description="The reply, after any calls and their results.")
    messages: tuple[Message, ...] = Field((), description="Its transcript, if it has a call.")
    thinking: str
    tokens: int | None
    wait_s: float | None = Field(description="The time that it takes when asked alone.")
    check: CheckResult | None
    judgement: Judgement | None
    failure: Failure | None


class CaseDetail(Record):
    case_id: str
    prompt: str
    system: str | None
    category: str
    reference: str | None
    grading: str = Field(description="How it is graded, in words.")
    answers: tuple[Answer, ...]
    messages: tuple[Message, ...] = Field((), description="If there are more than the prompt.")
    tools: tuple[Tool, ...] = ()
    response_format: dict[str, JsonValue] | None = None

    @property
    def asked(self) -> str:
        """For a reader: the prompt or the whole conversation, and the tools on offer."""
        lines = [
            each.text if each.role == "tool" else f"{each.role.capitalize()}: {each.text}"
            for each in self.messages
        ] or [self.prompt]
        if self.tools:
            lines.append(f"Tools: {', '.join(tool.function.name for tool in self.tools)}")
        return "\n".join(lines)
