"""Where a run stands now: enough to draw one of any length without replaying it."""

from collections.abc import Sequence
from itertools import groupby

from pydantic import Field

from bakeoff.app.hosted import HostedApp
from bakeoff.records.events import Progress, Status, Telemetry, Text
from bakeoff.store.lookups import last_events
from bakeoff_judge.record import Record

RECENT_TEXTS = 2000

RECENT_READINGS = 150


class LiveRun(Record):
    status: Status
    seq: int = Field(description="Stream the events after this one to stay current.")
    entrants: list[str] = Field(description="In the plan's order.")
    queue_position: int | None = Field(description="The number of runs ahead; null unless queued.")
    progress: Progress | None
    texts: list[Text] = Field(description="Of each entrant's latest reply.")
    telemetry: list[Telemetry] = Field(description="The last five minutes.")


def _latest_replies(texts: Sequence[Text]) -> list[Text]:
    joined = []
    for entrant, request in {text.entrant: text.request for text in texts}.items():
        reply = [text for text in texts if (text.entrant, text.request) == (entrant, request)]
        for _, stretch in groupby(reply, key=lambda text: text.thinking):
            pieces = list(stretch)
            whole = "".join(piece.text for piece in pieces)
            joined.append(pieces[-1].model_copy(update={"text": whole}))
    return joined


async def live_run(app: HostedApp, run_id: str) -> LiveRun:
    connection = app.store.connection
    # The number is read first, so whatever the status below misses is still to be streamed.
    state = await app.store.state(run_id)
    seq, live = state.last_seq, state.owner is not None
    run = await app.summary(run_id)
    progress = await last_events(connection, run_id, Progress, 1, seq) if live else []
    texts = await last_events(connection, run_id, Text, RECENT_TEXTS, seq) if live else []
    queue = await app.queue.in_order()
    return LiveRun(
        status=run.status,
        seq=seq,
        entrants=[each.name for each in sorted(run.entrants, key=lambda each: each.index)],
        queue_position=queue.index(run_id) if run.status == "queued" and run_id in queue else None,
        progress=progress[0] if progress else None,
        texts=_latest_replies(texts),
        telemetry=await last_events(connection, run_id, Telemetry, RECENT_READINGS, seq),
    )
