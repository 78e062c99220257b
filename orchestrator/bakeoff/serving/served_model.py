"""One model on its server, from start to removal. Entrants and the judge each have one."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from time import monotonic

from bakeoff.clients.protocol import Client
from bakeoff.clients.wire import is_loopback
from bakeoff.library.installed import is_chat_model
from bakeoff.library.names import stored_name
from bakeoff.library.needs import check_served
from bakeoff.records.errors import InputError, OutsideError
from bakeoff.records.events import Serving
from bakeoff.records.models import ModelInfo, Residency
from bakeoff.records.plan import Entrant, Think
from bakeoff.records.sample import Failure, Message, Options, Request
from bakeoff.runtimes.protocol import Runtime, Server, ServerSpec
from bakeoff.serving.capacity import lost_ground
from bakeoff.serving.resources import Resources
from bakeoff_judge.record import digest

MAX_FAILURES_IN_A_ROW = 3
_LAST_WORDS_S = 3


class ServedModel:
    """`entrant.endpoint` says where the model is; `ctx` is used where the entrant sets none."""

    def __init__(
        self,
        resources: Resources,
        runtime: Runtime,
        entrant: Entrant,
        run_id: str,
        label: str,
        ctx: int,
    ) -> None:
        self.entrant = entrant
        self.label = label
        self.ours = runtime.kind != "endpoint"
        self.ctx = entrant.ctx or ctx
        self.cores = min(resources.machine.cores, runtime.cpus or resources.machine.cores)
        self.loaded = False
        self.batched = False
        self._runtime = runtime
        self._run_id = run_id
        self._stack = AsyncExitStack()
        self._open: tuple[Server, Serving] | None = None

    @property
    def is_open(self) -> bool:
        return self._open is not None

    @property
    def server(self) -> Server:
        assert self._open
        return self._open[0]

    @property
    def client(self) -> Client:
        return self.server.client

    @property
    def serving(self) -> Serving:
        assert self._open
        serving = self._open[1]
        if refused := self.client.refused:
            think = None if "think" in refused else serving.think
            return serving.model_copy(update={"refused": tuple(sorted(refused)), "think": think})
        return serving

    async def open(self, slots: int = 1) -> None:
        """A fresh server that knows the model, but has not loaded it."""
        await self.close()
        entrant = self.entrant
        spec = ServerSpec(
            self._run_id, self.label, slots, entrant.kv, entrant.flash, entrant.ollama
        )
        server = await self._stack.enter_async_context(self._runtime.serve(spec))
        client = server.client
        name = stored_name(entrant.model, entrant.quant) if self.ours else entrant.model
        model = await describe_chat_model(client, name)
        ctx = min(self.ctx, model.trained_context or self.ctx) if client.api == "ollama" else None
        serving = Serving(
            runtime=self._runtime.kind,
            api=client.api,
            instance=server.instance,
            local=entrant.endpoint is None or is_loopback(entrant.endpoint),
            server_version=await client.version(),
            model=model,
            options=Options(num_ctx=ctx, temperature=entrant.temp or 0),
            think=stated_think(entrant.think, model),
            system_digest=entrant.system and digest(entrant.system)[:8],
            slots=slots,
        )
        self._open = server, serving

    async def load(self, threads: int | None = None, ctx: int | None = None) -> None:
        """Loads the model afresh, with the whole machine unless `threads` says otherwise."""
        if self.client.api != "ollama" and (ctx or self.entrant.ctx):
            raise InputError(
                f"{self.entrant.endpoint} is OpenAI-compatible, so its context cannot be set or "
                "swept from here. Set it on that server."
            )
        changes = {"num_ctx": ctx or self.serving.options.num_ctx}
        if self.ours:
            changes["num_thread"] = threads or self.cores
        self._update(options=self.serving.options.model_copy(update=changes))
        name = self.serving.model.name
        await self.client.unload(name)
        self.loaded = True
        try:
            load_s = await self.server.load(self.request((), 1))
        except OutsideError as error:
            raise OutsideError(await self.explain(str(error))) from error
        if self.ours:  # From 0.40, Ollama may have rewritten it, under a new digest.
            self._update(model=await self.client.describe(name))
        residency = await self.client.residency(name)
        unapplied = (*self._unapplied(residency), *await self.server.unapplied())
        self._update(load_s=load_s, residency=residency, unapplied=unapplied)

    async def load_batched(
        self, slots: int, alone: Residency | None, threads: int | None = None
    ) -> None:
        """On `slots` slots, or on one if more would cost the model its place or its context."""
        self.batched = slots > 1
        if slots > 1 and self.ours:
            with suppress(OutsideError):
                await self.open(slots)
                await self.load(threads)
                if not lost_ground(alone, self.serving.residency):
                    self._update(slots=await self.server.slots() or slots)
                    return
            slots = 1
        if not self.is_open or (self.ours and self.serving.slots > 1):
            await self.open()
        if self.ours or not self.loaded:
            await self.load(threads)
        self._update(slots=slots)

    async def resize(self, ctx: int) -> None:
        """The next load has this context."""
        await self.close()
        self.ctx = ctx

    async def read_memory(self) -> None:
        self._update(memory=await self.server.memory())

    async def close(self) -> None:
        try:
            if self._open and self.loaded and not self.ours:
                # The server is the user's, and was told to keep the model for ever.
                with suppress(OutsideError):
                    await self.client.unload(self.serving.model.name)
        finally:
            self._open, self.loaded = None, False
            await self._stack.aclose()

    def request(self, messages: Sequence[Message], max_tokens: int) -> Request:
        serving = self.serving
        return Request(
            model=serving.model.name,
            messages=tuple(messages),
            max_tokens=max_tokens,
            options=serving.options,
            think=serving.think,
        )

    async def explain(self, problem: str) -> str:
        # A connection breaks a moment before Docker or the system knows why.
        patience = monotonic() + (_LAST_WORDS_S if self.ours else 0)
        while not (death := await self.server.cause_of_death()) and monotonic() < patience:
            await asyncio.sleep(0.1)
        return f"{problem} {death}" if death else problem

    async def is_lost(self, failure: Failure) -> bool:
        """Whether asking this server again is pointless."""
        if failure.kind in ("unreachable", "stalled"):
            return True
        return not failure.is_about_prompt and await self.server.cause_of_death() is not None

    def _update(self, **changes: object) -> None:
        self._open = self.server, self.serving.model_copy(update=changes)

    def _unapplied(self, residency: Residency | None) -> list[str]:
        entrant, model = self.entrant, self.serving.model
        ctx = (residency and residency.context) or self.serving.options.num_ctx
        found = []
        if entrant.ctx and ctx != entrant.ctx:
            found.append(f"ctx={entrant.ctx} did not hold: the model ran with a context of {ctx}.")
        if entrant.think and self.serving.think is None:
            found.append("think did not hold: this model cannot think.")
        if entrant.think is False and self.serving.think:
            found.append("think=off did not hold: this model can go no lower than think=low.")
        quantization = (model.quantization or "").lower().replace("bf16", "f16")
        if entrant.quant and quantization != entrant.quant.lower().replace("fp16", "f16"):
            found.append(f"quant={entrant.quant} did not hold: the model is {model.quantization}.")
        return found


async def describe_chat_model(client: Client, name: str) -> ModelInfo:
    model = await client.describe(name)
    if model.remote:
        raise InputError(f"{name} runs on someone else's machine; name a local model.")
    await check_served(client, model)
    if not is_chat_model(model):
        raise InputError(f"{name} is not a chat model; name one that writes text.")
    return model


def stated_think(asked: Think | None, model: ModelInfo) -> Think | None:
    """Stated wherever the model can think; a model that cannot would refuse it."""
    if model.capabilities is None:
        return asked
    if "thinking" not in model.capabilities:
        return None
    if asked is False and model.family == "gptoss":
        return "low"  # It cannot be told not to.
    return True if asked is None else asked
