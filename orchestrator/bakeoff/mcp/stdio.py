"""Serving the tools over stdin and stdout."""

import functools
from collections.abc import Awaitable, Callable
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import ValidationError

from bakeoff.app.hosted import open_hosted
from bakeoff.app.remote import open_remote
from bakeoff.app.validation import first_problem
from bakeoff.mcp.tools import Tools
from bakeoff.records.errors import BakeoffError
from bakeoff.records.settings import Settings
from bakeoff.records.version import __version__

_Tool = Callable[..., Awaitable[Any]]
_INSTRUCTIONS = "Finds out which local LLM to run on this machine, by measuring it on given work."
_CHANGING = ("start_run", "cancel_run")


async def serve_tools(settings: Settings, url: str | None) -> None:
    async with open_remote(url, settings) if url else open_hosted(settings) as app:
        server: MCPServer[None] = MCPServer(
            "bakeoff", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
        )
        tools = Tools(app)
        for name in (name for name in vars(Tools) if not name.startswith("_")):
            hints = ToolAnnotations(read_only_hint=name not in _CHANGING, destructive_hint=False)
            # Without it, the schemas of the results would fill much of an assistant's context.
            server.add_tool(
                _explained(getattr(tools, name)), annotations=hints, structured_output=False
            )
        await server.run_stdio_async()


def _explained(tool: _Tool) -> _Tool:
    """The SDK hides the text of any other error."""

    @functools.wraps(tool)
    async def call(**arguments: Any) -> Any:
        try:
            return await tool(**arguments)
        except ValidationError as error:
            raise ToolError(first_problem(error)) from None
        except BakeoffError as error:
            raise ToolError(str(error)) from None

    return call
