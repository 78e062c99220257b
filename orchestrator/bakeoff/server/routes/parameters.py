"""Parameters that several routes take."""

from typing import Annotated

from fastapi import Depends, Query, Request

from bakeoff.app.hosted import HostedApp
from bakeoff.records.errors import InputError
from bakeoff.records.plan import Weights

Limit = Annotated[int, Query(ge=1, le=500)]
Offset = Annotated[int, Query(ge=0, le=10**9)]
Own = Annotated[bool, Query(description="Leave out what was imported.")]
_Weight = Annotated[float | None, Query(ge=0, le=1000, description="Its share of the Score.")]


async def _weights(
    tps: _Weight = None, ttft: _Weight = None, quality: _Weight = None
) -> Weights | None:
    if tps is None and ttft is None and quality is None:
        return None
    if tps is None or ttft is None or quality is None:
        raise InputError("Give all three weights (tps, ttft and quality), or none.")
    try:
        return Weights(tps=tps, ttft=ttft, quality=quality)
    except ValueError:
        raise InputError("Give at least one weight above 0.") from None


ChosenWeights = Annotated[Weights | None, Depends(_weights)]


async def _app(request: Request) -> HostedApp:
    app: HostedApp = request.app.state.hosted
    return app


Hosted = Annotated[HostedApp, Depends(_app)]
