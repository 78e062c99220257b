"""The checks that a case can carry, and each one's demand in plain words."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    field_validator,
    model_validator,
)

from bakeoff_judge.checks.arguments import describe, require_rules
from bakeoff_judge.checks.instructions import DEMANDS, require_arguments
from bakeoff_judge.checks.limits import (
    MAX_PROMPT_CHARS,
    require_bounded,
    require_pattern,
    require_schema,
)
from bakeoff_judge.record import Record

# What a shared run has in place of private text, a check included.
NOT_SHARED = "(not shared)"

Json = Annotated[JsonValue, BeforeValidator(require_bounded)]
Schema = Annotated[dict[str, Any], BeforeValidator(require_bounded), AfterValidator(require_schema)]
Arguments = Annotated[
    dict[str, JsonValue], BeforeValidator(require_bounded), AfterValidator(require_rules)
]
Text = Annotated[str, Field(pattern=r"\S", max_length=MAX_PROMPT_CHARS)]
Label = Annotated[str, Field(pattern=r"\S", max_length=300)]


def shorten(text: str, limit: int = 80) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def quote(*texts: str) -> str:
    """Texts on one short line, for a message."""
    return ", ".join(repr(shorten(text)) for text in texts)


class BaseCheck(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @property
    def demand(self) -> str:
        """What is expected, as a noun phrase."""
        raise NotImplementedError


class NumberCheck(BaseCheck):
    """The number that the reply gives as its answer."""

    type: Literal["number"] = "number"
    value: Annotated[int, Field(gt=-(10**300), lt=10**300)] | float
    tolerance: float = Field(0, ge=0, description="The largest difference that still passes.")
    unit: Label | None = Field(None, description="Tells the answer from other numbers near it.")

    @property
    def demand(self) -> str:
        tolerance = f" ± {self.tolerance:g}" if self.tolerance else ""
        unit = f" ({self.unit})" if self.unit else ""
        return f"the number {str(self.value).removesuffix('.0')}{tolerance}{unit}"


class ChoiceCheck(BaseCheck):
    """The letter, yes or no, label or short phrase that the reply settles on."""

    type: Literal["choice"] = "choice"
    value: Label
    options: tuple[Label, ...] = Field((), max_length=200, description="All that may be chosen.")
    also: tuple[Label, ...] = Field((), max_length=200, description="Other names for the value.")

    @field_validator("value", mode="before")
    @classmethod
    def _spell_truth(cls, value: object) -> object:
        # YAML reads a bare yes or no as a boolean.
        return ("yes" if value else "no") if isinstance(value, bool) else value

    @property
    def demand(self) -> str:
        also = f" (or {shorten(quote(*self.also))})" if self.also else ""
        among = f" out of {shorten(quote(*self.options), 160)}" if self.options else ""
        return f"the answer {quote(self.value)}{also}{among}"


class EqualsCheck(BaseCheck):
    """The whole reply, apart from spacing, a code fence, emphasis, quotes and a full stop."""

    type: Literal["equals"] = "equals"
    value: Text
    case_sensitive: bool = False
    negate: bool = False

    @property
    def demand(self) -> str:
        lead = "anything but" if self.negate else "nothing but"
        return f"{lead} {quote(self.value)}{_case_note(self.case_sensitive)}"


class ContainsCheck(BaseCheck):
    """Text in the reply. `negate` inverts the result, so 'none of these' is `any`, negated."""

    type: Literal["contains"] = "contains"
    value: Text | Annotated[tuple[Text, ...], Field(min_length=1, max_length=200)]
    mode: Literal["all", "any"] = "all"
    where: Literal["anywhere", "start", "end"] = "anywhere"
    whole_words: bool = False
    case_sensitive: bool = False
    negate: bool = False

    @property
    def values(self) -> tuple[str, ...]:
        return (self.value,) if isinstance(self.value, str) else self.value

    @property
    def demand(self) -> str:
        verb = {"anywhere": "containing", "start": "starting with", "end": "ending with"}
        many = f"{self.mode} of " if len(self.values) > 1 else ""
        words = " as whole words" if self.whole_words else ""
        return (
            f"a reply {'not ' * self.negate}{verb[self.where]} {many}{quote(*self.values)}"
            f"{words}{_case_note(self.case_sensitive)}"
        )


class RegexCheck(BaseCheck):
    """A pattern found anywhere in the reply. Flags go inline, as in `(?im)`."""

    type: Literal["regex"] = "regex"
    value: Annotated[str, Field(min_length=1), AfterValidator(require_pattern)] = Field(
        validation_alias=AliasChoices("value", "pattern")
    )
    negate: bool = False

    @property
    def demand(self) -> str:
        return f"{'no' if self.negate else 'a'} match for the pattern /{shorten(self.value)}/"


class JsonCheck(BaseCheck):
    """Valid JSON; equal to `value` and fitting `json_schema` where they are given."""

    type: Literal["json"] = "json"
    value: Json = None
    json_schema: Schema | None = Field(None, validation_alias=AliasChoices("json_schema", "schema"))
    alone: bool = Field(False, description="No prose around it. A code fence is always allowed.")

    @property
    def demand(self) -> str:
        demand = "valid JSON"
        if self.value is not None:
            demand = f"JSON equal to {shorten(json.dumps(self.value, ensure_ascii=False), 160)}"
        if self.json_schema is not None:
            demand += " that fits the schema"
        return demand + ", with no prose around it" * self.alone


class CsvCheck(BaseCheck):
    """A table whose rows all have the same number of cells."""

    type: Literal["csv"] = "csv"
    header: tuple[str, ...] | None = Field(None, min_length=1)
    columns: int | None = Field(None, ge=1)
    rows: int | None = Field(None, ge=0, description="Not counting the header, if one is named.")
    value: tuple[tuple[str, ...], ...] | None = Field(None, description="The rows' cells.")
    delimiter: Literal[",", ";", "\t", "|"] = ","

    @property
    def demand(self) -> str:
        parts = [
            self.header and f"the header {quote(self.delimiter.join(self.header))}",
            self.columns and f"{self.columns} columns",
            self.rows is not None and f"{self.rows} rows",
            self.value and f"the rows {shorten(quote(*map(self.delimiter.join, self.value)), 160)}",
        ]
        return "CSV with " + (" and ".join(part for part in parts if part) or "even rows")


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


class LanguageCheck(BaseCheck):
    type: Literal["language"] = "language"
    value: str = Field(pattern=r"^[a-z]{2,3}$", description="An ISO 639 code, such as `de`.")

    @property
    def demand(self) -> str:
        return f"a reply in the language {self.value!r}"


class IfevalCheck(BaseCheck):
    """One IFEval instruction, under its own id and argument names, by the strict rules."""

    type: Literal["ifeval"] = "ifeval"
    instruction: str
    args: dict[str, int | str | list[str]] = Field(default_factory=dict)

    @field_validator("args", mode="before")
    @classmethod
    def _drop_unset(cls, args: object) -> object:
        # Hugging Face's copy lists every argument of every type, with nulls.
        if isinstance(args, dict):
            return {name: value for name, value in args.items() if value is not None}
        return args

    @model_validator(mode="after")
    def _require_arguments(self) -> Self:
        require_arguments(self.instruction, self.args)
        return self

    @property
    def demand(self) -> str:
        return shorten(DEMANDS[self.instruction].format(**self.args), 160)


class CountCheck(BaseCheck):
    """The length of the reply. Both bounds are inclusive."""

    type: Literal["count"] = "count"
    unit: Literal["characters", "words", "sentences", "lines", "paragraphs", "bullets", "numbered"]
    min: int | None = Field(None, ge=0)
    max: int | None = Field(None, ge=0)

    @model_validator(mode="after")
    def _require_bounds(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("a count needs min, max or both")
        if self.max is not None and (self.min or 0) > self.max:
            raise ValueError("a count's min is above its max; swap them")
        return self

    @property
    def demand(self) -> str:
        unit = "numbered items" if self.unit == "numbered" else self.unit
        if self.min == self.max:
            return f"exactly {self.min} {unit}"
        if self.max is None:
            return f"at least {self.min} {unit}"
        return f"{self.min} to {self.max} {unit}" if self.min else f"at most {self.max} {unit}"


class LetterCaseCheck(BaseCheck):
    type: Literal["letter_case"] = "letter_case"
    value: Literal["lower", "upper"]

    @property
    def demand(self) -> str:
        return f"{self.value} case only"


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


class NoToolCallCheck(BaseCheck):
    type: Literal["no_tool_call"] = "no_tool_call"

    @property
    def demand(self) -> str:
        return "a reply with no tool call"


class UnsupportedCheck(BaseCheck):
    """A check from another tool that cannot be run here. It never passes."""

    type: Literal["unsupported"] = "unsupported"
    name: Text

    @property
    def demand(self) -> str:
        return f"the check {quote(self.name)}"


Check = Annotated[
    NumberCheck
    | ChoiceCheck
    | EqualsCheck
    | ContainsCheck
    | RegexCheck
    | JsonCheck
    | CsvCheck
    | PythonCheck
    | LanguageCheck
    | IfevalCheck
    | CountCheck
    | LetterCaseCheck
    | ToolCallCheck
    | NoToolCallCheck
    | UnsupportedCheck,
    Field(discriminator="type"),
]


def describe_check(check: Check) -> str:
    if isinstance(check, UnsupportedCheck):
        if check.name == NOT_SHARED:
            return "a check that was not shared"
        return f"ungraded: {check.demand} cannot be run"
    return f"expects {check.demand}"


def _case_note(case_sensitive: bool) -> str:
    return " (case matters)" if case_sensitive else ""
