"""Opening a data folder."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from bakeoff.store.connection import open_connection, open_copy
from bakeoff.store.database import Store
from bakeoff.work.summaries import derive


@asynccontextmanager
async def open_store(home: Path, *, in_memory: bool = False) -> AsyncIterator[Store]:
    """`in_memory` is for a folder that cannot be written: no change to that store lasts."""
    async with (open_copy if in_memory else open_connection)(home / "history.db") as connection:
        store = Store(connection, home, derive)
        await store.restore_derived()
        yield store
