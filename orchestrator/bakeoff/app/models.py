"""The model store: what is in it, what would fit, downloading and deleting."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Literal

from pydantic import Field

from bakeoff.clients.connect import connect
from bakeoff.clients.names import name_key, not_found
from bakeoff.engine.provisioning import Confirm, Provisioner
from bakeoff.library.installed import installed_models, is_chat_model
from bakeoff.library.library import Library
from bakeoff.library.names import stored_name
from bakeoff.library.suggested import SUGGESTIONS
from bakeoff.records.errors import ConflictError, InputError
from bakeoff.records.events import Planned, Requeued
from bakeoff.records.hardware import Machine
from bakeoff.records.models import ModelInfo, OnProgress
from bakeoff.records.plan import Entrant, Judge, RuntimeChoice
from bakeoff.records.settings import Settings
from bakeoff.runtimes.choice import choose_runtime
from bakeoff.serving.capacity import MODEL_SHARE, loaded_size
from bakeoff.store.database import Store
from bakeoff.store.lookups import last_events
from bakeoff.telemetry.machine import describe_machine
from bakeoff_judge.record import Record

Fit = Literal["gpu", "partly", "cpu", "too_large"]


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


async def list_models(
    store: Store, settings: Settings, machine: Machine, judges: Sequence[Judge] = ()
) -> ModelList:
    """`judges` are at work outside any run."""
    models = await asyncio.to_thread(installed_models, settings)
    installed, in_use = {name_key(model.name) for model in models}, await _in_use(store, judges)
    return ModelList(
        models=[
            InstalledModel(
                model=model,
                chat=is_chat_model(model),
                fit=fit_of(model.size_bytes, machine),
                in_use=name_key(model.name) in in_use,
            )
            for model in models
        ],
        suggestions=[
            SuggestedModel(
                name=each.name,
                size_bytes=each.size_bytes,
                note=each.note,
                fit=fit_of(each.size_bytes, machine),
                installed=name_key(stored_name(each.name)) in installed,
            )
            for each in SUGGESTIONS
        ],
    )


async def endpoint_models(settings: Settings, url: str, key: str | None = None) -> list[ModelInfo]:
    async with connect(url, settings, key) as client:
        return await client.models()


async def chat_models(settings: Settings, endpoint: str | None) -> list[ModelInfo]:
    """Those that could be entrants: of the endpoint, or else installed."""
    if endpoint:
        async with connect(endpoint, settings) as client:
            models = [await client.describe(model.name) for model in await client.models()]
    else:
        models = installed_models(settings)
    # An OpenAI-compatible server does not say what a model can do, but its name may.
    return [m for m in models if is_chat_model(m) and (m.capabilities or "embed" not in m.name)]


async def agree_to_pull(
    settings: Settings, entrants: Sequence[Entrant], runtime: RuntimeChoice, confirm: Confirm | None
) -> Callable[[Entrant, OnProgress], Awaitable[None]]:
    """Asks about all that is missing at once, and returns what downloads each."""
    provisioner = Provisioner(settings, await describe_machine(), runtime, confirm, to_chat=False)
    await provisioner.agree_on(entrants)
    return provisioner.fetch


async def delete_model(
    store: Store,
    settings: Settings,
    name: str,
    runtime: RuntimeChoice,
    judges: Sequence[Judge] = (),
) -> None:
    key = name_key(stored_name(name) if name.lower().startswith("hf:") else name)
    known = [model.name for model in await asyncio.to_thread(installed_models, settings)]
    if key not in map(name_key, known):
        raise not_found(name, known)
    if key in await _in_use(store, judges):
        raise ConflictError(f"{name} is in use; cancel its run, or wait for it to end.")
    chosen = await choose_runtime(settings, runtime, await describe_machine())
    await Library(settings, chosen).delete(name)


async def _in_use(store: Store, outside_runs: Sequence[Judge]) -> set[str]:
    """An endpoint may serve from the same store, so its entrants count too."""
    connection, judges = store.connection, list(outside_runs)
    entrants: list[Entrant] = []
    for run_id in await store.unfinished():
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
