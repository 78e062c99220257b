"""One entrant answers the cases that it owes, and checks grade them meanwhile."""

import asyncio
import json
from collections.abc import Sequence

from bakeoff.records.errors import OutsideError
from bakeoff.records.events import Answered, Metered
from bakeoff.records.sample import Failure, Sample, Step, Transcript
from bakeoff.scoring.warnings import BUSY_GPU_PERCENT
from bakeoff.serving.entrant_job import EntrantJob
from bakeoff.serving.served_model import MAX_FAILURES_IN_A_ROW
from bakeoff.serving.tasks import together
from bakeoff.work.answers import conversation
from bakeoff.work.answers.batching import Batching, at_once
from bakeoff.work.answers.checking import check
from bakeoff.work.answers.replying import Replying
from bakeoff.work.answers.slowdown import SlowdownWatch
from bakeoff.work.answers.token_caps import TokenCaps
from bakeoff_judge.record import digest
from bakeoff_judge.suite import Case


class Answering:
    def __init__(self, job: EntrantJob) -> None:
        self._job, self._run, self._state, self._model = job, job.run, job.state, job.model
        self._batching = Batching(job)
        self._replying = Replying(job)
        self._checking = asyncio.Lock()
        self._failures_in_a_row = 0

    async def answer(self, cases: list[Case]) -> None:
        fresh = [case for case in cases if not await self._reuse(case)]
        try:
            if fresh:
                await self._batching.make_room(fresh)
                while fresh := await self._ask_until_put_off(fresh):
                    await self._reload(fresh)
        except OutsideError:
            await self._check_the_rest()
            raise
        await self._check_the_rest()

    async def _reload(self, cases: list[Case]) -> None:
        model, replying = self._model, self._replying
        if not replying.may_widen or replying.context_wanted <= (before := model.ctx):
            return await self._batching.reload(cases)
        try:
            await model.resize(replying.context_wanted)
            await self._batching.make_room(cases)
        except OutsideError:
            # The machine has no room for more, so these cases get what there is.
            replying.may_widen = False
            await model.resize(before)
            await self._batching.make_room(cases)

    async def _reuse(self, case: Case) -> bool:
        async def remembered(steps: Sequence[Step]) -> Sample | None:
            key = self._key(case, steps)
            return await self._job.resources.store.cache.get(key, Sample) if key else None

        if not (transcript := await conversation.converse(case, remembered)):
            return False
        await self._record(case, transcript, reused=True)
        return True

    async def _remember(self, case: Case, transcript: Transcript) -> None:
        for count, sample in enumerate(transcript.samples):
            if key := self._key(case, transcript.steps[:count]):
                await self._job.resources.store.cache.put(key, sample.untimed(), self._run.id)

    async def _record(
        self, case: Case, transcript: Transcript, *, reused: bool = False, alone: bool = False
    ) -> None:
        steps, sample = transcript
        await self._job.journal.record(
            Answered(
                entrant=self._job.label,
                case_id=case.id,
                steps=steps,
                sample=sample,
                reused=reused,
                alone=alone,
            )
        )
        self._job.journal.live.advance(self._job.label, reused=reused)

    def _key(self, case: Case, steps: Sequence[Step]) -> str | None:
        """None where it cannot be told that the same model would be asked the same thing."""
        serving, entrant = self._job.probed, self._state.entrant
        known = serving.model.digest and serving.server_version
        if not (self._run.plan.cache and known and self._can_ask(case)):
            return None
        room = TokenCaps.at_first(self._run, self._state, case)
        messages = conversation.messages(self._run, self._state, case, steps)
        extras = case.model_dump(include={"tools", "response_format"}, exclude_defaults=True)
        return digest(
            [
                [serving.model.digest, serving.server_version, serving.think],
                [entrant.kv, entrant.flash, self._model.entrant.endpoint],
                self._replying.options(case).model_dump(exclude={"num_thread"}),
                [
                    message.model_dump(exclude_defaults=True) | {"content": message.content}
                    for message in messages
                ],
                [room.cap, room.most],
                conversation.stops_loops(self._run, case),
                # As text, since the order of a schema's keys changes what a model writes.
                *([json.dumps(extras)] if extras else []),
            ]
        )

    def _can_ask(self, case: Case) -> bool:
        return case.follows is None or self._state.has_answer(case.follows)

    async def _ask_until_put_off(self, cases: list[Case]) -> list[Case]:
        """Returns the cases to ask after a fresh load, on more slots or with more context."""
        serving, monitor = self._model.serving, self._job.resources.monitor
        self._replying.tokens, slowdown = 0, SlowdownWatch()
        unasked = {case.id: case for case in cases}
        put_off: list[Case] = []
        slots = asyncio.Semaphore(serving.slots)
        answered = {case.id: asyncio.Event() for case in cases}
        if serving.slots > 1:
            cases = sorted(cases, key=self._batching.order_in_batch)

        async def ask_when_free(case: Case) -> None:
            if case.follows in answered:
                await answered[case.follows].wait()
            async with slots:
                if put_off or self._batching.should_reload(slowdown, unasked.values()):
                    put_off.append(case)
                else:
                    del unasked[case.id]
                    if not await self._ask(case, slowdown):
                        put_off.append(case)
            answered[case.id].set()
            await self._check(case)

        self._job.show("answering", at_once(serving.slots))
        mark = await monitor.energy_mark()
        await together(map(ask_when_free, cases))
        energy = await monitor.energy_since(mark)
        if energy and self._used_gpu() and serving.local and self._job.sharers == 1:
            tokens = self._replying.tokens
            await self._job.journal.record(
                Metered(entrant=self._job.label, energy=energy, tokens=tokens, slots=serving.slots)
            )
        return put_off

    def _used_gpu(self) -> bool:
        """A server that does not say where its model is shows it by keeping the GPU busy."""
        if residency := self._model.serving.residency:
            return residency.gpu_bytes > 0
        gpus = (gpu for reading in self._state.readings for gpu in reading.gpus)
        return any((gpu.utilization or 0) >= BUSY_GPU_PERCENT for gpu in gpus)

    async def _ask(self, case: Case, slowdown: SlowdownWatch) -> bool:
        """False where the case needs more context first."""
        alone = self._model.serving.slots == 1 and self._job.sharers == 1
        if self._can_ask(case):
            transcript = await self._replying.reply(case, slowdown)
            if transcript and (failure := transcript.sample.failure) and failure.is_passing:
                transcript, alone = await self._replying.reply(case, slowdown), False
            if not transcript:
                return False
        else:
            failure = Failure(kind="refused", message="An earlier turn failed.")
            transcript = Transcript((), Sample(failure=failure))
        await self._record(case, transcript, alone=alone)
        if (failure := transcript.sample.failure) is None:
            self._failures_in_a_row = 0
            await self._remember(case, transcript)
        elif not failure.is_about_prompt and self._can_ask(case):
            self._failures_in_a_row += 1
            hopeless = self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW
            if hopeless or await self._model.is_lost(failure):
                raise OutsideError(await self._model.explain(failure.message))
        return True

    async def _check(self, case: Case) -> None:
        state = self._state
        if case.checks and state.has_answer(case.id) and case.id not in state.checks:
            async with self._checking:
                checked = await asyncio.to_thread(check, state, case, self._job.resources.grader)
            await self._job.journal.record(checked)

    async def _check_the_rest(self) -> None:
        """Reused answers, and those that an interruption left unchecked."""
        for case in self._run.owed(self._job.label):
            await self._check(case)
