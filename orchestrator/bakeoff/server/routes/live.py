"""Watching a run: where it stands now, and every event from there on."""

from typing import Annotated

from fastapi import APIRouter, Header, Query, Response

from bakeoff.app.live import LiveRun, live_run
from bakeoff.records.events import Event
from bakeoff.server.limits import BoundedRoute
from bakeoff.server.routes.parameters import Hosted
from bakeoff.server.streams import EventStream, stream_of

router = APIRouter(prefix="/api/runs", route_class=BoundedRoute)


@router.get("/{id}/live")
async def read_live(id: str, app: Hosted) -> LiveRun:
    """Enough to draw a run of any length without replaying it."""
    return await live_run(app, id)


@router.get(
    "/{id}/events",
    response_class=EventStream,
    responses=stream_of(Event) | {204: {"description": "The run has ended and nothing is left."}},
)
async def stream_run(
    id: str,
    app: Hosted,
    types: Annotated[list[str], Query(default_factory=list, description="Default: all.")],
    after: Annotated[int, Query(ge=0, le=2**53)] = 0,
    last_event_id: Annotated[int | None, Header(ge=0, le=2**53)] = None,
) -> Response:
    """Each message is an event, with its sequence number as id. Closes when the run has ended."""
    seq = after if last_event_id is None else last_event_id
    if await app.feeds.is_over(id, seq):
        # The one answer after which a browser stops reconnecting.
        return Response(status_code=204)
    return EventStream(app.feeds.frames(id, seq, frozenset(types)))
