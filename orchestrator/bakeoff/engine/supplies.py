"""Where each model will run, and what must be downloaded first."""

from collections.abc import Callable, Sequence

from bakeoff.clients.connect import connect
from bakeoff.clients.names import did_you_mean, name_key, other_names
from bakeoff.engine.seat import describe_chat_model
from bakeoff.library.installed import find_installed, installed_models, is_chat_model
from bakeoff.library.names import stored_name
from bakeoff.records.errors import BakeoffError, InputError, NotFoundError
from bakeoff.records.hardware import Machine
from bakeoff.records.models import Download, ModelInfo, OnProgress
from bakeoff.records.plan import Entrant, Judge, RuntimeChoice
from bakeoff.records.settings import Settings
from bakeoff.runtimes.endpoint import EndpointRuntime
from bakeoff.runtimes.model_store import can_write, find_store
from bakeoff.runtimes.protocol import Runtime

# Told what is about to be downloaded; raises `InputError` to refuse.
Confirm = Callable[[Sequence[Download]], None]


class Supplies:
    def __init__(
        self, settings: Settings, machine: Machine, wanted: RuntimeChoice, confirm: Confirm | None
    ) -> None:
        self._settings = settings
        self._machine = machine
        self._wanted = wanted
        self._confirm = confirm
        self._local: Runtime | None = None
        self._agreed: dict[str, Download] = {}

    async def runtime(self, entrant: Entrant) -> Runtime:
        if entrant.endpoint:
            return EndpointRuntime(entrant.endpoint, self._settings)
        if self._local is None:
            from bakeoff.runtimes.choice import choose_runtime

            self._local = await choose_runtime(self._settings, self._wanted, self._machine)
        return self._local

    async def agree_on(self, entrants: Sequence[Entrant]) -> None:
        """Raises `InputError` for a model that cannot be had, before anything is downloaded."""
        missing: dict[str, Download] = {}
        for entrant in entrants:
            if entrant.endpoint:
                await self._look_on(entrant.endpoint, entrant.model)
                continue
            if download := await self._look_in_store(entrant):
                missing[_stored(entrant)] = download
            runtime = await self.runtime(entrant)
            if download and runtime.kind == "process" and not can_write(find_store(self._settings)):
                raise NotFoundError(
                    f"{entrant.model} is not installed, and you may not write to the model store; "
                    f"run `ollama pull {entrant.model}`, or set OLLAMA_MODELS to your own folder."
                )
            missing |= {part.name: part for part in await runtime.missing([entrant.ollama])}
        new = [download for name, download in missing.items() if name not in self._agreed]
        if new and self._confirm:
            self._confirm(new)
        self._agreed |= missing

    async def look_for(self, entrant: Entrant) -> None:
        """Raises `InputError` for a model that cannot be had. Needs no runtime."""
        if entrant.endpoint:
            await self._look_on(entrant.endpoint, entrant.model)
        else:
            await self._look_in_store(entrant)

    async def fetch(self, entrant: Entrant, on_progress: OnProgress) -> None:
        if entrant.endpoint:
            return
        from bakeoff.library.library import Library

        runtime = await self.runtime(entrant)
        await runtime.prepare([entrant.ollama], on_progress)
        if not self._installed(entrant):
            await Library(self._settings, runtime).fetch(entrant.model, entrant.quant, on_progress)

    def size_of(self, entrant: Entrant) -> int | None:
        """Of a model that we will serve ourselves."""
        if entrant.endpoint:
            return None
        model = self._installed(entrant)
        return model.size_bytes if model else self._agreed[_stored(entrant)].total_bytes

    async def place(self, judge: Judge, run_endpoint: str | None) -> Entrant:
        """A judge with no endpoint sits on the run's, unless only the local store has it."""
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

    async def _look_on(self, endpoint: str, model: str) -> bool:
        """A server that is down is not bad input: it fails its entrants when their turn comes."""
        try:
            async with connect(endpoint, self._settings) as client:
                await describe_chat_model(client, model)
        except BakeoffError:
            return False
        return True

    async def _look_in_store(self, entrant: Entrant) -> Download | None:
        from bakeoff.library.sizes import download_size

        if model := self._installed(entrant):
            if not is_chat_model(model):
                raise InputError(f"{entrant.model} is not a local chat model; name one that is.")
            return None
        known = [model.name for model in installed_models(self._settings)]
        try:
            size = await download_size(entrant.model, entrant.quant)
        except (NotFoundError, BakeoffError) as error:
            advice = f" Of those installed, {other_names(entrant.model, known)}" if known else ""
            raise NotFoundError(f"{entrant.model} is not installed. {error}{advice}") from None
        near = did_you_mean(entrant.model, known) or "not installed"
        return Download(name=entrant.model, status=near, total_bytes=size)

    def _installed(self, entrant: Entrant) -> ModelInfo | None:
        return find_installed(self._settings, _stored(entrant))


def with_demo_store(settings: Settings, judge: Judge | None) -> Settings:
    """A system-wide Ollama keeps its store to itself, so the demo's models go to our folder."""
    if judge and judge.demo and not can_write(find_store(settings)):
        return settings.model_copy(update={"ollama_models": settings.home / "models"})
    return settings


def _stored(entrant: Entrant) -> str:
    return name_key(stored_name(entrant.model, entrant.quant))
