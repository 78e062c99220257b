"""Opens a client for a URL."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx

from bakeoff import __version__
from bakeoff.clients.ollama import OllamaClient
from bakeoff.clients.openai import OpenAIClient
from bakeoff.clients.protocol import Client
from bakeoff.clients.transport import TimedTransport
from bakeoff.clients.wire import Wire, is_loopback
from bakeoff.records.errors import InputError
from bakeoff.records.plan import is_openai
from bakeoff.records.settings import Settings

# httpx's transport fails a request whose reused connection the server has just closed.
_LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=0)


@asynccontextmanager
async def connect(url: str, settings: Settings, key: str | None = None) -> AsyncIterator[Client]:
    """A URL that ends in /v1 is OpenAI-compatible; any other is Ollama's own API."""
    url = url.rstrip("/")
    key = (key or settings.key_for(url) or "").strip() or None
    # Compression would hold tokens back until a block is full.
    headers = {"User-Agent": f"bakeoff/{__version__}", "Accept-Encoding": "identity"}
    if key:
        if not re.fullmatch(r"[ -~]+", key):
            raise InputError(f"The key for {url} holds a character that no key has; copy it again.")
        headers["Authorization"] = f"Bearer {key}"
    try:
        http = httpx.AsyncClient(
            base_url=url,
            headers=headers,
            timeout=httpx.Timeout(settings.stall_seconds, connect=10),
            limits=_LIMITS,
            transport=_transport(url),
        )
    except httpx.InvalidURL:
        raise InputError(f"{url} is not a URL such as http://localhost:11434.") from None
    except (ImportError, OSError, ValueError):
        raise InputError(
            f"Cannot set up HTTPS for {url}; check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
        ) from None
    async with http:
        wire = Wire(http, url, settings, key)
        yield OpenAIClient(wire) if is_openai(url) else OllamaClient(wire)


def _transport(url: str) -> httpx.AsyncBaseTransport | None:
    """Only HTTPS to another machine goes through the environment's proxy."""
    if url.lower().startswith("http://"):
        return TimedTransport()
    return httpx.AsyncHTTPTransport(limits=_LIMITS) if is_loopback(url) else None
