"""How much a server may be asked. Each limit is far above real use."""

from bakeoff.archives.archive import MAX_ARCHIVE_BYTES, brackets_in
from bakeoff_judge.importers.limits import MAX_SUITE_BYTES
from bakeoff_judge.record import Record

__all__ = ["LIMITS", "Limits", "brackets_in"]


class Limits(Record):
    request_bytes: int = 2_000_000
    suite_bytes: int = MAX_SUITE_BYTES
    archive_bytes: int = MAX_ARCHIVE_BYTES
    nesting: int = 64
    brackets: int = 1_500_000
    queued_runs: int = 20
    queued_pulls: int = 20
    queued_exports: int = 8
    viewers: int = 250


LIMITS = Limits()
