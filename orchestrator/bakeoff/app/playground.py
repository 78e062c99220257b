"""One conversation with two endpoints at once. Nothing of it, least of all a key, is kept."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from typing import Annotated, Literal

from pydantic import Field, SecretStr

from bakeoff.clients.connect import connect
from bakeoff.clients.wire import is_loopback
from bakeoff.records.errors import BakeoffError
from bakeoff.records.plan import Endpoint, ModelName
from bakeoff.records.sample import Failure, Message, Options, Request, Sample
from bakeoff.records.settings import Settings
from bakeoff.serving.tasks import together
from bakeoff.store.locks import exclusively
from bakeoff_judge.record import Record

# Text is passed on in batches, so that writing it out does not delay the reading of a token.
BATCH_SECONDS = 0.04

# A model on this machine must not answer while a run, or another conversation, times one.
PATIENCE_SECONDS = 3

_BUSY = "Another model is being timed on this machine; send it again when that is done."


class Address(Record):
    url: Endpoint = Field(description="OpenAI-compatible if it ends in /v1, else Ollama's API.")
    key: SecretStr | None = Field(None, max_length=4000)

    @property
    def secret(self) -> str | None:
        return self.key.get_secret_value() if self.key else None


class Side(Address):
    model: ModelName
    messages: tuple[Message, ...] = Field(min_length=1, max_length=1000)


class Conversation(Record):
    sides: tuple[Side, ...] = Field(min_length=1, max_length=2)
    max_tokens: int = Field(1024, ge=1, le=32_768)
    temperature: float = Field(0.7, ge=0, le=2)
    top_p: float = Field(1, gt=0, le=1)


class SideText(Record):
    type: Literal["text"] = "text"
    side: int
    text: str
    thinking: bool


class SideReply(Record):
    """The last message for a side. A failure is in its sample."""

    type: Literal["reply"] = "reply"
    side: int
    sample: Sample
    tps: float | None


SideEvent = Annotated[SideText | SideReply, Field(discriminator="type")]


async def converse(conversation: Conversation, settings: Settings) -> AsyncIterator[bytes]:
    unsent: list[SideText | SideReply] = []

    async def ask(index: int, side: Side) -> None:
        def on_text(text: str, thinking: bool, _ms: float) -> None:
            unsent.append(SideText(side=index, text=text, thinking=thinking))

        request = Request(
            model=side.model,
            messages=side.messages,
            max_tokens=conversation.max_tokens,
            options=Options(
                temperature=conversation.temperature,
                top_p=conversation.top_p,
                # A run's fixed seed would give the same reply at any temperature.
                seed=secrets.randbelow(2**31),
            ),
        )
        try:
            async with connect(side.url, settings, side.secret) as client:
                sample = await client.chat(request, on_text)
        except BakeoffError as error:
            sample = Sample(failure=Failure(kind="refused", message=str(error)))
        unsent.append(SideReply(side=index, sample=sample, tps=sample.tps))

    async def ask_all() -> None:
        sides = conversation.sides
        async with AsyncExitStack() as stack:
            try:
                if any(is_loopback(side.url) for side in sides):
                    async with asyncio.timeout(PATIENCE_SECONDS):
                        await stack.enter_async_context(exclusively("playground", settings.home))
            except TimeoutError:
                busy = Sample(failure=Failure(kind="refused", message=_BUSY))
                unsent.extend(SideReply(side=n, sample=busy, tps=None) for n in range(len(sides)))
            else:
                await together(ask(*each) for each in enumerate(sides))

    asking = asyncio.create_task(ask_all())
    try:
        while unsent or not asking.done():
            await asyncio.wait([asking], timeout=BATCH_SECONDS)
            batch, unsent[:] = unsent[:], []
            if batch:
                yield "".join(f"data: {event.model_dump_json()}\n\n" for event in batch).encode()
        asking.result()
    finally:
        asking.cancel()
