import asyncio
import json
from contextlib import asynccontextmanager

from bakeoff.records.sample import Message, Request


def ask(prompt="Hello", **fields):
    messages = (Message(role="user", content=prompt),)
    return Request(**{"model": "m", "messages": messages, "max_tokens": 256} | fields)


def reply(content, status=200, headers=""):
    if not isinstance(content, bytes):
        content = json.dumps(content).encode()
    head = f"HTTP/1.1 {status} X\r\n{headers}Content-Length: {len(content)}\r\n\r\n"
    return head.encode() + content


def ndjson(*lines):
    return reply(b"".join(json.dumps(line).encode() + b"\n" for line in lines))


@asynccontextmanager
async def canned(*replies, ssl=None):
    """An Ollama that gives these bytes in turn; yields its URL and the requests that they met."""
    left, got = list(replies), []

    async def exchange(reader, writer):
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        length = head.lower().partition("content-length: ")[2].partition("\r")[0]
        if head.startswith("GET /api/version "):
            answer = reply({"version": "0.24.0"})
        else:
            got.append((head, await reader.readexactly(int(length or 0))))
            answer = left.pop(0)
        writer.write(answer.replace(b"\r\n", b"\r\nConnection: close\r\n", 1))
        writer.close()

    async with await asyncio.start_server(exchange, "127.0.0.1", 0, ssl=ssl) as server:
        yield f"http{'s' * bool(ssl)}://127.0.0.1:{server.sockets[0].getsockname()[1]}", got
