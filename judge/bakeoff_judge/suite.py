"""Cases and suites."""

from functools import cached_property

from pydantic import Field, JsonValue

from bakeoff_judge.checks.spec import Check
from bakeoff_judge.record import Record, digest

MAX_CASES = 20_000


class Case(Record):
    id: str
    prompt: str
    category: str = "general"
    system: str | None = None
    expected: JsonValue = None
    reference: str | None = None
    max_tokens: int | None = Field(None, ge=1, le=32_768)
    checks: tuple[Check, ...] = ()
    follows: str | None = Field(None, description="The case whose conversation this continues.")


class Suite(Record):
    name: str
    cases: tuple[Case, ...] = Field(min_length=1, max_length=MAX_CASES)
    built_in: bool = Field(False, description="Built-in prompts are public; all others private.")

    @cached_property
    def hash(self) -> str:
        return digest([case.model_dump(mode="json", exclude_none=True) for case in self.cases])
