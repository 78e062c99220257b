"""Everything that is asked for in a run. Holds no secret, file path or image name."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from bakeoff.records.variants import parse_variant, spell_variant
from bakeoff_judge.record import Record, digest
from bakeoff_judge.suite import MAX_PARTS, Suite

MAX_ENTRANTS = 32
DEFAULT_JUDGE = "qwen2.5:7b"
DEFAULT_CONTEXT = 4096
DEFAULT_WITHIN = 5
MAX_SYSTEM_CHARS = 20_000
# In place of a model: a log's own replies, whichever model gave them.
LOGGED = "logged"
GIVE_KEY = "set BAKEOFF_API_KEY for --endpoint, or else BAKEOFF_API_KEYS"


def _endpoint(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("an endpoint is a URL such as http://localhost:11434")
    if parts.username or parts.password or parts.query or parts.fragment:
        raise ValueError(f"leave keys and queries out of the URL; {GIVE_KEY}")
    return url.rstrip("/")


def is_openai(endpoint: str | None) -> bool:
    """Whether the URL alone says so. Of any other, the server itself is asked."""
    return bool(re.search(r"/(v\d\w*|openai|chat/completions)$", urlsplit(endpoint or "").path))


Endpoint = Annotated[str, Field(max_length=500, pattern=r"^[!-~]+$"), AfterValidator(_endpoint)]
ModelName = Annotated[str, Field(min_length=1, max_length=300, pattern=r"^[^\x00-\x1f\x7f]+$")]
Think = bool | Literal["low", "medium", "high"]
KvCache = Literal["f16", "q8_0", "q4_0"]
RuntimeKind = Literal["docker", "process", "endpoint"]
RuntimeChoice = Literal["auto", "docker", "process"]
Mode = Literal["sequential", "parallel"]
Pick = Literal["answers", "score"]
Cap = Literal["max_tokens", "thinking_tokens"]


class Entrant(Record):
    """A model with its settings. Null leaves a setting at its default."""

    model: ModelName
    name: ModelName | None = None
    quant: str | None = Field(None, pattern=r"^[A-Za-z0-9_]{2,12}$")
    ctx: int | None = Field(None, ge=256, le=2**21)
    think: Think | None = None
    temp: float | None = Field(None, ge=0, le=2, description="Default: 0, or a thinker's maker's.")
    kv: KvCache | None = None
    flash: bool | None = None
    system: str | None = Field(None, max_length=MAX_SYSTEM_CHARS)
    system_name: ModelName | None = Field(None, description="What reports call `system`.")
    logged: Literal[True] | None = Field(
        None, description="Its answers are this model's replies in the suite's log."
    )
    ollama: str | None = Field(None, pattern=r"^[0-9]{1,3}\.[0-9]{1,3}\.[0-9]{1,3}$")
    endpoint: Endpoint | None = None
    alias: str | None = Field(
        None,
        max_length=1000,
        pattern=r"^[^\x00-\x1f\x7f]+$",
        description="Set by bakeoff when a run is created: a name that quotes prompt or address.",
    )

    @property
    def label(self) -> str:
        """What events and reports call this entrant; unique in a run."""
        return self.alias or self.identity

    @property
    def identity(self) -> str:
        """The same in every run that has this entrant, and safe to share; unique in a plan."""
        if self.name and self.system_name:
            return f"{self.name}@system=#{digest(self.system)[:4]}"
        return self.name or spell_variant(self.model_dump(exclude_none=True))


class Judge(Record):
    model: ModelName = DEFAULT_JUDGE
    endpoint: Endpoint | None = None
    prompt: str | None = Field(None, max_length=20_000, description="Replaces the rubric.")
    all_cases: bool = Field(False, description="Also mark the cases that have checks.")
    demo: bool = False


class Weights(Record):
    """Shares of the Score; they are rescaled to sum to one."""

    tps: float = Field(35, ge=0, le=1000)
    ttft: float = Field(15, ge=0, le=1000)
    quality: float = Field(50, ge=0, le=1000)

    @model_validator(mode="after")
    def _some_weight(self) -> Self:
        if self.tps + self.ttft + self.quality < 1e-6:
            raise ValueError("give at least one weight above 0")
        return self


class Needs(Record):
    """What an entrant must reach to be recommended, and how long its user is happy to wait."""

    min_quality: float = Field(50, ge=0, le=100)
    min_tps: float | None = Field(None, gt=0)
    max_memory_bytes: int | None = Field(None, gt=0)
    max_wait_s: float | None = Field(None, gt=0, description="For a typical whole reply.")
    patience_s: float = Field(5, gt=0, description="A longer wait weighs more against Quality.")


@dataclass(frozen=True)
class SpeedWork:
    kind: ClassVar = "speed"


@dataclass(frozen=True)
class AnswersWork:
    kind: ClassVar = "answers"
    suites: tuple[str | Suite, ...]


class Sweep(Record):
    """Step up the prompt length in place of answering a suite."""

    kind: ClassVar = "context"
    max_ctx: int | None = Field(None, ge=512, le=2**21, description="Default: the trained length.")
    max_wait_s: float = Field(60, gt=0, description="The longest TTFT that still counts as fast.")


Work = SpeedWork | AnswersWork | Sweep
Suites = Annotated[tuple[str | Suite, ...], Field(min_length=1, max_length=MAX_PARTS)]


def _from_short_syntax(entrant: object) -> object:
    return parse_variant(entrant) if isinstance(entrant, str) else entrant


class Plan(Record):
    entrants: tuple[
        Annotated[
            Entrant, BeforeValidator(_from_short_syntax, json_schema_input_type=Entrant | str)
        ],
        ...,
    ] = Field(min_length=1, max_length=MAX_ENTRANTS, fail_fast=True)
    suite: str | Suite | Suites = Field(
        "quick", description="A built-in or saved suite's name, a suite, or a list of those."
    )
    speed_only: bool = False
    sweep: Sweep | None = None
    runtime: RuntimeChoice = "auto"
    endpoint: Endpoint | None = Field(None, description="For entrants that name none.")
    mode: Literal["auto"] | Mode = "auto"
    judge: Judge | None = Field(default_factory=Judge, description="Null: no judge.")
    weights: Weights = Field(default_factory=Weights)
    pick: Pick | None = Field(
        None, description="Null: by Score if weights are given, else by answers and the wait."
    )
    needs: Needs = Field(default_factory=Needs)
    reference: str | None = Field(
        None,
        min_length=1,
        max_length=MAX_SYSTEM_CHARS + 1000,
        description="The entrant that the others are held against, which is never the pick. "
        "'logged', or a log's model, enters the log's own replies.",
    )
    within: float | None = Field(
        None,
        gt=0,
        lt=100,
        description="Points of Quality behind it that are close enough. Null: 5.",
    )
    max_tokens: int = Field(512, ge=1, le=32_768, description="For cases that set no cap.")
    thinking_tokens: int = Field(2048, ge=0, le=65_536, description="Added for a thinking model.")
    growing_caps: tuple[Cap, ...] | None = Field(
        None, max_length=2, description="Raised for an answer in need. Null: those not given."
    )
    repeat: int = Field(1, ge=1, le=100, description="Answers to each case, each with its seed.")
    baseline: str | None = Field(
        None, max_length=40, description="An entrant slower than in this run is timed again."
    )
    fail_under: float | None = Field(
        None, ge=0, le=100, description="The Quality that every entrant must reach; see `gate`."
    )
    slots: int | None = Field(None, ge=1, le=64, description="Answers at once. Null: what fits.")
    cache: bool = True
    until_sure: bool = False
    budget_s: float | None = Field(None, gt=0, le=30 * 86_400)

    @model_validator(mode="after")
    def _distinct_entrants(self) -> Self:
        label, count = Counter(entrant.identity for entrant in self.entrants).most_common(1)[0]
        if count > 1:
            raise ValueError(f"{label} is entered twice; vary a setting or add @name=OTHER")
        return self

    @property
    def work(self) -> Work:
        """The one kind of work that `sweep`, `speed_only` and `suite` spell."""
        suites = self.suite if isinstance(self.suite, tuple) else (self.suite,)
        return self.sweep or (SpeedWork() if self.speed_only else AnswersWork(suites))

    def endpoint_of(self, entrant: Entrant) -> str | None:
        return entrant.endpoint or self.endpoint

    def settled(self, given: Collection[str]) -> Self:
        """States what follows from the fields that the user gave, which a stored plan forgets."""
        ours = tuple(cap for cap in get_args(Cap) if cap not in given)
        floor = max(self.needs.min_quality, self.fail_under or 0)
        return self.model_copy(
            update={
                "needs": self.needs.model_copy(update={"min_quality": floor}),
                "pick": self.pick or ("score" if "weights" in given else "answers"),
                "growing_caps": ours if self.growing_caps is None else self.growing_caps,
            }
        )

    def as_stored(self) -> Self:
        """Settles a stored plan, in which only a value other than the default shows a choice."""
        return self.settled(self.model_dump(exclude={"suite"}, exclude_defaults=True))
