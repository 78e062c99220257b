"""Small answers about large records, without parsing the whole of them."""

from typing import TypeVar

from bakeoff.records.events import Fact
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


async def saved_suite_sizes(connection: Connection) -> list[tuple[str, int, int]]:
    """Each one's name, its number of cases, and how many of those have checks."""
    return await connection.rows(
        "SELECT name, count(*), sum(json_array_length(value, '$.checks') > 0) "
        "FROM suites, json_each(body, '$.cases') GROUP BY name ORDER BY name"
    )
