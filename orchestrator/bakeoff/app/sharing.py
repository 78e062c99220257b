"""Sending a run to another bakeoff server, and taking one in."""

import asyncio
import json
import re
from collections.abc import Sequence
from itertools import product

import httpx
from pydantic import Field

from bakeoff.archives.archive import read_archive, write_archive
from bakeoff.archives.redaction import describe_share, redact
from bakeoff.clients.wire import is_loopback
from bakeoff.records.errors import InputError, OutsideError
from bakeoff.records.events import Event, Starred
from bakeoff.records.run import Run
from bakeoff.scoring.hashes import run_hash
from bakeoff.store.database import Store
from bakeoff_judge.record import Record

SEND_SECONDS = 300
_MAX_REPLY_BYTES = 65_536


class Receipt(Record):
    id: str
    new: bool = Field(description="False if the receiver had all of this already.")


async def prepare_share(
    events: Sequence[Event], keep_text: bool = False, keep_host: bool = False
) -> tuple[list[str], bytes]:
    """What is sent and what is left out, in sentences, and the very bytes."""
    if (run := await asyncio.to_thread(Run.from_events, events)).is_open:
        raise InputError(f"Run {run.id} has not ended; share it when it has.")
    shared = await asyncio.to_thread(redact, events, keep_text=keep_text, keep_host=keep_host)
    return describe_share(shared), await asyncio.to_thread(write_archive, shared)


def verified_hash(archive: bytes) -> str:
    return run_hash(read_archive(archive))


async def send_run(archive: bytes, url: str, token: str | None) -> Receipt:
    if token and not re.fullmatch(r"[ -~]+", token := token.strip()):
        raise InputError("The token holds a character that no token has; copy it again.")
    try:
        status, reply = await _post(archive, url.rstrip("/"), token)
    except (httpx.InvalidURL, httpx.UnsupportedProtocol):
        raise InputError(f"{url} is not a URL such as https://bakeoff.example.com.") from None
    except (httpx.HTTPError, TimeoutError) as error:
        said = str(error) or type(error).__name__
        raise OutsideError(f"Cannot reach {url} ({said}); is `bakeoff serve` running?") from None
    try:
        answer = json.loads(reply)
        if status in (200, 201):
            return Receipt(id=_printable(answer["id"]), new=answer["new"])
        raise OutsideError(f"{url} refused the run: {_printable(answer['detail'])}")
    except (ValueError, LookupError, TypeError, RecursionError):
        raise OutsideError(
            f"{url} answered HTTP {status}, unlike a bakeoff server; give the address of its "
            "dashboard. Redirects are not followed."
        ) from None


async def _post(archive: bytes, url: str, token: str | None) -> tuple[int, bytes]:
    headers = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
    if token:
        headers["Authorization"] = f"Bearer {token}"
    timeout = httpx.Timeout(SEND_SECONDS, connect=10)
    async with (
        asyncio.timeout(SEND_SECONDS),
        httpx.AsyncClient(timeout=timeout, trust_env=not is_loopback(url)) as http,
        http.stream("POST", f"{url}/api/shared", content=archive, headers=headers) as response,
    ):
        reply = b""
        async for data in response.aiter_raw():
            reply += data
            if len(reply) > _MAX_REPLY_BYTES:
                break
        return response.status_code, reply


def _printable(said: object) -> str:
    return "".join(filter(str.isprintable, str(said)[:500]))


async def receive_run(store: Store, archive: bytes) -> Receipt:
    """Checks the checksum and keeps only the events, so every score is computed here."""
    events = await asyncio.to_thread(read_archive, archive)
    run = Run.from_events(events)
    if run.is_open:
        raise InputError(f"Run {run.id} had not ended; export it again when it has.")
    try:
        if await store.create(events, imported=True):
            return Receipt(id=run.id, new=True)
    except (ArithmeticError, ValueError):
        raise InputError(
            f"Run {run.id} cannot be scored: it holds values that no run gives. Export it again."
        ) from None
    stored = await store.events(run.id)
    if await asyncio.to_thread(_holds, stored, events):
        return Receipt(id=run.id, new=False)
    # A shorter one lacks stars that were given since.
    fuller = len(events) >= len(stored) and await asyncio.to_thread(_holds, events, stored)
    if fuller and await store.replace_imported(run.id, events):
        return Receipt(id=run.id, new=True)
    same = await asyncio.to_thread(lambda: _hash(redact(events)) == _hash(redact(stored)))
    has = "text, addresses or stars that this copy lacks" if same else "other results"
    raise InputError(
        f"Run {run.id} is here already, with {has}, and is never overwritten. "
        "To replace it, delete it on the receiving side first."
    )


def _holds(whole: Sequence[Event], part: Sequence[Event]) -> bool:
    """Whether `part` is the same run, whatever its stars, with at most private things left out."""
    wanted = _hash(part)
    return _hash(whole) == wanted or any(
        _hash(redact(whole, keep_text=text, keep_host=host)) == wanted
        for text, host in product((False, True), repeat=2)
    )


def _hash(events: Sequence[Event]) -> str:
    return run_hash([event for event in events if not isinstance(event, Starred)])
