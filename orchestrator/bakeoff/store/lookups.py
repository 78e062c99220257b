"""Small answers about large records, without parsing the whole of them."""

from collections.abc import Iterable
from typing import TypeVar

from bakeoff.records.events import Fact
from bakeoff.records.version import __version__
from bakeoff.store.connection import Connection

F = TypeVar("F", bound=Fact)


async def last_events(
    connection: Connection, run_id: str, kind: type[F], limit: int = 1, until: int = 2**62
) -> list[F]:
    """The last `limit` events of a kind, up to sequence number `until`, oldest first."""
    rows = await connection.rows(
        "SELECT body FROM events WHERE run_id = ? AND seq <= ? AND type = ? "
        "ORDER BY seq DESC LIMIT ?",
        run_id,
        until,
        kind.model_fields["type"].default,
        limit,
    )
    return [kind.model_validate_json(body) for (body,) in reversed(rows)]


async def recent_reports(connection: Connection, names: Iterable[str], limit: int) -> list[str]:
    """As JSON: of the last `limit` runs on this machine that timed each of these entrants."""
    found: dict[str, str] = {}
    for name in names:
        found |= await connection.rows(
            "SELECT run_id, body FROM reports WHERE version = ? AND run_id IN ("
            "  SELECT run_id FROM results WHERE name = ? AND imported = 0 AND tps IS NOT NULL"
            "  ORDER BY created_at DESC LIMIT ?)",
            __version__,
            name,
            limit,
        )
    return list(found.values())


async def saved_suite_sizes(connection: Connection) -> list[tuple[str, int, int]]:
    """Each one's name, its number of cases, and how many of those need no judge."""
    return await connection.rows(
        "SELECT name, count(*), "
        "sum(json_array_length(cases.value, '$.checks') > 0 AND NOT EXISTS ("
        "SELECT 1 FROM json_each(cases.value, '$.checks') AS checks "
        "WHERE json_extract(checks.value, '$.type') = 'rubric')) "
        "FROM suites, json_each(body, '$.cases') AS cases GROUP BY name ORDER BY name"
    )
