"""The leaderboard across runs and machines: a result for every entrant of every ended run."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from pydantic import AwareDatetime, Field

from bakeoff.records.hardware import Machine
from bakeoff.scoring.figures import capacity
from bakeoff.scoring.formulas import verdict
from bakeoff.scoring.report import EntrantReport, Interval, Measure, Report, Verdict
from bakeoff.scoring.run import Run
from bakeoff.store.connection import Connection
from bakeoff_judge.checks.spec import NOT_SHARED, shorten
from bakeoff_judge.record import Record, digest

REMOTE_HARDWARE = "Unknown (a remote endpoint)"


class Board(Record):
    """Results on one board had the same cases, token caps and judge, so their Quality compares."""

    key: str
    suite: str | None = Field(description="Null: speed only.")
    cases: int
    judge: str | None = Field(description="Null unless a judge's marks are part of Quality.")
    max_tokens: int | None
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
            given["model"] = _model_key(self.model)
        conditions = [f"{column} = ?" for column in given] + ["NOT imported" if self.own else "1"]
        return " AND ".join(conditions), list(given.values())


def _model_key(name: str) -> str:
    return name.lower().removesuffix(":latest")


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


async def has_results(connection: Connection, run_id: str) -> bool:
    return bool(await connection.rows("SELECT 1 FROM results WHERE run_id = ? LIMIT 1", run_id))


async def write_results(connection: Connection, run: Run, report: Report, imported: bool) -> None:
    await connection.rows("DELETE FROM results WHERE run_id = ?", run.id)
    if report.machine is None or run.plan.sweep:
        return
    board, hardware = _board(run, report), hardware_name(report.machine)
    results = [_result(report, entrant, board, hardware, imported) for entrant in report.entrants]
    await connection.many(
        "INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            (
                *(each.run_id, each.name, each.created_at.timestamp(), imported),
                *(board.key, each.model, each.hardware, each.unranked is None),
                *(each.score, each.quality, each.tps, each.model_dump_json()),
            )
            for each in results
        ],
    )


def _board(run: Run, report: Report) -> Board:
    if report.suite is None or run.suite is None:
        return Board(key="speed", suite=None, cases=0, judge=None, max_tokens=None)
    judged = report.judge and report.judge.counted and report.suite.checked < report.suite.cases
    seated = run.seated if judged else None
    own, prompt = not run.suite.built_in, " ".join(run.suite.cases[0].prompt[:200].split())
    return Board(
        key=digest([report.suite.hash, run.comparable_caps, seated and seated.key])[:16],
        suite=report.suite.name,
        cases=report.suite.cases,
        judge=seated.judge.model if seated else None,
        max_tokens=run.plan.max_tokens,
        suite_hash=report.suite.hash if own else None,
        first_prompt=shorten(prompt, 40) if own and prompt != NOT_SHARED else None,
    )


def _result(
    report: Report, entrant: EntrantReport, board: Board, hardware: str, imported: bool
) -> Result:
    serving = entrant.serving
    unranked = None
    if entrant.rank is None:
        unranked = entrant.reason or "It was not measured."
    elif entrant.counts.cases < board.cases:
        unranked = f"It was asked only {entrant.counts.cases} of the {board.cases} cases."
    grades = {"quality", "quality_interval", "score", "score_interval"}
    points = None if unranked else entrant.global_score
    return Result(
        **entrant.model_dump(include={"name", "tps", "ttft_ms", "memory_bytes"}),
        **dict.fromkeys(grades) if unranked else entrant.model_dump(include=grades),
        verdict=None if points is None else verdict(points),
        run_id=report.id,
        created_at=report.created,
        imported=imported,
        board=board,
        hardware=REMOTE_HARDWARE if serving and not serving.local else hardware,
        model=_model_key(entrant.model),
        quantization=serving.model.quantization if serving else None,
        warnings=tuple(warning.message for warning in entrant.warnings),
        unranked=unranked,
    )


async def list_boards(
    connection: Connection, selection: Selection, limit: int, offset: int
) -> list[BoardEntry]:
    """The fullest first."""
    where, values = selection.sql()
    rows = await connection.rows(
        "SELECT body, size FROM ("
        f"  SELECT min(rowid) AS first, count(*) AS size FROM results WHERE {where}"
        "   GROUP BY board ORDER BY size DESC, board LIMIT ? OFFSET ?"
        ") JOIN results ON results.rowid = first ORDER BY size DESC, board",
        *values,
        limit,
        offset,
    )
    return [BoardEntry(board=Result.model_validate_json(b).board, results=n) for b, n in rows]


async def list_facets(
    connection: Connection,
    column: Literal["model", "hardware"],
    selection: Selection,
    limit: int,
    offset: int,
) -> list[Facet]:
    where, values = selection.sql()
    rows = await connection.rows(
        f"SELECT {column}, count(*) AS size FROM results WHERE {where} "
        f"GROUP BY {column} ORDER BY size DESC, {column} LIMIT ? OFFSET ?",
        *values,
        limit,
        offset,
    )
    return [Facet(name=name, results=size) for name, size in rows]


async def list_results(
    connection: Connection, selection: Selection, by: Measure, limit: int, offset: int
) -> list[Result]:
    where, values = selection.sql()
    order = f"ranked DESC, {by} DESC, tps DESC, rowid"
    # Sorting row ids first keeps the work inside an index, away from the wide rows.
    rows = await connection.rows(
        "SELECT body FROM results WHERE rowid IN ("
        f"  SELECT rowid FROM results WHERE {where} ORDER BY {order} LIMIT ? OFFSET ?"
        f") ORDER BY {order}",
        *values,
        limit,
        offset,
    )
    results = [Result.model_validate_json(body) for (body,) in rows]
    return [
        result.model_copy(update={"rank": rank})
        if selection.board and not result.unranked
        else result
        for rank, result in enumerate(results, start=offset + 1)
    ]


async def count_results(connection: Connection, selection: Selection) -> int:
    where, values = selection.sql()
    ((count,),) = await connection.rows(f"SELECT count(*) FROM results WHERE {where}", *values)
    return int(count)
