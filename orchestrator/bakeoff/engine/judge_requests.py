"""The callable through which the judge package reaches a model."""

import asyncio

from bakeoff.clients.protocol import Client
from bakeoff.records.errors import OutsideError
from bakeoff.records.sample import Failure, Message, Request, Sample
from bakeoff.work.answers.token_caps import GROWTH
from bakeoff_judge.rubric import Ask, Question, Reply

_FIRST_FOR_THINKING, _MOST_FOR_THINKING = 2048, 8192


class UnansweredError(OutsideError):
    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.failure = failure


def asker(client: Client, base: Request, slots: int) -> Ask:
    """`base` gives the model and its options; each question fills in the rest."""
    free_slots = asyncio.Semaphore(slots)
    for_thinking = 0

    async def chat(request: Request) -> Sample:
        """Some judges think whatever they are told, and that counts against the cap."""
        nonlocal for_thinking
        while True:
            room = for_thinking
            cap = request.max_tokens + room
            sample = await client.chat(request.model_copy(update={"max_tokens": cap}))
            # Short of the cap, it is the context that ended the reply.
            at_cap = sample.estimated or (sample.tokens or 0) >= cap
            ran_out = sample.finish == "length" and at_cap
            if not (ran_out and sample.thinking_tokens) or room >= _MOST_FOR_THINKING:
                return sample
            for_thinking = max(for_thinking, room * GROWTH, _FIRST_FOR_THINKING)

    async def ask(question: Question) -> Reply:
        messages = (
            Message(role="system", content=question.system),
            Message(role="user", content=question.user),
        )
        wanted = question.model_dump(include={"json_schema", "max_tokens", "top_logprobs"})
        request = base.model_copy(update={"messages": messages, **wanted})
        async with free_slots:
            sample = await chat(request)
            if sample.failure and sample.failure.is_passing:
                sample = await chat(request)
        if sample.failure:
            raise UnansweredError(sample.failure)
        return Reply(text=sample.text, cut=sample.finish != "stop", tokens=sample.logprobs)

    return ask
