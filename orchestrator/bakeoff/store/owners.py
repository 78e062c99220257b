"""Who a run, container or process belongs to, and whether that owner still lives.

An owner is a process that holds a lock file, which the system frees however the process ends.
"""

import atexit
import secrets
from contextlib import suppress
from functools import cache
from pathlib import Path

from filelock import FileLock

from bakeoff.store.locks import try_to_take


@cache
def installation_id(home: Path) -> str:
    """Tells installations apart that share a Docker engine."""
    home.mkdir(parents=True, exist_ok=True, mode=0o700)
    path = home / "installation"
    with FileLock(home / "installation.lock"):
        if not path.exists():
            path.write_text(secrets.token_hex(8))
        return path.read_text()


@cache
def current_owner(home: Path) -> str:
    owner = secrets.token_hex(8)
    lock = _lock(home, owner)
    lock.acquire()
    atexit.register(_discard, lock)
    return owner


def is_alive(home: Path, owner: str) -> bool:
    lock = _lock(home, owner)
    if not try_to_take(lock):
        return True
    _discard(lock)
    return False


def _discard(lock: FileLock) -> None:
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()


def _lock(home: Path, owner: str) -> FileLock:
    return FileLock(home / "owners" / f"{owner}.lock", thread_local=False)
