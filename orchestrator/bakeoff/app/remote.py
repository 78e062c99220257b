"""The use cases of `LocalApp`, through a bakeoff server."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar
from urllib.parse import quote

import httpx
from pydantic import TypeAdapter

from bakeoff.app.exporting import Export, Format
from bakeoff.app.models import ModelList
from bakeoff.app.sharing import Receipt
from bakeoff.app.suites import SuiteEntry
from bakeoff.archives.archive import read_archive
from bakeoff.clients.wire import is_loopback
from bakeoff.records.answers import CaseDetail, Grid
from bakeoff.records.comparison import Comparison
from bakeoff.records.errors import ConflictError, InputError, NotFoundError, OutsideError
from bakeoff.records.events import Event, Starred, event_adapter
from bakeoff.records.history import RunPage, RunSummary
from bakeoff.records.plan import Judge, Plan, Weights
from bakeoff.records.report import Report
from bakeoff.records.settings import Settings
from bakeoff.serving.journal import Watch
from bakeoff_judge.record import STORED
from bakeoff_judge.suite import Suite

T = TypeVar("T")

_RECONNECTS = 30
_PAGE = 500
_REFUSALS = {404: NotFoundError, 409: ConflictError}


class RemoteApp:
    def __init__(self, http: httpx.AsyncClient) -> None:
        self._http = http

    async def find(self, name: str) -> str:
        return (await self._get(RunSummary, "find", name=name)).id

    async def start(self, plan: Plan, *, downloads: bool = True) -> str:
        body = plan.model_dump(mode="json", include=plan.model_fields_set)
        reply = await self._call("POST", "runs", json=body, params={"downloads": downloads})
        return _read(RunSummary, reply).id

    async def follow(self, run_id: str, watch: Watch | None = None) -> None:
        seq, failures = "0", 0
        while failures < _RECONNECTS:
            with suppress(httpx.TransportError):
                path, resuming = _run(run_id, "events"), {"Last-Event-ID": seq}
                async with self._http.stream("GET", path, headers=resuming) as stream:
                    if stream.status_code == 204:
                        return
                    if stream.status_code in (401, 404):
                        await stream.aread()
                        _raise_refusal(stream)
                    async for line in stream.aiter_lines():
                        field, _, value = line.partition(": ")
                        if field == "id":
                            seq, failures = value, 0
                        elif field == "data" and watch:
                            watch(event_adapter().validate_json(value, extra="ignore"))
            await asyncio.sleep(min(failures, 1))
            failures += 1
        raise OutsideError(f"Lost the server. Run {run_id} may go on there; see its dashboard.")

    async def cancel(self, run_id: str) -> None:
        await self._call("POST", _run(run_id, "cancel"))

    async def resume(self, run_id: str) -> None:
        await self._call("POST", _run(run_id, "resume"))

    async def judge_again(self, run_id: str, judge: Judge) -> None:
        await self._call("POST", _run(run_id, "judge"), json=judge.model_dump())

    async def regrade(self, run_id: str) -> Report:
        return _read(Report, await self._call("POST", _run(run_id, "regrade"), timeout=None))

    async def star(self, run_id: str, starred: Starred) -> None:
        await self._call(
            "PUT", _run(run_id, "stars"), json=starred.model_dump(exclude={"at", "type"})
        )

    async def delete(self, run_id: str) -> None:
        await self._call("DELETE", _run(run_id))

    async def receive(self, archive: bytes) -> Receipt:
        kind = {"Content-Type": "application/json"}
        return _read(Receipt, await self._call("POST", "shared", content=archive, headers=kind))

    async def history(self, search: str = "", limit: int | None = None) -> RunPage:
        runs: list[RunSummary] = []
        while True:
            wanted = min(limit - len(runs), _PAGE) if limit else _PAGE
            page = await self._get(RunPage, "runs", q=search, limit=wanted, offset=len(runs))
            runs += page.runs
            if len(page.runs) < wanted or len(runs) == limit:
                return RunPage(runs=runs, total=page.total)

    async def summary(self, run_id: str) -> RunSummary:
        return await self._get(RunSummary, _run(run_id, "summary"))

    async def events(self, run_id: str) -> list[Event]:
        return read_archive((await self.export(run_id, "json")).content)

    async def report(self, run_id: str, weights: Weights | None = None) -> Report:
        return await self._get(Report, _run(run_id), **dict(weights or ()))

    async def grid(self, run_id: str) -> Grid:
        return await self._get(Grid, _run(run_id, "answers"))

    async def case(self, run_id: str, case_id: str) -> CaseDetail:
        return await self._get(CaseDetail, _run(run_id, "case"), case_id=case_id)

    async def compare(self, before: str, after: str) -> Comparison:
        return await self._get(Comparison, "compare", before=before, after=after)

    async def export(self, run_id: str, format: Format, weights: Weights | None = None) -> Export:
        query = {"format": format, **dict(weights or ())}
        reply = await self._call("GET", _run(run_id, "export"), params=query)
        filename = reply.headers["Content-Disposition"].split('"')[1]
        return Export(reply.content, reply.headers["Content-Type"], filename)

    async def default_judge(self) -> Judge:
        return Judge.model_validate((await self._call("GET", "judge")).json()["judge"])

    async def current_judge(self, run_id: str) -> Judge:
        return await self._get(Judge, _run(run_id, "judge"))

    async def models(self) -> ModelList:
        return await self._get(ModelList, "models")

    async def suites(self) -> list[SuiteEntry]:
        return await self._get(list[SuiteEntry], "suites")

    async def suite(self, name: str) -> Suite:
        preview = (await self._call("GET", f"suites/{quote(name, safe='')}")).json()
        return Suite.model_validate(preview["suite"], context=STORED, extra="ignore")

    async def _get(self, kind: type[T], path: str, /, **query: Any) -> T:
        return _read(kind, await self._call("GET", path, params=query))

    async def _call(self, method: str, path: str, **arguments: Any) -> httpx.Response:
        try:
            response = await self._http.request(method, path, **arguments)
        except httpx.HTTPError as error:
            raise OutsideError(f"Cannot reach the server: {error!r}. Check its address.") from None
        if not response.is_success:
            _raise_refusal(response)
        return response


def _run(run_id: str, *more: str) -> str:
    return "/".join(["runs", quote(run_id, safe=""), *more])


def _read(kind: type[T], response: httpx.Response) -> T:
    try:
        return TypeAdapter(kind).validate_json(response.content, extra="ignore")
    except ValueError:
        raise OutsideError("Its answer is not one that this bakeoff knows; update both.") from None


def _raise_refusal(response: httpx.Response) -> None:
    if response.status_code == 401:
        raise InputError("Set BAKEOFF_TOKEN to what `bakeoff token` prints on the server.")
    try:
        detail = response.json()["detail"]
    except (ValueError, KeyError, TypeError):
        detail = f"It answered {response.status_code}; is it a bakeoff server?"
    other = InputError if response.is_client_error else OutsideError
    raise _REFUSALS.get(response.status_code, other)(detail)


def require_url(url: str) -> None:
    if not url.startswith(("http://", "https://")):
        raise InputError(f"'{url}' is not a URL such as http://localhost:8377.")


@asynccontextmanager
async def open_remote(url: str, settings: Settings) -> AsyncIterator[RemoteApp]:
    require_url(url)
    token = settings.token.get_secret_value() if settings.token else None
    async with httpx.AsyncClient(
        base_url=f"{url.rstrip('/')}/api/",
        headers={"Authorization": f"Bearer {token}"} if token else None,
        timeout=httpx.Timeout(120, connect=10),
        trust_env=not is_loopback(url),
    ) as http:
        yield RemoteApp(http)
