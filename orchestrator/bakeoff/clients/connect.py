"""Opens a client for a URL."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx

from bakeoff.clients.ollama import OllamaClient
from bakeoff.clients.openai import OpenAIClient
from bakeoff.clients.protocol import Client
from bakeoff.clients.transport import TimedTransport
from bakeoff.clients.wire import Wire, WireError, is_loopback
from bakeoff.records.errors import InputError
from bakeoff.records.plan import is_openai
from bakeoff.records.settings import Settings
from bakeoff.records.version import __version__

# httpx's transport fails a request whose reused connection the server has just closed.
_LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=0)


@asynccontextmanager
async def connect(url: str, settings: Settings, key: str | None = None) -> AsyncIterator[Client]:
    """Speaks Ollama's own API, unless the URL or the server shows that it is OpenAI-compatible."""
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
        if base := await _openai_base(wire):
            http.base_url = httpx.URL(base)
            yield OpenAIClient(Wire(http, base, settings, key))
        else:
            yield OllamaClient(wire)


async def _openai_base(wire: Wire) -> str | None:
    """None for Ollama, and for a server that cannot be told, whose next error will say why."""
    if is_openai(wire.url):
        return wire.url.removesuffix("/chat/completions")
    status = None
    try:
        if "version" in await wire.json("GET", "api/version"):
            return None
    except WireError as error:
        status = error.status
        if error.kind not in ("garbled", "refused") or (status or 0) >= 500:
            return None
    for base in (f"{wire.url}/v1", wire.url):
        try:
            if "data" in await wire.json("GET", f"{base}/models"):
                return base
        except WireError as error:
            # It wants a key here, and did not for Ollama's page.
            if error.status == 401 != status:
                return base
    return None


def _transport(url: str) -> httpx.AsyncBaseTransport | None:
    """Only HTTPS to another machine goes through the environment's proxy."""
    if url.lower().startswith("http://"):
        return TimedTransport()
    return httpx.AsyncHTTPTransport(limits=_LIMITS) if is_loopback(url) else None
