"""One SQLite connection, shared by a process's tasks."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import Any

import aiosqlite

from bakeoff.records.errors import StorageError
from bakeoff.store.migrations import migrate, run_scripts

BUSY_SECONDS = 120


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
        _keep_private(path)
        sqlite = await aiosqlite.connect(path, timeout=BUSY_SECONDS, isolation_level=None)
    try:
        with _translated(path):
            await migrate(sqlite, path)
            await sqlite.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL")
        yield Connection(sqlite, path)
    finally:
        await sqlite.close()


@asynccontextmanager
async def open_copy(path: Path) -> AsyncIterator[Connection]:
    """The database in memory, for which nothing is written to its folder."""
    async with aiosqlite.connect(":memory:", isolation_level=None) as sqlite:
        with _translated(path):
            # Even a reader makes files beside a WAL database, unless told that it cannot change.
            log = Path(f"{path}-wal")
            how = "mode=ro" if log.exists() and log.stat().st_size else "mode=ro&immutable=1"
            async with aiosqlite.connect(f"{path.absolute().as_uri()}?{how}", uri=True) as stored:
                await stored.backup(sqlite)
            await run_scripts(sqlite, path)
        yield Connection(sqlite, path)


def _keep_private(path: Path) -> None:
    """Its folder may be anyone's to read. SQLite gives the files that it adds the same mode."""
    with suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)
    for file in (path, Path(f"{path}-wal"), Path(f"{path}-shm")):
        # Not every file system has modes, and the last two come and go.
        with suppress(OSError):
            if (mode := file.stat().st_mode) & 0o077:
                file.chmod(mode & 0o700)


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
