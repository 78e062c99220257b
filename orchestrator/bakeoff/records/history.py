"""Runs and results as lists and the leaderboard show them."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

from pydantic import AwareDatetime, Field

from bakeoff.records.events import Status
from bakeoff.records.figures import capacity
from bakeoff.records.hardware import Machine
from bakeoff.records.report import EntrantStatus, Interval, Report, Verdict
from bakeoff_judge.record import Record


class EntrantSummary(Record):
    """Figures are null until the run has ended."""

    name: str
    model: str
    index: int = Field(description="Its place in the plan, for a stable colour.")
    status: EntrantStatus | None = None
    tps: float | None = None
    ttft_ms: float | None = None
    load_s: float | None = None
    memory_bytes: int | None = None
    quality: float | None = None
    score: float | None = None
    verdict: Verdict | None = None
    broken_limit: str | None = None

    @classmethod
    def all_of(cls, report: Report) -> tuple[Self, ...]:
        """A list has no room to say that a Quality is partial, so such a one is left out."""
        fields = set(cls.model_fields)
        return tuple(
            cls(**each.model_dump(include=fields if each.rank else fields - {"quality"}))
            for each in report.entrants
        )


class RunSummary(Record):
    id: str
    status: Status
    created_at: AwareDatetime
    imported: bool
    suite: str | None = Field(description="Null for speed only and for a context sweep.")
    sweep: bool
    hardware: str | None
    winner: str | None = Field(description="The entrant that the report recommends.")
    sentence: str | None = Field(description="The recommendation.")
    entrants: tuple[EntrantSummary, ...] = Field(description="Best first.")


class Board(Record):
    """Results on one board had the same cases, caps, graders and judge, so they compare."""

    key: str
    suite: str | None = Field(description="Null: speed only.")
    cases: int
    judge: str | None = Field(description="Null unless a judge's marks are part of Quality.")
    max_tokens: int | None
    graders: tuple[int, ...] = Field((), description="The versions that checked its answers.")
    suite_hash: str | None = Field(None, description="Unless it is built in: names can repeat.")
    first_prompt: str | None = Field(None, description="Likewise; its start, if it was shared.")


class Result(Record):
    """Scored with the default weights and without stars or limits, whatever its own run used."""

    run_id: str
    created_at: AwareDatetime
    imported: bool
    board: Board
    hardware: str
    name: str
    model: str
    quantization: str | None
    tps: float | None
    ttft_ms: float | None
    memory_bytes: int | None
    quality: float | None
    quality_interval: Interval | None
    score: float | None
    score_interval: Interval | None
    verdict: Verdict | None
    warnings: tuple[str, ...]
    unranked: str | None = Field(description="Why it is listed last, and with no grades.")
    rank: int | None = Field(None, description="Among those asked for; null across boards.")


class BoardEntry(Record):
    board: Board
    results: int


class Facet(Record):
    name: str
    results: int


def hardware_name(machine: Machine) -> str:
    """What decides speed, and nothing that tells two like machines apart."""
    cards = Counter(
        gpu.name
        if gpu.unified or not gpu.memory_bytes
        else f"{gpu.name} {capacity(gpu.memory_bytes)}"
        for gpu in machine.gpus
        if gpu.name != machine.cpu
    )
    parts = [name if count == 1 else f"{count} × {name}" for name, count in cards.items()]
    return ", ".join([*parts, machine.cpu, f"{machine.cores}-core", capacity(machine.ram_bytes)])


def model_key(name: str) -> str:
    return name.lower().removesuffix(":latest")


class RunPage(Record):
    runs: list[RunSummary]
    total: int


class ResultPage(Record):
    results: list[Result]
    total: int


@dataclass(frozen=True)
class Selection:
    """Null matches everything. `own` leaves out what was imported."""

    board: str | None = None
    model: str | None = None
    hardware: str | None = None
    run_id: str | None = None
    own: bool = False

    def sql(self) -> tuple[str, list[str]]:
        given = {column: value for column, value in vars(self).items() if isinstance(value, str)}
        if self.model:
            given["model"] = model_key(self.model)
        conditions = [f"{column} = ?" for column in given] + ["NOT imported" if self.own else "1"]
        return " AND ".join(conditions), list(given.values())
