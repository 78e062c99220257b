"""The facts of a run. A run is an append-only list of these, starting with `Planned`.

`entrant` is always an `Entrant.label`. Where a resumed run states a fact again, the last stands.
"""

from datetime import UTC, datetime
from functools import cache
from typing import Annotated, Literal, get_args

from pydantic import AwareDatetime, Field, TypeAdapter

from bakeoff.records.hardware import Energy, Machine, Reading
from bakeoff.records.models import Download, Memory, ModelInfo, Residency
from bakeoff.records.plan import Judge, Mode, Plan, RuntimeKind, Think
from bakeoff.records.sample import Options, Sample, Setting, Step, Transcript
from bakeoff_judge.grades import CheckResult, JudgeAudit, Judgement, Plants
from bakeoff_judge.record import Record
from bakeoff_judge.suite import StoredSuite

# "incomplete": it ran to the end, but an entrant, some answers or the judge failed.
Ending = Literal["done", "incomplete", "failed", "cancelled", "interrupted"]
Status = Literal["queued", "running"] | Ending
Stage = Literal[
    "waiting", "downloading", "loading", "probing", "answering", "judging", "done", "failed"
]


class Fact(Record):
    at: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))


class Planned(Fact):
    """The run is queued. `plan.suite` is a name here; `suite` is null if nothing is answered."""

    type: Literal["planned"] = "planned"
    run_id: str = Field(pattern=r"^[0-9a-z][0-9a-z-]{3,39}$")
    version: str
    plan: Plan
    suite: StoredSuite | None
    suite_hash: str | None


class Requeued(Fact):
    """Queued again: to finish what is missing or, with `judge`, only to be graded by it."""

    type: Literal["requeued"] = "requeued"
    judge: Judge | None = None


class Started(Fact):
    type: Literal["started"] = "started"
    machine: Machine
    mode: Mode


class Serving(Record):
    """A model as one server held it."""

    runtime: RuntimeKind
    api: Literal["ollama", "openai"]
    instance: str | None = Field(None, description="The container's or process's id.")
    local: bool = Field(True, description="False where the server is on another machine.")
    server_version: str | None = None
    model: ModelInfo
    options: Options
    think: Think | None = None
    system_digest: str | None = Field(None, description="Of the entrant's own system prompt.")
    slots: int = 1
    load_s: float | None = None
    residency: Residency | None = None
    memory: Memory | None = None
    unapplied: tuple[str, ...] = Field((), description="A sentence per setting that did not hold.")
    refused: tuple[Setting, ...] = Field((), description="Not sent, whatever `options` says.")


class Served(Fact):
    """Load time and memory are taken from the serving for "probes", which has one slot."""

    type: Literal["served"] = "served"
    entrant: str
    purpose: Literal["probes", "answers"]
    serving: Serving


class Released(Fact):
    """The server is gone. `entrant` is null for the judge."""

    type: Literal["released"] = "released"
    entrant: str | None


class Probed(Fact):
    """Probes before an entrant's last `Served` for probes belong to an abandoned attempt."""

    type: Literal["probed"] = "probed"
    entrant: str
    warmup: bool = False
    sample: Sample


class Thought(Fact):
    """It is a thinking model: it gets room to think, and answers with these options."""

    type: Literal["thought"] = "thought"
    entrant: str
    options: Options


class Timed(Fact):
    """An entrant's probes are complete. Says what else the machine did meanwhile."""

    type: Literal["timed"] = "timed"
    entrant: str
    other_cpu_cores: float | None = None
    gpu_busy_before: float | None = Field(None, description="Percent, before anything of ours.")
    swapped_bytes: int | None = None
    host_memory_share: float | None = Field(None, description="From 0 to 1, with it loaded.")


class Round(Fact):
    """With any of these, an entrant owes only the cases of its rounds, not the whole suite."""

    type: Literal["round"] = "round"
    entrants: tuple[str, ...]
    case_ids: tuple[str, ...]


class Dropped(Fact):
    """It cannot win, so is asked nothing more."""

    type: Literal["dropped"] = "dropped"
    entrant: str
    reason: str


