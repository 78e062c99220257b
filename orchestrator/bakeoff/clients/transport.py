"""An httpx transport for plain HTTP that notes when bytes arrive, not when they are parsed.

It keeps the client out of the measurement: httpx's own takes up to three times the CPU,
which on a small machine is taken from the model being timed.
"""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from time import perf_counter
from typing import cast

import h11
import httpx

_IDLE_SECONDS = 30
# Chunks are stamped as they come, so they can be parsed several at a go, which is much cheaper.
_GATHER_SECONDS = 0.1
_LAST_CHUNK = b"0\r\n\r\n"
_MAX_UNREAD = 64


class TimedTransport(httpx.AsyncBaseTransport):
    """For one server. A response's `arrived` extension gives the time of its latest bytes."""

    def __init__(self) -> None:
        self._idle: list[_Connection] = []

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        # Servers close idle connections unannounced, llama-server after every stream. So a request
        # that met with nothing but the close goes again, and one that cannot goes on a new one.
        while self._idle and isinstance(request.stream, httpx.ByteStream):
            if not (connection := self._idle.pop()).reusable:
                connection.close()
                continue
            try:
                return await self._send(request, connection)
            except httpx.RemoteProtocolError:
                if connection.http.trailing_data != (b"", True):
                    raise
        return await self._send(request, await _connect(request))

    async def aclose(self) -> None:
        while self._idle:
            self._idle.pop().close()

    async def _send(self, request: httpx.Request, connection: "_Connection") -> httpx.Response:
        try:
            head = await connection.exchange(request)
        except BaseException:
            connection.close()
            raise
        return httpx.Response(
            head.status_code,
            headers=list(head.headers),
            stream=_Body(
                connection, self._idle, (b"transfer-encoding", b"chunked") in head.headers
            ),
            extensions={"arrived": lambda: connection.arrived},
        )


async def _connect(request: httpx.Request) -> "_Connection":
    try:
        async with asyncio.timeout(request.extensions["timeout"]["connect"]):
            _, connection = await asyncio.get_running_loop().create_connection(
                _Connection,
                request.url.raw_host.decode(),
                request.url.port or 80,
                happy_eyeballs_delay=0.25,
            )
    except (OSError, OverflowError, UnicodeError) as error:
        raise httpx.ConnectError(str(error) or "timed out") from error
    return connection


class _Connection(asyncio.BufferedProtocol):
    def __init__(self) -> None:
        self.http = h11.Connection(h11.CLIENT)
        self.arrived = 0.0
        self._buffer = memoryview(bytearray(2**16))
        self._unread: deque[tuple[float, bytes]] = deque()
        self._writable = True
        self._waiter: asyncio.Future[bool] | None = None
        self._gathering = False
        self._patience: float = 0
        self._loop = asyncio.get_running_loop()

    @property
    def reusable(self) -> bool:
        return not self._unread and perf_counter() - self.arrived < _IDLE_SECONDS

    def close(self) -> None:
        self._socket.abort()

    async def exchange(self, request: httpx.Request) -> h11.Response:
        self._patience = request.extensions["timeout"]["read"]
        head = h11.Request(
            method=request.method, target=request.url.raw_path, headers=request.headers.raw
        )
        data = self.http.send(head)
        trace = request.extensions.get("trace")
        async for block in cast(httpx.AsyncByteStream, request.stream):
            data += self.http.send(h11.Data(block))
            if trace:
                await trace("http11.send_request_body.started", {})
            self._socket.write(data)
            data = b""
            while not (self._writable or self._unread):
                await self._wait(self._patience)
            if self._unread:  # The server has answered or gone without reading it all.
                break
        else:
            self._socket.write(data + self.http.send(h11.EndOfMessage()))
        while not isinstance(event := await self.next_event(), h11.Response):
            pass
        return event

    async def next_event(self, gather: bool = False) -> object:
        try:
            while (event := self.http.next_event()) is h11.NEED_DATA:
                if not self._unread:
                    self._socket.resume_reading()
                    if gather:
                        await self._wait(_GATHER_SECONDS, gathering=True)
                while not self._unread:
                    await self._wait(self._patience)
                self.arrived, data = self._unread.popleft()
                self.http.receive_data(data)
        except h11.RemoteProtocolError as error:
            closed = self.http.trailing_data[1]
            raise httpx.RemoteProtocolError("closed early" if closed else str(error)) from error
        return event

    async def _wait(self, seconds: float, gathering: bool = False) -> None:
        self._gathering = gathering
        self._waiter = self._loop.create_future()
        timer = self._loop.call_later(seconds, self._wake, gathering)
        try:
            if not await self._waiter:
                raise httpx.ReadTimeout("timed out")
        finally:
            timer.cancel()

    def _wake(self, in_time: bool = True) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(in_time)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._socket = cast(asyncio.Transport, transport)

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._buffer

    def buffer_updated(self, nbytes: int) -> None:
        now, data = perf_counter(), bytes(self._buffer[:nbytes])
        self._unread.append((now, data))
        unread = len(self._unread)
        if unread > _MAX_UNREAD:
            self._socket.pause_reading()
        if not self._gathering or unread > _MAX_UNREAD // 2 or data.endswith(_LAST_CHUNK):
            self._wake()

    def connection_lost(self, exc: Exception | None) -> None:
        self._unread.append((perf_counter(), b""))
        self._wake()

    def pause_writing(self) -> None:
        self._writable = False

    def resume_writing(self) -> None:
        self._writable = True
        self._wake()


class _Body(httpx.AsyncByteStream):
    def __init__(self, connection: _Connection, idle: list[_Connection], chunked: bool) -> None:
        self._connection = connection
        self._idle = idle
        self._chunked = chunked

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while isinstance(event := await self._connection.next_event(self._chunked), h11.Data):
            yield bytes(event.data)

    async def aclose(self) -> None:
        http = self._connection.http
        if http.our_state is http.their_state is h11.DONE:
            http.start_next_cycle()
            self._idle.append(self._connection)
        else:
            self._connection.close()
