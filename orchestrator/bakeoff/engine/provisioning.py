"""Where each model will run, and what must be downloaded first."""

from collections.abc import Callable, Sequence

from bakeoff.clients.connect import connect
from bakeoff.clients.names import did_you_mean, name_key, other_names
from bakeoff.library.installed import (
    find_installed,
    installed_models,
    is_chat_model,
    needs_of_installed,
)
from bakeoff.library.library import Library, Offer
from bakeoff.library.names import stored_name
from bakeoff.library.needs import no_template, suited
from bakeoff.records.errors import InputError, NotFoundError, OutsideError
from bakeoff.records.hardware import Machine
from bakeoff.records.models import Download, ModelInfo, OnProgress
from bakeoff.records.plan import Entrant, Judge, RuntimeChoice
from bakeoff.records.settings import Settings
from bakeoff.runtimes.choice import choose_runtime
from bakeoff.runtimes.ollama.model_store import can_write, find_store
from bakeoff.runtimes.places.endpoint import EndpointRuntime
from bakeoff.runtimes.protocol import Runtime
from bakeoff.serving.served_model import describe_chat_model

# Told what is about to be downloaded; raises `InputError` to refuse.
Confirm = Callable[[Sequence[Download]], None]


class Provisioner:
    """Models that are not wanted `to_chat`, but only to be stored, need no chat template."""

    def __init__(
        self,
        settings: Settings,
        machine: Machine,
        wanted: RuntimeChoice,
        confirm: Confirm | None,
        *,
        to_chat: bool = True,
    ) -> None:
        self._settings = settings
        self._machine = machine
        self._wanted = wanted
        self._confirm = confirm
        self._to_chat = to_chat
        self._local: Runtime | None = None
        self._agreed: dict[str, Download] = {}
        self._offers: dict[Entrant, Offer] = {}

    async def runtime(self, entrant: Entrant) -> Runtime:
        """With a version of the server that suits the model."""
        if entrant.endpoint:
            return EndpointRuntime(entrant.endpoint, self._settings)
        offer = self._offers.get(entrant)
        runtime = offer.runtime if offer else await self._asked_for(entrant)
        needs = needs_of_installed(self._settings, _stored(entrant)) if self._to_chat else []
        return suited(runtime, entrant.model, needs)

    async def agree_on(self, entrants: Sequence[Entrant]) -> None:
        """Raises `InputError` for a model that cannot be had, before anything is downloaded."""
        missing: dict[str, Download] = {}
        for entrant in entrants:
            if entrant.endpoint:
                await self._look_on(entrant.endpoint, entrant.model)
                continue
            if download := await self._look_in_store(entrant):
                missing[_stored(entrant)] = download
            missing |= {part.name: part for part in await self._missing_server(entrant)}
        new = [download for name, download in missing.items() if name not in self._agreed]
        if new and self._confirm:
            self._confirm(new)
        self._agreed |= missing

    async def look_for(self, entrant: Entrant) -> None:
        """Raises `InputError` for a model that cannot be had. Downloads nothing."""
        if entrant.endpoint:
            await self._look_on(entrant.endpoint, entrant.model)
        else:
            await self._look_in_store(entrant)

    async def fetch(self, entrant: Entrant, on_progress: OnProgress) -> None:
        if entrant.endpoint:
            return
        if await self._look_in_store(entrant):
            await (await self._library(entrant)).take(self._offers[entrant], on_progress)
            # Only now can its file be searched for a chat template.
            await self._look_in_store(entrant)
        await (await self.runtime(entrant)).prepare(on_progress)

    def size_of(self, entrant: Entrant) -> int | None:
        """Of a model that we will serve ourselves."""
        if entrant.endpoint:
            return None
        model = self._installed(entrant)
        return model.size_bytes if model else self._agreed[_stored(entrant)].total_bytes

    async def locate_judge(self, judge: Judge, run_endpoint: str | None) -> Entrant:
        """A judge with no endpoint uses the run's, unless only the local store has it."""
        local = Entrant(model=judge.model, think=False)
        if run_endpoint and not judge.endpoint:
            try:
                if not await self._look_on(run_endpoint, judge.model) and self._installed(local):
                    return local
            except NotFoundError:
                if self._installed(local):
                    return local
                raise
        return local.model_copy(update={"endpoint": judge.endpoint or run_endpoint})

    async def judge_at_hand(self, judge: Judge, run_endpoint: str | None) -> Entrant | None:
        """None where it cannot be used without a download. Asks no registry."""
        try:
            entrant = await self.locate_judge(judge, run_endpoint)
            if entrant.endpoint:
                return entrant if await self._look_on(entrant.endpoint, entrant.model) else None
        except NotFoundError:
            return None
        is_ready = self._installed(entrant) and not await self._missing_server(entrant)
        return entrant if is_ready else None

    async def _look_on(self, endpoint: str, model: str) -> bool:
        """A server that is down is not bad input: it fails its entrants when they are loaded."""
        try:
            async with connect(endpoint, self._settings) as client:
                await describe_chat_model(client, model)
        except OutsideError:
            return False
        return True

    async def _look_in_store(self, entrant: Entrant) -> Download | None:
        if model := self._installed(entrant):
            if self._to_chat and model.bare_prompts:
                raise no_template(entrant.model)
            if self._to_chat and not is_chat_model(model):
                raise InputError(f"{entrant.model} is not a local chat model; name one that is.")
            return None
        known = [model.name for model in installed_models(self._settings)]
        if entrant not in self._offers:
            self._offers[entrant] = await self._offer(entrant, known)
        near = did_you_mean(entrant.model, known) or "not installed"
        return Download(name=entrant.model, status=near, total_bytes=self._offers[entrant].size)

    async def _offer(self, entrant: Entrant, known: Sequence[str]) -> "Offer":
        library, name = await self._library(entrant), stored_name(entrant.model, entrant.quant)
        try:
            return await library.offer(name, to_chat=self._to_chat)
        except (NotFoundError, OutsideError) as error:
            advice = f" Of those installed, {other_names(entrant.model, known)}" if known else ""
            raise NotFoundError(f"{entrant.model} is not installed. {error}{advice}") from None

    async def _missing_server(self, entrant: Entrant) -> list[Download]:
        runtime, usual = await self.runtime(entrant), await self._asked_for(entrant)
        if runtime.version == usual.version:
            return await runtime.missing()
        why = f"{entrant.model} needs a newer {usual.program} than {usual.version}"
        try:
            return [each.model_copy(update={"status": why}) for each in await runtime.missing()]
        except OutsideError as error:
            raise OutsideError(f"{why}. {error}") from None

    async def _library(self, entrant: Entrant) -> "Library":
        return Library(self._settings, await self._asked_for(entrant))

    async def _asked_for(self, entrant: Entrant) -> Runtime:
        if self._local is None:
            self._local = await choose_runtime(self._settings, self._wanted, self._machine)
        return self._local.using(entrant.ollama) if entrant.ollama else self._local

    def _installed(self, entrant: Entrant) -> ModelInfo | None:
        return find_installed(self._settings, _stored(entrant))


def with_demo_store(settings: Settings, judge: Judge | None) -> Settings:
    """A system-wide Ollama keeps its store to itself, so the demo's models go to our folder."""
    if judge and judge.demo and not can_write(find_store(settings)):
        return settings.model_copy(update={"ollama_models": settings.home / "models"})
    return settings


def _stored(entrant: Entrant) -> str:
    return name_key(stored_name(entrant.model, entrant.quant))
