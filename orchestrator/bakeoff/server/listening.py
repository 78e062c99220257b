"""Runs the server on a socket until it is told to stop."""

import signal
import socket
import sys
from collections.abc import Callable

import uvicorn

from bakeoff.app.hosted import open_hosted
from bakeoff.records.errors import OutsideError
from bakeoff.records.settings import Settings
from bakeoff.server.access import Access, is_loopback
from bakeoff.server.app import create_app
from bakeoff.server.tokens import load_tokens

MAX_CONNECTIONS = 800


async def listen(
    settings: Settings,
    host: str,
    port: int,
    require_token: bool,
    on_ready: Callable[[int, str | None], None],
) -> None:
    _allow_open_files(2 * MAX_CONNECTIONS)
    with _bind(host, port) as listener:
        # By what was bound, not by its name, which could resolve to anything.
        address, port = listener.getsockname()[:2]
        needs_token = require_token or settings.token is not None or not is_loopback(address)
        access = Access(load_tokens(settings), needs_token)
        async with open_hosted(settings) as hosted:
            config = uvicorn.Config(
                create_app(hosted, access),
                lifespan="off",
                ws="none",
                log_level="warning",
                access_log=False,
                proxy_headers=False,
                server_header=False,
                limit_concurrency=MAX_CONNECTIONS,
                timeout_graceful_shutdown=3,
            )
            server = uvicorn.Server(config)
            # uvicorn raises a signal again when it is done, which would skip stopping the worker.
            for stop in (signal.SIGINT, signal.SIGTERM):
                signal.signal(stop, server.handle_exit)
            on_ready(port, access.tokens.full if needs_token else None)
            await server.serve([listener])


def _allow_open_files(count: int) -> None:
    """macOS starts with 256, which the viewers alone could use up."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < count:
            resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 <= hard < count else count, hard))


def _bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=MAX_CONNECTIONS)
    except OSError as error:
        raise OutsideError(
            f"Cannot listen on {host}:{port} ({error.strerror}); choose another --port or --host."
        ) from None
    # Connections inherit it. Without it a small reply waits 40 ms for the ACK of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
