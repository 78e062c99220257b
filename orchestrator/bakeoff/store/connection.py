"""One SQLite connection, shared by a process's tasks."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

import aiosqlite

from bakeoff.records.errors import BakeoffError
from bakeoff.store.migrations import migrate

BUSY_SECONDS = 120


class StorageError(BakeoffError):
    """History cannot be read or written."""


class Connection:
    def __init__(self, sqlite: aiosqlite.Connection, path: Path) -> None:
        self._sqlite = sqlite
        self._path = path
        self._writing = asyncio.Lock()

    async def rows(self, sql: str, *values: object) -> list[Any]:
        with _translated(self._path):
            return list(await self._sqlite.execute_fetchall(sql, values))

    async def many(self, sql: str, values: Iterable[Sequence[object]]) -> None:
        with _translated(self._path):
            await self._sqlite.executemany(sql, values)

    async def write(self, sql: str, *values: object) -> list[Any]:
        """One statement, kept out of any other task's transaction."""
        async with self._writing:
            return await self.rows(sql, *values)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[None]:
        async with self._writing:
            try:
                await self.rows("BEGIN IMMEDIATE")
                yield
                await self.rows("COMMIT")
            except BaseException:
                await self._sqlite.rollback()
                raise


@asynccontextmanager
async def open_connection(path: Path) -> AsyncIterator[Connection]:
    with _translated(path):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        sqlite = await aiosqlite.connect(path, timeout=BUSY_SECONDS, isolation_level=None)
    try:
        with _translated(path):
            await migrate(sqlite, path)
            await sqlite.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL")
        yield Connection(sqlite, path)
    finally:
        await sqlite.close()


@contextmanager
def _translated(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise
    except (sqlite3.DatabaseError, OSError) as error:
        raise StorageError(
            f"Cannot use {path}: {error}. Check that the disk has room and that the folder is "
            "writable, or set BAKEOFF_HOME to another folder."
        ) from error
