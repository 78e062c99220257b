"""How this machine's runs have ended, ever. Deleting a run takes nothing back."""

from collections import Counter
from collections.abc import Sequence

from bakeoff.records.events import (
    Answered,
    Ended,
    EntrantFailed,
    Event,
    JudgeFailed,
    Probed,
    Requeued,
)
from bakeoff.store.connection import Connection

FAILURES = ("entrant", "judge", "request")


async def count_ending(connection: Connection, events: Sequence[Event]) -> None:
    """Counts only what happened since the run was last queued: the rest was counted before."""
    counts = Counter[str]()
    for event in reversed(events):
        match event:
            case Requeued():
                break
            case Ended():
                counts[event.status] += 1
            case EntrantFailed():
                counts["entrant"] += 1
            case JudgeFailed():
                counts["judge"] += 1
            case Answered() | Probed() if event.sample.failure:
                counts["request"] += 1
    await connection.many(
        "INSERT INTO counters VALUES (?1, ?2) ON CONFLICT DO UPDATE SET total = total + ?2",
        list(counts.items()),
    )


async def read_counters(connection: Connection) -> Counter[str]:
    """By the status that a run ended with, and by each of `FAILURES`."""
    return Counter(dict(await connection.rows("SELECT name, total FROM counters")))