class Answered(Fact):
    """A reused answer has no timings; one made `alone` had the machine to itself."""

    type: Literal["answered"] = "answered"
    entrant: str
    case_id: str
    sample: Sample
    reused: bool = False
    alone: bool = False
    steps: tuple[Step, ...] = Field((), description="The requests before `sample`.")
    own_key: bool = Field(False, description="A logged reply, from which its case's key was made.")

    @property
    def transcript(self) -> Transcript:
        return Transcript(self.steps, self.sample)


class Metered(Fact):
    """GPU energy over one stretch of answering, while no other entrant ran."""

    type: Literal["metered"] = "metered"
    entrant: str
    energy: Energy
    tokens: int
    slots: int


class Checked(Fact):
    type: Literal["checked"] = "checked"
    entrant: str
    case_id: str
    result: CheckResult
    graders: int = Field(1, ge=1, description="The version of the graders that gave it.")


class JudgeSeated(Fact):
    """A `key` other than the last one voids all earlier `Judged` events, and results `by_judge`."""

    type: Literal["judge_seated"] = "judge_seated"
    judge: Judge
    key: str
    serving: Serving
    audit: JudgeAudit | None = None
    plants: Plants | None = None


class Judged(Fact):
    type: Literal["judged"] = "judged"
    entrant: str
    case_id: str
    judgement: Judgement
    reused: bool = False


class JudgeFailed(Fact):
    """Holds until the next `JudgeSeated`. When a run is judged again, it changes nothing else."""

    type: Literal["judge_failed"] = "judge_failed"
    reason: str


class Starred(Fact):
    type: Literal["starred"] = "starred"
    entrant: str
    case_id: str
    stars: int | None = Field(ge=1, le=5, description="Null takes them back.")


class Stepped(Fact):
    """One context length: a timed prompt that nearly fills `ctx`."""

    type: Literal["stepped"] = "stepped"
    entrant: str
    ctx: int
    sample: Sample
    planted: int
    recalled: int | None
    out_of_memory: bool = False
    residency: Residency | None = None
    memory: Memory | None = None


class EntrantFailed(Fact):
    """Holds until the run is requeued to be finished."""

    type: Literal["entrant_failed"] = "entrant_failed"
    entrant: str
    reason: str


class Telemetry(Fact):
    """`entrants` were at work when this was read: none while idle or judging."""

    type: Literal["telemetry"] = "telemetry"
    reading: Reading
    entrants: tuple[str, ...] = ()


class Ended(Fact):
    type: Literal["ended"] = "ended"
    status: Ending
    reason: str | None = None


class Lane(Record):
    """`entrant` is null for the judge."""

    entrant: str | None
    stage: Stage = "waiting"
    done: int = 0
    total: int | None = None
    tps: float | None = None
    detail: str | None = None


class Progress(Fact):
    """The whole live state, so the last one is enough. Dropped when the run ends."""

    type: Literal["progress"] = "progress"
    lanes: tuple[Lane, ...]
    download: Download | None = None
    seconds_left: float | None = None


class Text(Fact):
    """More of the reply that a lane shows; a new `request` starts afresh. Dropped at the end."""

    type: Literal["text"] = "text"
    entrant: str
    request: str
    text: str
    thinking: bool = False


Event = Annotated[
    Planned
    | Requeued
    | Started
    | Served
    | Released
    | Probed
    | Thought
    | Timed
    | Round
    | Dropped
    | Answered
    | Metered
    | Checked
    | JudgeSeated
    | Judged
    | JudgeFailed
    | Starred
    | Stepped
    | EntrantFailed
    | Telemetry
    | Ended
    | Progress
    | Text,
    Field(discriminator="type"),
]
LIVE_TYPES = ("progress", "text")
_BY_TYPE: dict[str, type[Event]] = {
    kind.model_fields["type"].default: kind for kind in get_args(get_args(Event)[0])
}


def stored_event(kind: str, body: str) -> Event:
    """Its own class reads it, which spares a short command building the schemas of all."""
    return _BY_TYPE[kind].model_validate_json(body)


@cache
def event_adapter() -> TypeAdapter[Event]:
    return TypeAdapter(Event)
