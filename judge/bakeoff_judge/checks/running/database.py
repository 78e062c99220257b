"""Runs queries on SQLite in memory. A worker, since SQLite's limit on memory is per process."""

import sqlite3
import time
from collections import Counter
from contextlib import closing
from functools import lru_cache
from itertools import islice, permutations
from typing import Any, NamedTuple

from bakeoff_judge.checks.limits import SQL_MEMORY_BYTES, SQL_ROWS, SQL_SECONDS
from bakeoff_judge.checks.reading.queries import statements, with_ties_broken
from bakeoff_judge.checks.running.worker import serve

Row = tuple[Any, ...]
_MOST_ARRANGEMENTS = 720
_FILES = (sqlite3.SQLITE_ATTACH, sqlite3.SQLITE_DETACH)
_WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)


class Failed(Exception):
    """Its kind, and what happened in words."""


class Result(NamedTuple):
    """What the last statement returns or, if the key changes tables, all that they then hold."""

    rows: list[Row]
    columns: int
    reads: bool
    writes: bool


def compare(setup: str, key: str, script: str) -> tuple[str, str]:
    """A kind of outcome and its words: same, differs, error, or for a fault of the case's, case."""
    try:
        tables = _tables(setup)
    except Failed as failure:
        return "case", f"the setup fails with {failure.args[1]}"
    try:
        # An answer may be several times slower than the key, and still be right.
        wanted = _run(tables, key, SQL_SECONDS / 4, SQL_ROWS)
        broken = [] if wanted.writes else _orders(tables, key, wanted.columns)
    except Failed as failure:
        return "case", f"the expected query fails with {failure.args[1]}"
    try:
        found = _run(tables, script, SQL_SECONDS, SQL_ROWS, as_tables=wanted.writes)
    except Failed as failure:
        return failure.args[0], failure.args[1]
    difference = _difference(wanted, broken, found)
    return ("differs", difference) if difference else ("same", "")


def _connect() -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", isolation_level=None)
    connection.execute(f"PRAGMA hard_heap_limit = {SQL_MEMORY_BYTES}")
    connection.execute("PRAGMA temp_store = MEMORY")
    # VACUUM INTO needs to attach a file too. Extensions are off unless they are turned on.
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 10**7)
    return connection


def _guard(connection: sqlite3.Connection, seconds: float) -> set[int]:
    """Sets the limits, and returns the kinds of action that statements go on to take."""
    actions: set[int] = set()

    def authorize(action: int, *_: str | None) -> int:
        actions.add(action)
        if action == sqlite3.SQLITE_PRAGMA:
            return sqlite3.SQLITE_IGNORE  # Dumps start with one.
        return sqlite3.SQLITE_DENY if action in _FILES else sqlite3.SQLITE_OK

    deadline = time.process_time() + seconds
    connection.set_authorizer(authorize)
    connection.set_progress_handler(lambda: time.process_time() > deadline, 10_000)
    return actions


def _failed(error: Exception, seconds: float) -> Failed:
    if isinstance(error, MemoryError):
        return Failed("differs", f"a need for over {SQL_MEMORY_BYTES >> 20} MB of memory")
    if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
        return Failed("differs", f"no result after {seconds:g} s of CPU time")
    return Failed("error", f"the error {str(error)[:160]!r}")


@lru_cache(maxsize=1)
def _tables(setup: str) -> sqlite3.Connection:
    connection = _connect()
    _guard(connection, SQL_SECONDS)
    try:
        connection.executescript(setup)
        connection.commit()
    except (sqlite3.Error, MemoryError, ValueError) as error:
        connection.close()
        raise _failed(error, SQL_SECONDS) from None
    return connection


