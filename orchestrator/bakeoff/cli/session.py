"""What commands share: the open history, and the user's files."""

import os
import secrets
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TypeVar

from bakeoff.app.lifecycle import recover, recover_in_memory
from bakeoff.app.opening import open_store
from bakeoff.cli.terminal import say
from bakeoff.records.errors import InputError, StorageError
from bakeoff.records.settings import Settings, read_settings
from bakeoff.serving.tasks import run_until_signalled
from bakeoff.store.database import Store

T = TypeVar("T")


def with_store(job: "Callable[[Store, Settings], Awaitable[T]]") -> T:
    """Every start first closes the runs whose process has died."""

    async def main() -> T:
        settings = read_settings()
        async with _recovered(settings) as store:
            return await job(store, settings)

    return run_until_signalled(main())


def read_store(job: "Callable[[Store, Settings], Awaitable[T]]") -> T:
    """For a job that changes nothing, so works in a full or read-only data folder too."""

    async def main() -> T:
        settings = read_settings()
        async with AsyncExitStack() as stack:
            try:
                store = await stack.enter_async_context(_recovered(settings))
            except (StorageError, OSError):
                store = await stack.enter_async_context(open_store(settings.home, in_memory=True))
                await recover_in_memory(store)
            return await job(store, settings)

    return run_until_signalled(main())


@asynccontextmanager
async def _recovered(settings: "Settings") -> "AsyncIterator[Store]":
    async with open_store(settings.home) as store:
        for run_id in await recover(store, settings):
            say(f"Run {run_id} was interrupted; `bakeoff resume {run_id}` finishes it.")
        yield store


def read_file(path: Path, limit: int) -> bytes:
    """One byte past `limit` at most, which is enough for the reader to refuse it."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def name_of(path: Path) -> str:
    """As text that can be stored: a file's name may be in any encoding."""
    try:
        return os.fsencode(path.name).decode()
    except UnicodeDecodeError:
        return os.fsencode(path.name).decode("latin-1")


def write_file(path: Path, content: bytes) -> None:
    """A file that is there stays as it is until its successor is whole."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # A pipe or a device.
        else:
            _replace(path.resolve(), content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another path.") from None


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f".bakeoff-{secrets.token_hex(4)}")
    file = draft.open("xb")
    try:
        with file:
            if path.exists():
                # A file that may not be written may not be replaced either.
                path.open("ab").close()
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
