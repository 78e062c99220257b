"""The leaderboard across runs and machines: a result for every entrant of every ended run."""

from collections.abc import Sequence
from typing import Literal

from bakeoff.records.history import BoardEntry, Facet, Result, Selection
from bakeoff.records.report import Measure
from bakeoff.store.connection import Connection


async def has_results(connection: Connection, run_id: str) -> bool:
    return bool(await connection.rows("SELECT 1 FROM results WHERE run_id = ? LIMIT 1", run_id))


async def write_results(connection: Connection, run_id: str, results: Sequence[Result]) -> None:
    await connection.rows("DELETE FROM results WHERE run_id = ?", run_id)
    await connection.many(
        "INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            (
                *(each.run_id, each.name, each.created_at.timestamp(), each.imported),
                *(each.board.key, each.model, each.hardware, each.unranked is None),
                *(each.score, each.quality, each.tps, each.model_dump_json()),
            )
            for each in results
        ],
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
