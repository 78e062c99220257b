"""The playground."""

from fastapi import APIRouter, Response

from bakeoff.app.models import endpoint_models
from bakeoff.app.playground import Address, Conversation, SideEvent, converse
from bakeoff.records.models import ModelInfo
from bakeoff.server.limits import BoundedRoute
from bakeoff.server.routes.parameters import Hosted
from bakeoff.server.streams import EventStream, stream_of

router = APIRouter(prefix="/api", route_class=BoundedRoute)


@router.post("/playground", response_class=EventStream, responses=stream_of(SideEvent))
async def stream_playground(conversation: Conversation, app: Hosted) -> Response:
    """Closing the stream stops both replies."""
    return EventStream(converse(conversation, app.settings))


@router.post("/endpoint-models")
async def list_endpoint_models(address: Address, app: Hosted) -> list[ModelInfo]:
    """A POST, so that the key is in no URL."""
    return await endpoint_models(app.settings, address.url, address.secret)
