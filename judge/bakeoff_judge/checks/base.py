"""What every check is given, and what it gives back."""

from collections.abc import Callable
from typing import Annotated, ClassVar, NamedTuple

from pydantic import BeforeValidator, ConfigDict, Field, JsonValue

from bakeoff_judge.checks.limits import MAX_PROMPT_CHARS, require_bounded
from bakeoff_judge.record import Record

Json = Annotated[JsonValue, BeforeValidator(require_bounded)]
Text = Annotated[str, Field(pattern=r"\S", max_length=MAX_PROMPT_CHARS)]
Label = Annotated[str, Field(pattern=r"\S", max_length=300)]


def shorten(text: str, limit: int = 80) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def quote(*texts: str) -> str:
    """Texts on one short line, for a message."""
    return ", ".join(repr(shorten(text)) for text in texts)


class Finding(NamedTuple):
    """`problem` is what stands in place of the demand. The rest is as in CheckResult."""

    problem: str | None
    credit: float | None = None
    fields: dict[str, bool] | None = None
    chosen: str | None = None


class Reply(NamedTuple):
    """`own_words` lacks any copy of the prompt, and any further question that it goes on to ask."""

    text: str
    own_words: str = ""
    question: str = ""
    ask_function: Callable[[], Finding] | None = None


class BaseCheck(Record):
    """A check defines `demand`, and either `problem` or, to say more, `examine`."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    # Whether the prompt, repeated, might pass for an answer.
    needs_own_words: ClassVar[bool] = False

    @property
    def demand(self) -> str:
        """What is expected, as a noun phrase."""
        raise NotImplementedError

    def problem(self, reply: Reply) -> str | None:
        """What was found in its place; None if it passes. May raise CannotGrade or Unsure."""
        raise NotImplementedError

    def examine(self, reply: Reply) -> Finding:
        return Finding(self.problem(reply))

    def missed(self, found: str) -> Finding:
        """For a reply with nothing to examine."""
        return Finding(found)
