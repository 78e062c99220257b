"""Cases and suites. A case's checks are worked out once, when it is written."""

from functools import cached_property
from typing import Annotated

from pydantic import BeforeValidator, ConfigDict, Field, ValidationInfo, field_validator

from bakeoff_judge.checks.limits import MAX_CASES, MAX_CHECKS, MAX_PROMPT_CHARS
from bakeoff_judge.checks.spec import Check, Json
from bakeoff_judge.record import STORED, Record, digest


class Case(Record):
    """A prompt and how to grade its answer. A case with no checks goes to the judge."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = Field("", max_length=200, description="Its position in the suite, if left out.")
    prompt: str = Field(max_length=MAX_PROMPT_CHARS)
    category: str = Field("general", max_length=200)
    system: str | None = Field(None, max_length=MAX_PROMPT_CHARS)
    expected: Json = Field(None, description="Shorthand for the check that suits its value.")
    reference: str | None = Field(None, max_length=MAX_PROMPT_CHARS)
    max_tokens: int | None = Field(None, ge=1, le=32_768)
    checks: tuple[Check, ...] = Field((), max_length=MAX_CHECKS, fail_fast=True)
    follows: str | None = Field(None, description="The case whose conversation this continues.")

    @property
    def question(self) -> str:
        """All that the model is told."""
        return f"{self.system}\n\n{self.prompt}" if self.system else self.prompt

    @field_validator("prompt")
    @classmethod
    def _require_text(cls, prompt: str) -> str:
        if not prompt.strip():
            raise ValueError("the prompt is empty; write one or remove the case")
        return prompt

    def model_post_init(self, context: object) -> None:
        # An "after" validator would run again whenever the case is put into another record.
        if context is not STORED:
            self._resolve_expected()

    def _resolve_expected(self) -> None:
        from bakeoff_judge.checks.shorthand import check_for

        # The record is frozen for everyone else; this is still its construction.
        fields = self.__dict__
        if self.expected is None or not str(self.expected).strip():
            fields["expected"] = None
        elif (check := check_for(self.expected, self.question)) is None:
            fields["reference"] = self.reference or str(self.expected).strip()
        elif all(other.type != check.type for other in self.checks):
            if len(self.checks) == MAX_CHECKS:
                raise ValueError(f"with `expected`, it has over {MAX_CHECKS} checks; remove one")
            fields["checks"] = (check, *self.checks)


class Suite(Record):
    # Built once, or every record that holds a suite would build all the checks again.
    model_config = ConfigDict(defer_build=False)

    name: str
    cases: tuple[Case, ...] = Field(min_length=1, max_length=MAX_CASES, fail_fast=True)
    built_in: bool = Field(False, description="Built-in prompts are public; all others private.")
    ignored_columns: tuple[str, ...] = Field((), description="In the user's file, but unused.")

    @cached_property
    def hash(self) -> str:
        # Defaults are left out, so that a new optional field changes no suite's hash.
        return digest(
            [
                case.model_dump(mode="json", exclude_defaults=True)
                | {"types": [check.type for check in case.checks]}
                for case in self.cases
            ]
        )

    @field_validator("cases")
    @classmethod
    def _complete(cls, cases: tuple[Case, ...], info: ValidationInfo) -> tuple[Case, ...]:
        cases = _numbered(cases)
        positions: dict[str, int] = {}
        for position, case in enumerate(cases, 1):
            if case.id in positions:
                raise ValueError(
                    f"cases {positions[case.id]} and {position} share the id {case.id!r}; "
                    "give each its own"
                )
            if case.follows is not None and case.follows not in positions:
                raise ValueError(
                    f"case {case.id!r} follows {case.follows!r}; name a case that comes before it"
                )
            positions[case.id] = position
        if info.context is STORED:
            return cases
        from bakeoff_judge.across_cases import refuse_mixed_decimal_marks, with_rival_labels

        refuse_mixed_decimal_marks(cases)
        return with_rival_labels(cases)


def _as_stored(suite: object) -> Suite:
    # A later release's export may have more fields.
    return Suite.model_validate(suite, context=STORED, extra="ignore")


# A run's own copy: however it is read, its cases keep the checks that graded them.
StoredSuite = Annotated[Suite, BeforeValidator(_as_stored)]


def _numbered(cases: tuple[Case, ...]) -> tuple[Case, ...]:
    taken = {case.id for case in cases}

    def free_id(position: int) -> str:
        name = str(position)
        while name in taken:
            name += "b"
        return name

    return tuple(
        case if case.id else case.model_copy(update={"id": free_id(position)})
        for position, case in enumerate(cases, 1)
    )
