"""What downloads that did not finish have left on disk."""

import re
import shutil
import time
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import psutil

from bakeoff.records.errors import OutsideError
from bakeoff.records.models import PartialDownload
from bakeoff.records.settings import Settings
from bakeoff.runtimes.ollama.model_store import find_store

# The user's own Ollama takes no lock of ours, so its downloads show only in their files.
QUIET_SECONDS = 60
# A pull that we stop notes its progress within this time before it is gone.
_LAST_NOTE_SECONDS = 5

_PULL = re.compile(r"(sha256-[0-9a-f]{64})-partial(-\d+)?")
_IMPORT = re.compile(r"[0-9a-f]{16}")


def partial_downloads(settings: Settings, stopped_at: float = 0) -> list[PartialDownload]:
    """Newest first. `stopped_at` is when our last download ended: what it wrote is at rest."""
    found = []
    for name, paths in _leftovers(settings).items():
        # A download that finishes meanwhile takes its files away.
        with suppress(OSError):
            stats = [file.lstat() for file in _files(paths)]
            written = max(stat.st_mtime for stat in stats)
            pulled = not _IMPORT.fullmatch(name)
            ours = not pulled or 0 <= stopped_at - written < _LAST_NOTE_SECONDS
            found.append(
                PartialDownload(
                    name=name,
                    kind="pull" if pulled else "import",
                    # Ollama makes a sparse file of the full length at the start.
                    size_bytes=sum(
                        min(stat.st_size, getattr(stat, "st_blocks", stat.st_size) * 512)
                        for stat in stats
                    ),
                    written_at=datetime.fromtimestamp(written, UTC),
                    in_use=not ours and time.time() - written < QUIET_SECONDS,
                )
            )
    return sorted(found, key=lambda partial: partial.written_at, reverse=True)


def is_open(settings: Settings, name: str) -> bool:
    """A download that has stalled writes nothing, but keeps its file open."""
    files = {str(file.resolve()) for file in _files(_leftovers(settings).get(name, []))}
    processes = psutil.process_iter(["open_files"])
    return any(file.path in files for each in processes for file in each.info["open_files"] or ())


def remove_partial(settings: Settings, name: str) -> None:
    """For a caller that holds the library's lock."""
    # Ollama's notes go first: without their data, they would make the next pull skip parts.
    for path in sorted(_leftovers(settings).get(name, []), reverse=True):
        try:
            if _IMPORT.fullmatch(name):
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
        except OSError as error:
            raise OutsideError(
                f"{path} cannot be removed ({error.strerror}); remove it as its owner."
            ) from None


def _leftovers(settings: Settings) -> dict[str, list[Path]]:
    found = defaultdict(list)
    with suppress(OSError):
        for path in find_store(settings).glob("blobs/*-partial*"):
            if part := _PULL.fullmatch(path.name):
                found[part[1]].append(path)
    for path in settings.home.glob("imports/*"):
        if _IMPORT.fullmatch(path.name):
            found[path.name].append(path)
    return found


def _files(paths: list[Path]) -> list[Path]:
    return [file for path in paths for file in (path, *path.glob("sources/*"))]
