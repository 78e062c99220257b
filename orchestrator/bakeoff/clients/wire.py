"""HTTP to one model server, with deadlines and size limits. Every fault leaves as `WireError`."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from ipaddress import ip_address
from time import perf_counter
from typing import Any
from urllib.parse import urlsplit

import httpx

from bakeoff.clients.busy import BUSY_STATUSES, BusySpell, retry_after
from bakeoff.clients.lines import LineReader, OnLine
from bakeoff.records.errors import OutsideError
from bakeoff.records.plan import GIVE_KEY
from bakeoff.records.sample import Failure, FailureKind
from bakeoff.records.settings import Settings

MAX_LINE_BYTES = 4 * 2**20
MAX_BODY_BYTES = 32 * 2**20
_LOOKUP_SECONDS = 60
_UNLOAD_SECONDS = 10
_TOO_LONG = re.compile(
    r"exceed\w*[^.]{0,40} context|maximum context|context (?:length|window|size) (?:of|is|has)"
    r"|context.length.exceeded|greater than the context|longer than the (?:maximum|context)"
    r"|prompt is too long|input is too large",
    re.IGNORECASE,
)
# The words of Ollama, of llama-server without --jinja, and of vLLM without a parser.
_NO_TOOLS = re.compile(
    r"(?:not|n't) support (?:tool|function call)|tools? (?:use |calling )?(?:is|are) not supported"
    r"|tools param requires|tool choice requires",
    re.IGNORECASE,
)


class WireError(OutsideError):
    def __init__(self, kind: FailureKind, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.status = status
        # Of a refusal: all that the server said, never to be shown, and its `Retry-After`.
        self.body = ""
        self.retry_s: float | None = None

    @property
    def failure(self) -> Failure:
        return Failure(kind=self.kind, message=str(self))


def storable(text: str) -> str:
    """JSON can spell NULs and halves of surrogate pairs, which UTF-8 and SQLite cannot hold."""
    return (
        text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "\ufffd")
    )


def is_loopback(url: str) -> bool:
    try:
        host = urlsplit(url).hostname or ""
        return host == "localhost" or ip_address(host).is_loopback or host == "0.0.0.0"
    except ValueError:
        return False


class Wire:
    def __init__(self, http: httpx.AsyncClient, url: str, settings: Settings, key: str | None):
        self.url = url
        self.more_context = "raise it with @ctx=N"
        self.stall_seconds = settings.stall_seconds
        # A model that is still in memory after this long is in use by someone else.
        self.unload_seconds = min(self.stall_seconds, _UNLOAD_SECONDS)
        self.busy = BusySpell(self.stall_seconds)
        self._http = http
        self._settings = settings
        self._key = key

    @contextmanager
    def parsing(self) -> Iterator[None]:
        """Around code that takes a server's JSON to have the shape that its API documents."""
        try:
            yield
        except (
            ValueError,
            TypeError,
            LookupError,
            AttributeError,
            ArithmeticError,
            RecursionError,
        ):
            raise WireError(
                "garbled",
                f"{self.url} sent something other than a model server's reply; check the address.",
            ) from None

    def complaint(self, error: object, status: int | None = None) -> WireError:
        """What a server's own error means; one with no status came in mid-stream."""
        for field in ("error", "message"):
            if isinstance(error, dict):
                error = error.get(field) or error
        said = self._quote(error)
        if status in (401, 403):
            remedy = "check the key" if self._key else f"if it needs a key, {GIVE_KEY}"
            return WireError("refused", f"{self.url} denied access ({said}); {remedy}.", status)
        if _NO_TOOLS.search(said):
            message = f"This model cannot take tools here ({said}); choose one that can."
            return WireError("no_tools", message, status)
        # A complaint about a call quotes the model, whose words may be any.
        if _TOO_LONG.search(said.partition("raw=")[0]):
            message = f"The prompt does not fit in the context ({said}); {self.more_context}."
            return WireError("too_long", message, status)
        if status is None or status == 500:
            return WireError("crashed", f"The model server failed: {said}", status)
        return WireError("refused", f"{self.url} answered HTTP {status}: {said}", status)

    async def json(
        self, method: str, path: str, body: object = None, *, slow: bool = False
    ) -> dict[str, Any]:
        seconds = self._settings.request_seconds
        if not slow:
            seconds = min(seconds, _LOOKUP_SECONDS)
        async with self._when_free(method, path, seconds, **_encoded(body)) as response:
            content = await _read(response, MAX_BODY_BYTES)
        with self.parsing():
            text = json.dumps(json.loads(content or "{}"), ensure_ascii=False)
            return {**json.loads(storable(text))}

    async def lines(self, path: str, body: object, on_line: OnLine, *, slow: bool = False) -> None:
        """A `slow` stream, such as a download, may last for as long as it is never silent."""
        sent = perf_counter()

        async def trace(event: str, _: object) -> None:
            nonlocal sent
            # By now the connection is open, so TCP and TLS handshakes are not on the clock.
            if event == "http11.send_request_body.started":
                sent = perf_counter()

        seconds = None if slow else self._settings.request_seconds
        options = _encoded(body) | {"extensions": {"trace": trace}}
        reader = LineReader(on_line)
        async with self._when_free("POST", path, seconds, **options) as r:
            arrived = r.extensions.get("arrived", perf_counter)
            async for data in r.aiter_raw():
                reader.feed(data, max(arrived() - sent, 0) * 1000)
                if reader.held_bytes > MAX_LINE_BYTES:
                    limit = f"{MAX_LINE_BYTES // 2**20} MiB"
                    raise WireError("garbled", f"{self.url} sent a line of over {limit}.")
        unfinished = reader.is_mid_message
        try:
            reader.finish()
        except WireError as error:
            if error.kind == "garbled" and unfinished:
                raise WireError("cut", f"{self.url} stopped in mid-line.") from None
            raise

    @asynccontextmanager
    async def _when_free(
        self, method: str, path: str, seconds: float | None, **options: Any
    ) -> AsyncIterator[httpx.Response]:
        """Asks again while the server is busy. Each try has a clock and a deadline of its own."""
        async with AsyncExitStack() as stack:
            while True:
                attempt = self.request(method, path, seconds, **options)
                try:
                    response = await stack.enter_async_context(attempt)
                    break
                except WireError as error:
                    if error.status not in BUSY_STATUSES:
                        raise
                    if not await self.busy.pause(error.retry_s, "loading" in error.body.lower()):
                        raise self._still_busy(error) from None
            yield response

    def _still_busy(self, error: WireError) -> WireError:
        asked = f" and asks for {error.retry_s:.0f} s more" if error.retry_s else ""
        return WireError(
            "stalled",
            f"{str(error).rstrip('.')}. It has been busy for {self.busy.seconds:.0f} s{asked}; "
            "check its limits, or try again later.",
        )

    @asynccontextmanager
    async def request(
        self, method: str, path: str, seconds: float | None, **options: Any
    ) -> AsyncIterator[httpx.Response]:
        answering = False
        try:
            async with (
                asyncio.timeout(seconds),
                self._http.stream(method, path, **options) as response,
            ):
                answering = True
                if response.status_code not in BUSY_STATUSES:
                    self.busy.end()
                if not response.is_success:
                    raise await self._refusal(response)
                yield response
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            message = f"Cannot reach {self.url} ({self._quote(error)}); is the server running?"
            raise WireError("unreachable", message) from None
        except httpx.TimeoutException:
            raise WireError(
                "stalled",
                f"{self.url} was silent for {self.stall_seconds:g} s; raise "
                "BAKEOFF_STALL_SECONDS if it is only slow.",
            ) from None
        except TimeoutError:
            message = f"{self.url} had not finished after {seconds:g} s"
            if seconds == self._settings.request_seconds:
                message += "; raise BAKEOFF_REQUEST_SECONDS if it is only slow"
            raise WireError("stalled", f"{message}.") from None
        except httpx.HTTPError as error:
            message = f"The connection to {self.url} broke ({self._quote(error)}); see its log."
            raise WireError("cut" if answering else "unreachable", message) from None

    async def _refusal(self, response: httpx.Response) -> WireError:
        status = response.status_code
        if 300 <= status < 400:
            message = f"{self.url} redirects (HTTP {status}); give the server's own address."
            return WireError("refused", message, status)
        text = (await _read(response, MAX_LINE_BYTES)).decode(errors="replace")
        try:
            error = self.complaint(json.loads(text), status)
        except (ValueError, RecursionError):
            error = self.complaint(text or response.reason_phrase, status)
        error.body, error.retry_s = text, retry_after(response.headers)
        return error

    def _quote(self, said: object) -> str:
        """Another program's words as one short, printable line. Servers echo wrong keys."""
        text = str(said) or type(said).__name__
        if self._key:
            text = text.replace(self._key, "[key]")
        return "".join(filter(str.isprintable, " ".join(text[:2000].split())))[:500]


def _encoded(body: object) -> dict[str, Any]:
    """In ASCII, since httpx's own encoding fails on half a surrogate pair in a prompt."""
    headers = {"Content-Type": "application/json"}
    return {} if body is None else {"content": json.dumps(body), "headers": headers}


async def _read(response: httpx.Response, limit: int) -> bytes:
    content = bytearray()
    async for data in response.aiter_raw():
        content += data
        if len(content) > limit:
            raise WireError("garbled", f"The server's reply passed {limit // 2**20} MiB.")
    return bytes(content)
