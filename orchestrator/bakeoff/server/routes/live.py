"""Watching a run: where it stands now, and every event from there on."""

from collections.abc import Sequence
from itertools import groupby
from typing import Annotated

from fastapi import APIRouter, Header, Query, Response
from pydantic import Field

from bakeoff.records.events import Event, Progress, Status, Telemetry, Text
from bakeoff.server.limits import BoundedRoute
from bakeoff.server.routes.runs import summary
from bakeoff.server.services import Shared
from bakeoff.server.streams import EventStream, stream_of
from bakeoff.store.lookups import last_events
from bakeoff_judge.record import Record

RECENT_TEXTS = 2000
RECENT_READINGS = 150

router = APIRouter(prefix="/api/runs", route_class=BoundedRoute)


class LiveRun(Record):
    status: Status
    seq: int = Field(description="Stream the events after this one to stay current.")
    entrants: list[str] = Field(description="In the plan's order.")
    queue_position: int | None = Field(description="The number of runs ahead; null unless queued.")
    progress: Progress | None
    texts: list[Text] = Field(description="Of each entrant's latest reply.")
    telemetry: list[Telemetry] = Field(description="The last five minutes.")


@router.get("/{id}/live")
async def read_live(id: str, services: Shared) -> LiveRun:
    """Enough to draw a run of any length without replaying it."""
    connection = services.store.connection
    # The number is read first, so whatever the status below misses is still to be streamed.
    state = await services.store.state(id)
    seq, live = state.last_seq, state.owner is not None
    run = await summary(services, id)
    progress = await last_events(connection, id, Progress, 1, seq) if live else []
    texts = await last_events(connection, id, Text, RECENT_TEXTS, seq) if live else []
    turns = await services.queue.in_turn()
    return LiveRun(
        status=run.status,
        seq=seq,
        entrants=[each.name for each in sorted(run.entrants, key=lambda each: each.index)],
        queue_position=turns.index(id) if run.status == "queued" and id in turns else None,
        progress=progress[0] if progress else None,
        texts=_latest_replies(texts),
        telemetry=await last_events(connection, id, Telemetry, RECENT_READINGS, seq),
    )


@router.get(
    "/{id}/events",
    response_class=EventStream,
    responses=stream_of(Event) | {204: {"description": "The run has ended and nothing is left."}},
)
async def stream_run(
    id: str,
    services: Shared,
    types: Annotated[list[str], Query(default_factory=list, description="Default: all.")],
    after: Annotated[int, Query(ge=0, le=2**53)] = 0,
    last_event_id: Annotated[int | None, Header(ge=0, le=2**53)] = None,
) -> Response:
    """Each message is an event, with its sequence number as id. Closes when the run has ended."""
    seq = after if last_event_id is None else last_event_id
    state = await services.store.state(id)
    if not state.owner and seq >= state.last_seq:
        # The one answer after which a browser stops reconnecting.
        return Response(status_code=204)
    return EventStream(services.feeds.follow(id, seq, frozenset(types)))


def _latest_replies(texts: Sequence[Text]) -> list[Text]:
    joined = []
    for entrant, request in {text.entrant: text.request for text in texts}.items():
        reply = [text for text in texts if (text.entrant, text.request) == (entrant, request)]
        for _, stretch in groupby(reply, key=lambda text: text.thinking):
            pieces = list(stretch)
            whole = "".join(piece.text for piece in pieces)
            joined.append(pieces[-1].model_copy(update={"text": whole}))
    return joined