def _run(
    tables: sqlite3.Connection,
    script: str,
    seconds: float,
    most: int,
    as_tables: bool | None = None,
) -> Result:
    with closing(_connect()) as connection:
        try:
            tables.backup(connection)
            actions = _guard(connection, seconds)
            rows, columns = [], 0
            for statement in statements(script):
                cursor = connection.execute(statement)
                rows, columns = _fetch(cursor, most), len(cursor.description or ())
            reads, writes = sqlite3.SQLITE_READ in actions, not actions.isdisjoint(_WRITES)
            if (writes and not columns) if as_tables is None else as_tables:
                return Result(_contents(connection, most), 2, True, True)
            return Result(rows, columns, reads, False)
        except (sqlite3.Error, MemoryError, ValueError) as error:
            raise _failed(error, seconds) from None


def _fetch(cursor: sqlite3.Cursor, most: int) -> list[Row]:
    rows: list[Row] = []
    size = 0
    for row in cursor:
        # Sums of floats differ in their last digits with the order of the rows.
        rows.append(tuple(float(f"{c:.12g}") if isinstance(c, float) else c for c in row))
        size += sum(len(cell) if isinstance(cell, str | bytes) else 32 for cell in row)
        if len(rows) > most:
            raise Failed("differs", f"over {most:,} rows")
        if size > SQL_MEMORY_BYTES / 4:
            raise Failed("differs", f"a result of over {SQL_MEMORY_BYTES >> 22} MB")
    return rows


def _contents(connection: sqlite3.Connection, most: int) -> list[Row]:
    listing = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')"
    rows: list[Row] = []
    for (name,) in connection.execute(listing).fetchall():
        cursor = connection.execute('SELECT * FROM "{}"'.format(name.replace('"', '""')))
        rows.append((name.lower(), tuple(column[0].lower() for column in cursor.description)))
        rows += [(name.lower(), row) for row in _fetch(cursor, most - len(rows))]
    return rows


def _orders(tables: sqlite3.Connection, key: str, columns: int) -> list[list[Row]]:
    """The key's rows with its ties broken one way and the other. None if it has no order."""
    *before, last = statements(key) or [""]
    queries = (with_ties_broken(last, columns, direction) for direction in ("ASC", "DESC"))
    return [
        _run(tables, ";".join([*before, query]), SQL_SECONDS / 4, SQL_ROWS).rows
        for query in queries
        if query
    ]


def _difference(wanted: Result, orders: list[list[Row]], found: Result) -> str | None:
    if found.columns != wanted.columns:
        return f"{found.columns} columns, not {wanted.columns}"
    if wanted.reads and not found.reads:
        return "a query that reads no table"
    if len(found.rows) != len(wanted.rows) and not wanted.writes:
        return f"{len(found.rows):,} rows, not {len(wanted.rows):,}"
    # Where LIMIT cuts through a tie, the orders hold different rows.
    allowed = [Counter(rows) for rows in (wanted.rows, *orders)]
    has_the_rows = False
    for arrangement in islice(permutations(range(found.columns)), _MOST_ARRANGEMENTS):
        rows = [tuple(row[column] for column in arrangement) for row in found.rows[:1]]
        if rows and not any(rows[0] in each for each in allowed):
            continue
        rows = [tuple(row[column] for column in arrangement) for row in found.rows]
        if Counter(rows) in allowed:
            has_the_rows = True
            if not orders or rows in orders or _in_order(rows, wanted.rows, *orders):
                return None
    if has_the_rows:
        return "the right rows in another order"
    spare, missing = Counter(found.rows) - allowed[0], allowed[0] - Counter(found.rows)
    parts = [
        f"{words} {str(next(iter(rows)))[:100]}"
        for words, rows in (("the row", spare), ("no row", missing))
        if rows
    ]
    return " and ".join(parts)


def _in_order(rows: list[Row], wanted: list[Row], rising: list[Row], falling: list[Row]) -> bool:
    """A run of tied rows ends wherever both ways to break ties have given the same rows so far."""
    unmatched: Counter[Row] = Counter()
    start = 0
    for end, (one, other) in enumerate(zip(rising, falling, strict=True), 1):
        for row, step in ((one, 1), (other, -1)):
            unmatched[row] += step
            if not unmatched[row]:
                del unmatched[row]
        if not unmatched:
            if Counter(rows[start:end]) != Counter(wanted[start:end]):
                return False
            start = end
    return True


if __name__ == "__main__":
    serve(compare)
