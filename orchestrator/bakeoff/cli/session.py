"""What commands share: the open history, and the user's files."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from bakeoff.cli.terminal import say
from bakeoff.records.errors import InputError

if TYPE_CHECKING:
    from bakeoff.records.settings import Settings
    from bakeoff.store.database import Store

T = TypeVar("T")


def with_store(job: "Callable[[Store, Settings], Awaitable[T]]") -> T:
    """Every start first closes the runs whose process has died."""
    from bakeoff.engine.lifecycle import recover
    from bakeoff.engine.tasks import run_until_signalled
    from bakeoff.records.settings import read_settings
    from bakeoff.store.database import open_store

    async def main() -> T:
        settings = read_settings()
        async with open_store(settings.home) as store:
            for run_id in await recover(store, settings):
                say(f"Run {run_id} was interrupted; `bakeoff resume {run_id}` finishes it.")
            return await job(store, settings)

    return run_until_signalled(main())


def read_file(path: Path, limit: int) -> bytes:
    """One byte past `limit` at most, which is enough for the reader to refuse it."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
