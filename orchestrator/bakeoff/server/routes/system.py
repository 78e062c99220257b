"""The server itself: its machine, its health, its metrics, and logging in."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from pydantic import Field, SecretStr

from bakeoff.app.limits import LIMITS, Limits
from bakeoff.app.metrics import MEDIA_TYPE, render_metrics
from bakeoff.records.hardware import Finding, Machine, Reading
from bakeoff.records.history import RunSummary, hardware_name
from bakeoff.records.version import __version__
from bakeoff.server.access import Access, matches, wrong_token
from bakeoff.server.errors import Problem
from bakeoff.server.limits import BoundedRoute
from bakeoff.server.routes.parameters import Hosted
from bakeoff_judge.record import Record

LOGIN_SECONDS = 90 * 86_400

router = APIRouter(route_class=BoundedRoute)


class System(Record):
    version: str
    machine: Machine
    hardware: str = Field(description="What the leaderboard calls this machine.")
    findings: list[Finding]
    reading: Reading
    queue: list[RunSummary] = Field(description="The runs yet to end, in their turn.")
    limits: Limits
    logged_in: bool = Field(description="Whether the request carries the login cookie.")


class Health(Record):
    status: Literal["ok"] = "ok"


class Login(Record):
    token: SecretStr


@router.get("/api/system")
async def read_system(request: Request, app: Hosted) -> System:
    machine = await app.machine()
    return System(
        version=__version__,
        machine=machine,
        hardware=hardware_name(machine),
        findings=await app.findings.get(),
        reading=await app.reading.get(),
        queue=await app.unfinished(),
        limits=LIMITS,
        logged_in=request.app.state.access.is_logged_in(request),
    )


@router.get("/healthz")
async def read_health() -> Health:
    return Health()


@router.get("/metrics", response_class=PlainTextResponse)
async def read_metrics(app: Hosted) -> Response:
    metrics = await render_metrics(app.store.connection, await app.reading.get())
    return Response(metrics, media_type=MEDIA_TYPE)


@router.post("/api/login", status_code=204, responses={401: {"model": Problem}})
async def log_in(login: Login, request: Request, response: Response) -> None:
    """Exchange the token for a cookie that scripts cannot read and other sites cannot send."""
    access: Access = request.app.state.access
    if not matches(login.token.get_secret_value(), access.tokens.full):
        raise wrong_token()
    secure = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(
        *access.cookie, max_age=LOGIN_SECONDS, secure=secure, httponly=True, samesite="strict"
    )


@router.post("/api/logout", status_code=204)
async def log_out(request: Request, response: Response) -> None:
    """Take the cookie from this browser."""
    access: Access = request.app.state.access
    response.delete_cookie(access.cookie[0], httponly=True, samesite="strict")
