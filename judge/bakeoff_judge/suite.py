"""Cases and suites."""

import re
from collections import Counter, defaultdict
from functools import cached_property
from typing import Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from bakeoff_judge.checks.limits import MAX_CASES, MAX_CHECKS, MAX_PROMPT_CHARS
from bakeoff_judge.checks.options import fold, letter_of, truth_of
from bakeoff_judge.checks.shorthand import ambiguity, ambiguous_digits, check_for
from bakeoff_judge.checks.spec import Check, ChoiceCheck, Json
from bakeoff_judge.record import Record, digest

MAX_LABELS = 50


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
    checks: tuple[Check, ...] = Field((), max_length=MAX_CHECKS)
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

    @model_validator(mode="after")
    def _resolve_expected(self) -> Self:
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
        return self


class Suite(Record):
    name: str
    cases: tuple[Case, ...] = Field(min_length=1, max_length=MAX_CASES)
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
    def _complete(cls, cases: tuple[Case, ...]) -> tuple[Case, ...]:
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
        _refuse_mixed_decimal_marks(cases)
        return _with_rival_labels(cases)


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


def _refuse_mixed_decimal_marks(cases: tuple[Case, ...]) -> None:
    """Beside an expected 3,5 there is no telling what 1,234 means."""
    values = (case.expected for case in cases if isinstance(case.expected, str))
    if any(re.fullmatch(r"-?[\d.]+,\d\d?(?: ?\D{1,15})?", value.strip()) for value in values):
        for case in cases:
            if digits := ambiguous_digits(case.expected):
                raise ValueError(f"case {case.id!r}: {ambiguity(digits)}")


def _label_check(case: Case) -> ChoiceCheck | None:
    """The check that `expected` stands for, if that is a label."""
    check = case.checks[0] if case.checks else None
    if not isinstance(check, ChoiceCheck) or check.value != str(case.expected).strip():
        return None
    return None if letter_of(check.value) or truth_of(check.value) is not None else check


def _with_rival_labels(cases: tuple[Case, ...]) -> tuple[Case, ...]:
    """Labels that recur in a category are each other's rivals, and so are those in the prompt."""
    labels: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for case in cases:
        if check := _label_check(case):
            labels[case.category][fold(check.value)] += 1

    def completed(case: Case) -> Case:
        check, counts = _label_check(case), labels[case.category]
        if check is None or check.options or len(counts) > MAX_LABELS:
            return case
        own, question = fold(check.value), fold(case.question)
        rivals = [
            label
            for label, count in sorted(counts.items())
            if label != own
            and ((count > 1 and counts[own] > 1) or (own in question and label in question))
        ]
        if not rivals:
            return case
        check = check.model_copy(update={"options": (check.value, *rivals)})
        return case.model_copy(update={"checks": (check, *case.checks[1:])})

    return tuple(map(completed, cases))
