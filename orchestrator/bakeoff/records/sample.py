"""One request and what came of it, and an answer as a transcript of such samples."""

from typing import Literal, NamedTuple, Self

from pydantic import Field, JsonValue

from bakeoff.records.plan import Think
from bakeoff_judge.grades import Token
from bakeoff_judge.messages import Message as Message
from bakeoff_judge.messages import Tool, ToolCall, as_text
from bakeoff_judge.record import Record

FailureKind = Literal[
    "unreachable", "refused", "too_long", "filtered", "crashed", "cut", "stalled", "garbled",
    "no_tools",
]  # fmt: skip
# What a strict server may refuse, and a request go without.
Setting = Literal[
    "temperature", "top_k", "top_p", "min_p", "repeat_penalty", "presence_penalty",
    "frequency_penalty", "seed", "think", "logprobs", "response_format",
]  # fmt: skip
_TIMINGS = (
    "ttft_ms",
    "first_answer_ms",
    "total_ms",
    "window_ms",
    "window_tokens",
    "server_tps",
    "prefill_ms",
)


class Options(Record):
    """Every sampling option is stated, since a Modelfile or a server may default them otherwise."""

    temperature: float = 0
    top_k: int = 40
    top_p: float = 1
    min_p: float = 0
    repeat_penalty: float = 1
    presence_penalty: float = 0
    frequency_penalty: float = 0
    seed: int = 1
    num_ctx: int | None = None
    num_thread: int | None = None


class Request(Record):
    model: str
    messages: tuple[Message, ...]
    max_tokens: int
    options: Options = Field(default_factory=Options)
    think: Think | None = None
    tools: tuple[Tool, ...] = ()
    response_format: dict[str, JsonValue] | None = Field(
        None, description="A case's own, so never left out to suit a server."
    )
    json_schema: dict[str, JsonValue] | None = Field(None, description="Where the server takes it.")
    top_logprobs: int | None = None
    stop_loops: bool = Field(False, description="Hang up on a reply that only repeats itself.")
    progress_from: int | None = Field(
        None, description="Past this many tokens, hang up on a reply that says nothing new."
    )


class Failure(Record):
    """Why there is no answer. Never the model's fault, so never a grade."""

    kind: FailureKind
    message: str

    @property
    def is_passing(self) -> bool:
        """Whether a second try may well succeed."""
        return self.kind in ("refused", "crashed", "cut", "garbled")

    @property
    def is_about_prompt(self) -> bool:
        """Whether the server is well, and would only treat this prompt the same way again."""
        return self.kind in ("too_long", "filtered", "no_tools")


class Sample(Record):
    """Times are milliseconds since the request was sent. Unknown is null."""

    text: str = ""
    thinking: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    finish: Literal["stop", "length", "repeat"] | None = None
    failure: Failure | None = None
    ttft_ms: float | None = Field(None, ge=0)
    first_answer_ms: float | None = Field(None, ge=0)
    total_ms: float | None = Field(None, ge=0)
    window_ms: float | None = Field(None, ge=0, description="First chunk to last; null: a burst.")
    window_tokens: float | None = Field(None, ge=0, description="Tokens after the first chunk.")
    tokens: int | None = Field(None, ge=0, description="Thinking included.")
    thinking_tokens: int | None = Field(None, ge=0)
    prompt_tokens: int | None = Field(None, ge=0)
    estimated: bool = Field(False, description="The server gave no count, so chunks were counted.")
    server_tps: float | None = Field(None, ge=0)
    prefill_ms: float | None = Field(None, ge=0, description="The server's time on the prompt.")
    logprobs: tuple[Token, ...] = Field((), exclude=True)

    def untimed(self) -> Self:
        return self.model_copy(update=dict.fromkeys(_TIMINGS))

    @property
    def message(self) -> Message:
        return Message(
            role="assistant", content=self.text, tool_calls=self.tool_calls, thinking=self.thinking
        )

    @property
    def tps(self) -> float | None:
        if self.failure or self.finish == "repeat" or not self.window_ms or not self.window_tokens:
            return None
        return self.window_tokens / self.window_ms * 1000


class Step(Record):
    """A reply whose calls were answered."""

    sample: Sample
    results: tuple[str, ...] = Field((), description="One for each call.")

    @property
    def messages(self) -> list[Message]:
        answered = zip(self.sample.tool_calls, self.results, strict=False)
        results = (Message(role="tool", content=text, tool_call_id=c.id) for c, text in answered)
        return [self.sample.message, *results]


class Transcript(NamedTuple):
    """A whole answer. `sample` is its last request, and its only one unless tools gave results."""

    steps: tuple[Step, ...]
    sample: Sample

    @property
    def samples(self) -> list[Sample]:
        return [*(step.sample for step in self.steps), self.sample]

    @property
    def messages(self) -> list[Message]:
        return [*(each for step in self.steps for each in step.messages), self.sample.message]

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [call for sample in self.samples for call in sample.tool_calls]

    @property
    def text(self) -> str:
        """For a reader: the reply, after any calls and their results."""
        return as_text(self.messages) if self.tool_calls else self.sample.text

    @property
    def thinking(self) -> str:
        return "\n\n".join(sample.thinking for sample in self.samples if sample.thinking)

    @property
    def tokens(self) -> int | None:
        counts = [sample.tokens for sample in self.samples if sample.tokens is not None]
        return sum(counts) if counts else None
