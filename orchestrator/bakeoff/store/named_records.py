"""Records kept by name: saved suites, preferences, and replies that need not be asked again."""

from typing import Literal, TypeVar

from bakeoff.store.connection import Connection
from bakeoff_judge.record import STORED, Record

R = TypeVar("R", bound=Record)


class NamedRecords:
    def __init__(self, connection: Connection, table: Literal["suites", "preferences"]) -> None:
        self._connection = connection
        self._table = table

    async def get(self, name: str, kind: type[R]) -> R | None:
        rows = await self._connection.rows(f"SELECT body FROM {self._table} WHERE name = ?", name)
        return kind.model_validate_json(rows[0][0], context=STORED) if rows else None

    async def put(self, name: str, record: Record) -> None:
        await self._connection.write(
            f"INSERT OR REPLACE INTO {self._table} VALUES (?, ?)", name, record.model_dump_json()
        )

    async def delete(self, name: str) -> bool:
        sql = f"DELETE FROM {self._table} WHERE name = ? RETURNING name"
        return bool(await self._connection.write(sql, name))

    async def names(self) -> list[str]:
        rows = await self._connection.rows(f"SELECT name FROM {self._table} ORDER BY name")
        return [name for (name,) in rows]


class Cache:
    """An entry that came from a run is deleted with it, as it may hold private text."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def get(self, key: str, kind: type[R]) -> R | None:
        rows = await self._connection.rows("SELECT body FROM cache WHERE key = ?", key)
        return kind.model_validate_json(rows[0][0]) if rows else None

    async def put(self, key: str, record: Record, run_id: str | None) -> None:
        await self._connection.write(
            "INSERT OR REPLACE INTO cache VALUES (?, ?, ?)", key, run_id, record.model_dump_json()
        )
