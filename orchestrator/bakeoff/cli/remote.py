"""Driving a bakeoff server on another machine."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from typing import Any
from urllib.parse import quote

import httpx

from bakeoff.archives.archive import read_archive
from bakeoff.cli.progress import ProgressView
from bakeoff.cli.terminal import say
from bakeoff.clients.wire import is_loopback
from bakeoff.records.comparison import Comparison
from bakeoff.records.errors import InputError, OutsideError
from bakeoff.records.events import Ended, Event, event_adapter
from bakeoff.records.plan import Plan
from bakeoff.records.settings import Settings

_RECONNECTS = 30


class RemoteServer:
    def __init__(self, http: httpx.AsyncClient) -> None:
        self._http = http

    async def conduct(self, plan: Plan) -> list[Event]:
        """What the plan leaves unset, such as the judge, is the server's to choose."""
        body = plan.model_dump(mode="json", include=plan.model_fields_set)
        run_id = (await self._call("POST", "runs", json=body)).json()["id"]
        say(f"Started as {self._http.base_url.join(f'../runs/{run_id}/live')}")
        try:
            with closing(ProgressView()) as view:
                await self._follow(run_id, view)
        except asyncio.CancelledError:
            await self._call("POST", f"runs/{run_id}/cancel")
            await self._follow(run_id, None)
        return await self.events(run_id)

    async def compare(self, before: str, after: str) -> Comparison:
        reply = await self._call("GET", "compare", params={"before": before, "after": after})
        return Comparison.model_validate_json(reply.content, extra="ignore")

    async def events(self, run_id: str) -> list[Event]:
        path = f"runs/{quote(run_id, safe='')}/export"
        return read_archive((await self._call("GET", path, params={"format": "json"})).content)

    async def _follow(self, run_id: str, view: ProgressView | None) -> None:
        seq, failures = "0", 0
        while failures < _RECONNECTS:
            try:
                resuming = {"Last-Event-ID": seq}
                async with self._http.stream(
                    "GET", f"runs/{run_id}/events", headers=resuming
                ) as sse:
                    async for line in sse.aiter_lines():
                        field, _, value = line.partition(": ")
                        if field == "id":
                            seq, failures = value, 0
                        elif field == "data":
                            event = event_adapter().validate_json(value)
                            if isinstance(event, Ended):
                                return
                            if view:
                                view(event)
            except httpx.TransportError:
                pass
            failures += 1
            await asyncio.sleep(1)
        raise OutsideError(f"Lost the server. Run {run_id} may go on there; see its dashboard.")

    async def _call(self, method: str, path: str, **arguments: Any) -> httpx.Response:
        try:
            response = await self._http.request(method, path, **arguments)
        except httpx.HTTPError as error:
            raise OutsideError(f"Cannot reach the server: {error!r}. Check --server.") from None
        if response.is_success:
            return response
        if response.status_code == 401:
            raise InputError("Set BAKEOFF_TOKEN to what `bakeoff token` prints on the server.")
        try:
            detail = response.json()["detail"]
        except (ValueError, KeyError, TypeError):
            detail = f"It answered {response.status_code}; is it a bakeoff server?"
        raise (InputError if response.is_client_error else OutsideError)(detail)


@asynccontextmanager
async def remote_server(url: str, settings: Settings) -> AsyncIterator[RemoteServer]:
    token = settings.token.get_secret_value() if settings.token else None
    async with httpx.AsyncClient(
        base_url=f"{url.rstrip('/')}/api/",
        headers={"Authorization": f"Bearer {token}"} if token else None,
        timeout=httpx.Timeout(120, connect=10),
        trust_env=not is_loopback(url),
    ) as http:
        yield RemoteServer(http)
