"""The database's format. The first N scripts reach version N; a released one never changes."""

from pathlib import Path

import aiosqlite

from bakeoff.records.errors import OutsideError
from bakeoff.store.locks import locked

MIGRATIONS = (
    """
    CREATE TABLE runs (
        id TEXT PRIMARY KEY,
        imported INTEGER NOT NULL,
        owner TEXT,
        cancel INTEGER NOT NULL DEFAULT 0,
        last_seq INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX runs_owned ON runs (owner) WHERE owner IS NOT NULL;
    CREATE TABLE events (
        run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
        seq INTEGER NOT NULL,
        type TEXT NOT NULL,
        body TEXT NOT NULL,
        PRIMARY KEY (run_id, seq)
    );
    CREATE TABLE cache (
        key TEXT PRIMARY KEY,
        run_id TEXT REFERENCES runs ON DELETE CASCADE,
        body TEXT NOT NULL
    );
    CREATE INDEX cache_by_run ON cache (run_id);
    CREATE TABLE suites (name TEXT PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE preferences (name TEXT PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE counters (name TEXT PRIMARY KEY, total INTEGER NOT NULL);
    CREATE TABLE summaries (
        run_id TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
        created_at REAL NOT NULL,
        imported INTEGER NOT NULL,
        status TEXT NOT NULL,
        search TEXT NOT NULL,
        body TEXT NOT NULL
    );
    CREATE INDEX summaries_by_time ON summaries (created_at, imported, status, search);
    CREATE TABLE reports (
        run_id TEXT PRIMARY KEY REFERENCES summaries ON DELETE CASCADE,
        version TEXT NOT NULL,
        body TEXT NOT NULL
    );
    CREATE TABLE results (
        run_id TEXT NOT NULL REFERENCES summaries ON DELETE CASCADE,
        name TEXT NOT NULL,
        created_at REAL NOT NULL,
        imported INTEGER NOT NULL,
        board TEXT NOT NULL,
        model TEXT NOT NULL,
        hardware TEXT NOT NULL,
        ranked INTEGER NOT NULL,
        score REAL,
        quality REAL,
        tps REAL,
        body TEXT NOT NULL,
        PRIMARY KEY (run_id, name)
    );
    CREATE INDEX results_by_board
        ON results (board, model, hardware, imported, ranked, score, quality, tps);
    CREATE INDEX results_by_model
        ON results (model, board, hardware, imported, ranked, score, quality, tps);
    CREATE INDEX results_by_hardware
        ON results (hardware, board, model, imported, ranked, score, quality, tps);
    CREATE INDEX results_measured ON results (name, created_at, run_id, imported, tps)
        WHERE imported = 0 AND tps IS NOT NULL
    """,
    "CREATE INDEX reports_by_version ON reports (version, run_id)",
)


async def migrate(connection: aiosqlite.Connection, path: Path) -> None:
    if await _version(connection, path) == len(MIGRATIONS):
        return
    # Turning on WAL fails at once, without waiting, if two first starts meet.
    async with locked(path.with_suffix(".migrating")):
        await connection.execute_fetchall("PRAGMA journal_mode = WAL")
        await run_scripts(connection, path)


async def run_scripts(connection: aiosqlite.Connection, path: Path) -> None:
    reached = await _version(connection, path)
    for version, script in enumerate(MIGRATIONS[reached:], start=reached + 1):
        await connection.executescript(
            f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {version}; COMMIT"
        )


async def _version(connection: aiosqlite.Connection, path: Path) -> int:
    ((version,),) = await connection.execute_fetchall("PRAGMA user_version")
    if version > len(MIGRATIONS):
        raise OutsideError(
            f"{path} was written by a newer bakeoff (format {version}; this one reads up to "
            f"{len(MIGRATIONS)}). Upgrade bakeoff, or set BAKEOFF_HOME to another folder."
        )
    return int(version)
