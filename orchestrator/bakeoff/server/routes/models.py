"""The model store: what is in it, what would fit, downloads and deletion."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import Field, TypeAdapter

from bakeoff.clients.names import name_key
from bakeoff.library.installed import installed_models, is_chat_model
from bakeoff.library.library import Library
from bakeoff.library.names import stored_name
from bakeoff.library.suggested import SUGGESTIONS
from bakeoff.records.errors import InputError, NotFoundError
from bakeoff.records.events import Planned, Requeued
from bakeoff.records.hardware import Machine
from bakeoff.records.models import ModelInfo
from bakeoff.records.plan import Entrant, ModelName
from bakeoff.runtimes.choice import choose_runtime
from bakeoff.server.limits import BoundedRoute
from bakeoff.server.pulls import Pull, Pulls
from bakeoff.server.services import Services, Shared
from bakeoff.server.streams import EventStream, stream_of
from bakeoff.serving.capacity import MODEL_SHARE, loaded_size
from bakeoff.store.lookups import last_events
from bakeoff_judge.record import Record

PULL_POLL_SECONDS = 0.3

Fit = Literal["gpu", "partly", "cpu", "too_large"]
Named = Annotated[ModelName, Query()]

router = APIRouter(prefix="/api", route_class=BoundedRoute)


class InstalledModel(Record):
    model: ModelInfo
    chat: bool = Field(description="False for one that cannot be an entrant, as an embedding one.")
    fit: Fit | None = Field(description="Where it would run on this machine when that is idle.")
    in_use: bool


class SuggestedModel(Record):
    name: str
    size_bytes: int
    note: str
    fit: Fit | None
    installed: bool


class ModelList(Record):
    models: list[InstalledModel]
    suggestions: list[SuggestedModel]


class Wanted(Record):
    name: ModelName


@router.get("/models")
async def list_models(services: Shared) -> ModelList:
    models = await asyncio.to_thread(installed_models, services.settings)
    installed, in_use = {name_key(model.name) for model in models}, await _in_use(services)
    return ModelList(
        models=[
            InstalledModel(
                model=model,
                chat=is_chat_model(model),
                fit=fit_of(model.size_bytes, services.machine),
                in_use=name_key(model.name) in in_use,
            )
            for model in models
        ],
        suggestions=[
            SuggestedModel(
                name=each.name,
                size_bytes=each.size_bytes,
                note=each.note,
                fit=fit_of(each.size_bytes, services.machine),
                installed=name_key(stored_name(each.name)) in installed,
            )
            for each in SUGGESTIONS
        ],
    )


@router.delete("/models", status_code=204)
async def delete_model(name: Named, services: Shared) -> None:
    models = await asyncio.to_thread(installed_models, services.settings)
    if name_key(name) not in {name_key(model.name) for model in models}:
        raise NotFoundError(f"{name} is not installed; /api/models lists what is.")
    if name_key(name) in await _in_use(services):
        raise HTTPException(409, f"{name} is in use; cancel its run, or wait for it to end.")
    if services.pulls.active():
        raise HTTPException(409, "A download may share its files; cancel that, or wait for it.")
    runtime = await choose_runtime(services.settings, "auto", services.machine)
    await Library(services.settings, runtime).delete(name)


@router.get("/pulls")
async def list_pulls(services: Shared) -> list[Pull]:
    return services.pulls.all()


@router.post("/pulls", status_code=202)
async def start_pull(wanted: Wanted, services: Shared) -> Pull:
    """Download a model, or go on with one that was cancelled or cut."""
    return services.pulls.start(wanted.name)


@router.delete("/pulls", status_code=204)
async def cancel_pull(name: Named, services: Shared) -> None:
    """Stop a download, keeping what has arrived; or take an ended one off the list."""
    await services.pulls.cancel(name)


@router.get("/pulls/events", response_class=EventStream, responses=stream_of(list[Pull], "array"))
async def stream_pulls(services: Shared) -> Response:
    """Each message is the whole list, so one that reconnects has missed nothing."""
    return EventStream(_changes(services.pulls))


def fit_of(size_bytes: int | None, machine: Machine) -> Fit | None:
    if size_bytes is None:
        return None
    needed = loaded_size(size_bytes) / MODEL_SHARE
    cards = [gpu.memory_bytes for gpu in machine.gpus if not gpu.unified]
    if None in cards:
        return None
    on_cards = sum(filter(None, cards))
    if needed > on_cards + machine.ram_bytes:
        return "too_large"
    if cards:
        return "gpu" if needed <= on_cards else "partly"
    return "gpu" if machine.gpus else "cpu"


async def _changes(pulls: Pulls) -> AsyncIterator[str]:
    adapter, shown = TypeAdapter(list[Pull]), None
    while True:
        if pulls.all() != shown:
            shown = pulls.all()
            yield adapter.dump_json(shown).decode()
        await asyncio.sleep(PULL_POLL_SECONDS)


async def _in_use(services: Services) -> set[str]:
    """An endpoint may serve from the same store, so its entrants count too."""
    connection = services.store.connection
    check = services.judge_checks.last
    judges = [check.judge] if check and check.state == "running" else []
    entrants: list[Entrant] = []
    for run_id in await services.store.unfinished():
        for planned in await last_events(connection, run_id, Planned, until=1):
            entrants += planned.plan.entrants
            requeues = await last_events(connection, run_id, Requeued, 100)
            asked = [planned.plan.judge, *(each.judge for each in requeues)]
            judges += [judge for judge in asked if judge and planned.suite][-1:]
    names = set()
    for entrant in [*entrants, *(Entrant(model=judge.model) for judge in judges)]:
        with suppress(InputError):
            names.add(name_key(stored_name(entrant.model, entrant.quant)))
    return names
