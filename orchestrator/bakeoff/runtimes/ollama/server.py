"""An Ollama server that we start and stop, whether in a container or as a process."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from time import monotonic

from bakeoff.clients.connect import connect
from bakeoff.records.errors import OutsideError
from bakeoff.records.models import Memory
from bakeoff.records.sample import Request
from bakeoff.records.settings import Settings
from bakeoff.runtimes.ollama.log import (
    is_rewriting,
    last_words,
    rewrites_done,
    runner_was_killed,
    slots_given,
    unapplied_settings,
    unknown_architecture,
)
from bakeoff.runtimes.ollama.versions import GET_NEWER
from bakeoff.runtimes.places.instance import KILLED, Instance, uninterrupted
from bakeoff.runtimes.protocol import Server, ServerSpec

# GPU discovery, and reading a large store from a cold disk, come before the first answer.
_START_SECONDS = 180
_POLL_SECONDS = 0.01
_REWRITE_POLL_SECONDS = 0.25


@asynccontextmanager
async def running(
    instance: Instance, spec: ServerSpec, settings: Settings
) -> AsyncIterator[Server]:
    try:
        await uninterrupted(instance.start)
        version = await _wait_until_ready(instance, settings)
        async with connect(str(instance.url()), settings) as client:
            yield _OllamaServer(
                client, instance.id, instance, spec, version, settings.stall_seconds
            )
    finally:
        await uninterrupted(instance.stop)


async def _wait_until_ready(instance: Instance, settings: Settings) -> str | None:
    """Returns Ollama's version. Its port opens earlier, before GPU discovery ends."""
    try:
        async with asyncio.timeout(_START_SECONDS):
            while not (ending := await asyncio.to_thread(instance.ending)):
                if url := instance.url():
                    with suppress(OutsideError):
                        async with connect(url, settings) as client:
                            return await client.version()
                await asyncio.sleep(_POLL_SECONDS)
    except TimeoutError:
        ending = f"It did not answer within {_START_SECONDS} s."
    log = await asyncio.to_thread(instance.log)
    raise OutsideError(f"Ollama could not start (see `bakeoff doctor`). {ending}{last_words(log)}")


def _cause_of_death(instance: Instance) -> str | None:
    ending, log = instance.ending(), instance.log()
    if not ending and runner_was_killed(log):
        return f"The model's runner {KILLED}"
    if not ending and (architecture := unknown_architecture(log)):
        return f"This Ollama does not know the architecture {architecture}; {GET_NEWER}."
    return ending and ending + last_words(log)


@dataclass(frozen=True)
class _OllamaServer(Server):
    _instance: Instance
    _spec: ServerSpec
    _version: str | None
    _stall_seconds: float

    async def load(self, request: Request) -> float | None:
        before = await self._work_done_once()
        seconds = await self.client.load(request)
        if (after := await self._work_done_once()) == before:
            return seconds
        await self.client.unload(request.model)
        seconds = await self.client.load(request)
        return seconds if await self._work_done_once() == after else None

    async def _work_done_once(self) -> tuple[set[str], int]:
        """Waits for a rewrite, which would slow the probes, and leave litter if it were cut."""
        instance, deadline = self._instance, monotonic() + self._stall_seconds
        while is_rewriting(log := await asyncio.to_thread(instance.log)):
            ending = await asyncio.to_thread(instance.ending)
            if ending or monotonic() > deadline:
                break
            await asyncio.sleep(_REWRITE_POLL_SECONDS)
        return await asyncio.to_thread(instance.compiled_kernels), rewrites_done(log)

    async def memory(self) -> Memory | None:
        return await asyncio.to_thread(self._instance.memory)

    async def cpu_seconds(self) -> float | None:
        return await asyncio.to_thread(self._instance.cpu_seconds)

    async def unapplied(self) -> tuple[str, ...]:
        sentences = unapplied_settings(self._spec, await asyncio.to_thread(self._instance.log))
        if self._spec.version not in (None, self._version):
            sentences += (f"Ollama {self._spec.version} was asked for, but {self._version} ran.",)
        return sentences

    async def slots(self) -> int | None:
        return slots_given(await asyncio.to_thread(self._instance.log))

    async def cause_of_death(self) -> str | None:
        return await asyncio.to_thread(_cause_of_death, self._instance)
