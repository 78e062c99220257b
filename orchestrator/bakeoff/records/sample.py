"""One request and what came of it."""

from typing import Literal, Self

from pydantic import Field, JsonValue

from bakeoff.records.plan import Think
from bakeoff_judge.grades import Token
from bakeoff_judge.record import Record

FailureKind = Literal[
    "unreachable", "refused", "too_long", "filtered", "crashed", "cut", "stalled", "garbled"
]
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


class Message(Record):
    role: Literal["system", "user", "assistant"]
    content: str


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
    json_schema: dict[str, JsonValue] | None = None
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
        return self.kind in ("too_long", "filtered")


class Sample(Record):
    """Times are milliseconds since the request was sent. Unknown is null."""

    text: str = ""
    thinking: str = ""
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
    def tps(self) -> float | None:
        if self.failure or self.finish == "repeat" or not self.window_ms or not self.window_tokens:
            return None
        return self.window_tokens / self.window_ms * 1000
