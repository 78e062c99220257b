"""The callable through which the judge package reaches a model."""

import asyncio

from bakeoff.clients.protocol import Client
from bakeoff.records.errors import BakeoffError
from bakeoff.records.sample import Failure, Message, Request
from bakeoff_judge.rubric import Ask, Question, Reply

_RATE_LIMIT_PAUSE_S = 2


class UnansweredError(BakeoffError):
    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.failure = failure


def asker(client: Client, base: Request, slots: int) -> Ask:
    """`base` gives the model and its options; each question fills in the rest."""
    free_slots = asyncio.Semaphore(slots)

    async def ask(question: Question) -> Reply:
        messages = (
            Message(role="system", content=question.system),
            Message(role="user", content=question.user),
        )
        wanted = question.model_dump(include={"json_schema", "max_tokens", "top_logprobs"})
        request = base.model_copy(update={"messages": messages, **wanted})
        async with free_slots:
            sample = await client.chat(request)
            if sample.failure and sample.failure.is_passing:
                if sample.failure.kind == "refused":
                    await asyncio.sleep(_RATE_LIMIT_PAUSE_S)
                sample = await client.chat(request)
        if sample.failure:
            raise UnansweredError(sample.failure)
        return Reply(text=sample.text, cut=sample.finish != "stop", tokens=sample.logprobs)

    return ask
