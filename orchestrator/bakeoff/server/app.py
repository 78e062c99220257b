"""Puts the routes, the dashboard and the rules of access together."""

import asyncio
import warnings

from fastapi import FastAPI
from starlette.middleware.gzip import GZipMiddleware

from bakeoff.app.hosted import HostedApp
from bakeoff.app.limits import LIMITS
from bakeoff.records.version import __version__
from bakeoff.server.access import Access, AccessMiddleware
from bakeoff.server.errors import REFUSED, answer_errors
from bakeoff.server.pages import Dashboard
from bakeoff.server.routes import (
    judge,
    leaderboard,
    live,
    models,
    partials,
    playground,
    results,
    runs,
    sharing,
    suites,
    system,
)

_ROUTES = (
    *(runs, results, live, sharing, leaderboard),
    *(models, partials, suites, judge, playground, system),
)


def create_api() -> FastAPI:
    """The routes alone: enough for their schema."""
    # FastAPI silences this itself, but not for records whose validators are built on first use.
    warnings.filterwarnings("ignore", "The 'alias' attribute .* has no effect")
    app = FastAPI(
        title="bakeoff",
        version=__version__,
        # Both of FastAPI's documentation pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        responses={"4XX": REFUSED},
        # An exporter that the environment sets up would be sent invalid input, keys included.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    for module in _ROUTES:
        app.include_router(module.router, tags=[module.__name__.rpartition(".")[2]])
    return app


def create_app(hosted: HostedApp, access: Access) -> FastAPI:
    app = create_api()
    app.state.hosted = hosted
    app.state.viewers = asyncio.Semaphore(LIMITS.viewers)
    # An archive can be large, so only one is held in memory at a time.
    app.state.receiving = asyncio.Lock()
    app.state.access = access
    app.router.default = Dashboard()
    answer_errors(app)
    app.add_middleware(GZipMiddleware, minimum_size=1400, compresslevel=4)
    app.add_middleware(AccessMiddleware, access=access)
    return app
