"""Cases and suites. A case's checks are worked out once, when it is written."""

from functools import cache, cached_property
from itertools import islice
from typing import Annotated, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationInfo,
    field_validator,
    model_validator,
)

from bakeoff_judge.across_cases import refuse_mixed_decimal_marks, with_rival_labels
from bakeoff_judge.checks import shorthand
from bakeoff_judge.checks.limits import MAX_CASES, MAX_CHECKS, MAX_PROMPT_CHARS
from bakeoff_judge.checks.spec import Check, Json, ToolCallCheck
from bakeoff_judge.messages import (
    MAX_MESSAGES,
    MAX_TOOL_RESULTS,
    MAX_TOOLS,
    LoggedReply,
    Message,
    ResponseFormat,
    Tool,
    ToolResult,
)
from bakeoff_judge.record import STORED, Record, digest

MAX_ID_CHARS = 200
MAX_PARTS = 20


class Case(Record):
    """A prompt or messages, and how to grade the answer. With no checks, the judge does."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = Field("", max_length=MAX_ID_CHARS, description="Its position, if left out.")
    prompt: str = Field(
        max_length=MAX_PROMPT_CHARS, description="Left out with `messages`: the user's last."
    )
    category: str = Field("general", max_length=200)
    system: str | None = Field(None, max_length=MAX_PROMPT_CHARS)
    expected: Json = Field(None, description="Shorthand for the check that suits its value.")
    reference: str | None = Field(None, max_length=MAX_PROMPT_CHARS)
    max_tokens: int | None = Field(None, ge=1, le=32_768)
    checks: tuple[Check, ...] = Field((), max_length=MAX_CHECKS, fail_fast=True)
    follows: str | None = Field(None, description="The case whose conversation this continues.")
    messages: tuple[Message, ...] = Field(
        (), description="In place of `prompt`. Leading system messages move to `system`."
    )
    tools: tuple[Tool, ...] = Field((), max_length=MAX_TOOLS, fail_fast=True)
    tool_results: tuple[ToolResult, ...] = Field(
        (),
        max_length=MAX_TOOL_RESULTS,
        description="The model is asked again for as long as each of its calls has one.",
    )
    response_format: ResponseFormat | None = None
    logged: LoggedReply | None = None

    @property
    def conversation(self) -> tuple[Message, ...]:
        """What is sent after the system prompt."""
        return self.messages or (Message(role="user", content=self.prompt),)

    @property
    def question(self) -> str:
        """All that the model is told in words."""
        told = [message.content for message in self.messages] or [self.prompt]
        return "\n\n".join(filter(None, [self.system, *told]))

    @property
    def has_rubric(self) -> bool:
        return any(check.type == "rubric" for check in self.checks)

    @property
    def is_exact(self) -> bool:
        """Whether it can be graded without a judge."""
        return bool(self.checks) and not self.has_rubric

    @model_validator(mode="before")
    @classmethod
    def _read_messages(cls, fields: object) -> object:
        if not isinstance(fields, dict):
            return fields
        # Logged requests spell "none" as null.
        fields = {
            k: v for k, v in fields.items() if v is not None or k not in ("messages", "tools")
        }
        return fields | _from_messages(fields) if fields.get("messages") else fields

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
            self._require_offered_tools()

    def _require_offered_tools(self) -> None:
        offered = [tool.function.name for tool in self.tools]
        if len(set(offered)) < len(offered):
            raise ValueError("two of its tools have the same name; rename one")
        calls = [check for check in self.checks if isinstance(check, ToolCallCheck)]
        for name in [call.name for call in calls] + [each.name for each in self.tool_results]:
            if name not in offered:
                raise ValueError(f"{name!r} is not among its `tools`; add it or mend the name")
        if calls and any(check.type == "no_tool_call" for check in self.checks):
            raise ValueError("it expects both a call and no call; remove one")

    def _resolve_expected(self) -> None:
        # The record is frozen for everyone else; this is still its construction.
        fields = self.__dict__
        if self.expected is None or not str(self.expected).strip():
            fields["expected"] = None
        elif (check := shorthand.check_for(self.expected, self.question)) is None:
            fields["reference"] = self.reference or str(self.expected).strip()
        elif all(other.type != check.type for other in self.checks):
            if len(self.checks) == MAX_CHECKS:
                raise ValueError(f"with `expected`, it has over {MAX_CHECKS} checks; remove one")
            fields["checks"] = (check, *self.checks)


@cache
def _message_list() -> TypeAdapter[list[Message]]:
    return TypeAdapter(Annotated[list[Message], Field(max_length=MAX_MESSAGES, fail_fast=True)])


def _from_messages(fields: dict[str, object]) -> dict[str, object]:
    """One spelling for each conversation, so that a lone user's message is a plain prompt."""
    messages = _message_list().validate_python(fields["messages"])
    if sum(len(message.text) for message in messages) > MAX_PROMPT_CHARS:
        raise ValueError(f"its messages hold over {MAX_PROMPT_CHARS:,} characters; shorten them")
    asked = [message.content for message in messages if message.role == "user"]
    if not asked:
        raise ValueError("none of its messages is the user's; add one")
    if messages[-1].role == "assistant":
        raise ValueError("its messages end with the assistant's reply; move that to `reference`")
    if fields.get("prompt") not in (None, "", asked[-1]):
        raise ValueError("it has both `prompt` and `messages`; remove one")
    systems = [fields.get("system")]
    while messages[0].role == "system":
        systems.append(messages.pop(0).content)
    return {
        "prompt": asked[-1],
        "system": "\n\n".join(str(system) for system in systems if system) or None,
        "messages": messages if len(messages) > 1 else (),
    }


class Part(Record):
    """One of several suites that were joined for a run: so many cases in a row."""

    name: str = Field(max_length=MAX_ID_CHARS)
    cases: int = Field(ge=1)
    built_in: bool = False


class Suite(Record):
    # Built once, or every record that holds a suite would build all the checks again.
    model_config = ConfigDict(defer_build=False)

    name: str
    cases: tuple[Case, ...] = Field(min_length=1, max_length=MAX_CASES, fail_fast=True)
    built_in: bool = Field(False, description="Built-in prompts are public; all others private.")
    ignored_columns: tuple[str, ...] = Field((), description="In the user's file, but unused.")
    left_out: tuple[str, ...] = Field((), description="Rows of a log that are no cases, and why.")
    parts: tuple[Part, ...] = Field((), max_length=MAX_PARTS, description="Set by bakeoff.")

    def split(self) -> list["Suite"]:
        """The suites that it was joined from, if any."""
        cases = iter(self.cases)
        return [
            Suite.model_construct(name=part.name, cases=tuple(islice(cases, part.cases)))
            for part in self.parts
        ]

    @model_validator(mode="after")
    def _parts_hold_all_cases(self) -> Self:
        if self.parts and sum(part.cases for part in self.parts) != len(self.cases):
            raise ValueError("its `parts` do not add up to its cases; leave them out")
        return self

    @cached_property
    def hash(self) -> str:
        # Defaults are left out, so that a new optional field changes no suite's hash.
        return digest(
            [
                case.model_dump(mode="json", exclude_defaults=True)
                | {"types": [check.type for check in case.checks]}
                for case in self.cases
            ]
            + [{"part": part.cases} for part in self.parts]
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
