"""The commands that serve others: the dashboard and API, their tokens, and MCP.

Only these import a module of ours late, as each loads a framework that takes half a second.
"""

import asyncio
import sys
from typing import Annotated
from urllib.parse import quote

import typer

from bakeoff.app.signals import run_until_signalled
from bakeoff.records.settings import read_settings
from bakeoff.server.tokens import load_tokens

DEFAULT_PORT = 8377


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = DEFAULT_PORT,
    host: Annotated[
        str, typer.Option(help="Any address but loopback needs the token.")
    ] = "127.0.0.1",
    require_token: Annotated[
        bool, typer.Option("--require-token", help="Also on loopback, as behind a proxy.")
    ] = False,
) -> None:
    """Serve the dashboard, the HTTP API and /metrics."""
    from bakeoff.server.listening import listen

    def announce(port: int, token: str | None) -> None:
        name = {"0.0.0.0": "localhost", "::": "::1"}.get(host, host)
        url = f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"
        print(f"bakeoff is at {url}", flush=True)
        # Anything but a terminal is a log, and no log may hold the token.
        if token and sys.stdout.isatty():
            print(f"Log in with {_login_link(url, token)}")
        elif token:
            print("It needs a token: `bakeoff token` shows the login link.", flush=True)

    asyncio.run(listen(read_settings(), host, port, require_token, announce))


def mcp(
    server: Annotated[
        str | None, typer.Option(metavar="URL", help="Use that bakeoff server, not this machine.")
    ] = None,
) -> None:
    """Let an assistant start and read runs, by the Model Context Protocol over stdio."""
    from bakeoff.mcp.stdio import serve_tools

    run_until_signalled(serve_tools(read_settings(), server))


def token(
    url: Annotated[
        str, typer.Option(help="Where the browser reaches the server.")
    ] = f"http://localhost:{DEFAULT_PORT}",
    sharing: Annotated[
        bool, typer.Option("--sharing", help="The token that can only submit runs.")
    ] = False,
) -> None:
    """Print this server's token, and on stderr its login link."""
    tokens = load_tokens(read_settings())
    print(tokens.sharing if sharing else tokens.full, flush=True)
    if not sharing:
        print(f"Log in with {_login_link(url, tokens.full)}", file=sys.stderr)


def _login_link(url: str, token: str) -> str:
    """Browsers never send a fragment, so no proxy can log it."""
    return f"{url.rstrip('/')}/#token={quote(token, safe='')}"
