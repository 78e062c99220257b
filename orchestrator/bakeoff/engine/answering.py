"""One entrant answers the cases that it owes, and checks grade them meanwhile."""

import asyncio

from bakeoff.engine import conversation
from bakeoff.engine.batching import Batching, at_once
from bakeoff.engine.bench import Bench
from bakeoff.engine.journal import Journal
from bakeoff.engine.replying import Replying
from bakeoff.engine.room import Room
from bakeoff.engine.seat import MAX_FAILURES_IN_A_ROW, Seat
from bakeoff.engine.stride import Stride
from bakeoff.engine.tasks import together
from bakeoff.engine.turn import Turn
from bakeoff.records.errors import BakeoffError
from bakeoff.records.events import Answered, Checked, Metered
from bakeoff.records.sample import Failure, Sample
from bakeoff.scoring.cautions import BUSY_GPU_PERCENT
from bakeoff_judge.grades import CheckResult
from bakeoff_judge.record import digest
from bakeoff_judge.suite import Case


class Answering(Turn):
    def __init__(self, bench: Bench, journal: Journal, seat: Seat, sharers: int) -> None:
        super().__init__(bench, journal, seat, sharers)
        self._batching = Batching(bench, journal, seat, sharers)
        self._replying = Replying(bench, journal, seat, sharers)
        self._checking = asyncio.Lock()
        self._failures_in_a_row = 0

    async def answer(self, cases: list[Case]) -> None:
        fresh = [case for case in cases if not await self._reuse(case)]
        try:
            if fresh:
                await self._batching.make_room(fresh)
                while fresh := await self._ask_until_put_off(fresh):
                    await self._reload(fresh)
        except BakeoffError:
            await self._check_the_rest()
            raise
        await self._check_the_rest()

    async def _reload(self, cases: list[Case]) -> None:
        seat, replying = self._seat, self._replying
        if not replying.may_widen or replying.context_wanted <= (before := seat.ctx):
            return await self._batching.reload(cases)
        try:
            await seat.resize(replying.context_wanted)
            await self._batching.make_room(cases)
        except BakeoffError:
            # The machine has no room for more, so these cases get what there is.
            replying.may_widen = False
            await seat.resize(before)
            await self._batching.make_room(cases)

    async def _reuse(self, case: Case) -> bool:
        if not self._run.plan.cache or not (key := self._key(case)):
            return False
        if not (sample := await self._bench.store.cache.get(key, Sample)):
            return False
        await self._journal.record(
            Answered(entrant=self._label, case_id=case.id, sample=sample, reused=True)
        )
        self._journal.live.advance(self._label, reused=True)
        return True

    def _key(self, case: Case) -> str | None:
        """None where it cannot be told that the same model would be asked the same thing."""
        serving, entrant = self._probed, self._state.entrant
        if not (serving.model.digest and serving.server_version and self._can_ask(case)):
            return None
        room = Room.at_first(self._run, self._state, case)
        return digest(
            [
                [serving.model.digest, serving.server_version, serving.think],
                [entrant.kv, entrant.flash, self._seat.entrant.endpoint],
                self._replying.options(case).model_dump(exclude={"num_thread"}),
                [m.model_dump() for m in conversation.messages(self._run, self._state, case)],
                [room.cap, room.most],
                conversation.stops_loops(self._run, case),
            ]
        )

    def _can_ask(self, case: Case) -> bool:
        return case.follows is None or self._state.has_answer(case.follows)

    async def _ask_until_put_off(self, cases: list[Case]) -> list[Case]:
        """Returns the cases to ask after a fresh load, on more slots or with more context."""
        serving, monitor = self._seat.serving, self._bench.monitor
        self._replying.tokens, stride = 0, Stride()
        unasked = {case.id: case for case in cases}
        put_off: list[Case] = []
        slots = asyncio.Semaphore(serving.slots)
        answered = {case.id: asyncio.Event() for case in cases}
        if serving.slots > 1:
            cases = sorted(cases, key=self._batching.place_in_line)

        async def take_turn(case: Case) -> None:
            if case.follows in answered:
                await answered[case.follows].wait()
            async with slots:
                if put_off or self._batching.should_reload(stride, unasked.values()):
                    put_off.append(case)
                else:
                    del unasked[case.id]
                    if not await self._ask(case, stride):
                        put_off.append(case)
            answered[case.id].set()
            await self._check(case)

        self._journal.live.stage(self._label, "answering", at_once(serving.slots))
        mark = await monitor.energy_mark()
        await together(map(take_turn, cases))
        energy = await monitor.energy_since(mark)
        if energy and self._used_gpu() and serving.local and self._sharers == 1:
            tokens = self._replying.tokens
            await self._journal.record(
                Metered(entrant=self._label, energy=energy, tokens=tokens, slots=serving.slots)
            )
        return put_off

    def _used_gpu(self) -> bool:
        """A server that does not say where its model is shows it by keeping the GPU busy."""
        if residency := self._seat.serving.residency:
            return residency.gpu_bytes > 0
        gpus = (gpu for reading in self._state.readings for gpu in reading.gpus)
        return any((gpu.utilization or 0) >= BUSY_GPU_PERCENT for gpu in gpus)

    async def _ask(self, case: Case, stride: Stride) -> bool:
        """False where the case needs more context first."""
        alone = self._seat.serving.slots == 1 and self._sharers == 1
        if self._can_ask(case):
            sample = await self._replying.reply(case, stride)
            if sample and sample.failure and sample.failure.is_passing:
                sample, alone = await self._replying.reply(case, stride), False
            if not sample:
                return False
        else:
            sample = Sample(failure=Failure(kind="refused", message="An earlier turn failed."))
        await self._journal.record(
            Answered(entrant=self._label, case_id=case.id, sample=sample, alone=alone)
        )
        self._journal.live.advance(self._label)
        if sample.failure is None:
            self._failures_in_a_row = 0
            if self._run.plan.cache and (key := self._key(case)):
                await self._bench.store.cache.put(key, sample.untimed(), self._run.id)
        elif not sample.failure.is_about_prompt and self._can_ask(case):
            self._failures_in_a_row += 1
            hopeless = self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW
            if hopeless or await self._seat.is_lost(sample.failure):
                raise BakeoffError(await self._seat.explain(sample.failure.message))
        return True

    async def _check(self, case: Case) -> None:
        state = self._state
        if case.checks and state.has_answer(case.id) and case.id not in state.checks:
            async with self._checking:
                text = state.answers[case.id].sample.text
                result = await asyncio.to_thread(_grade, case, text)
            await self._journal.record(Checked(entrant=self._label, case_id=case.id, result=result))

    async def _check_the_rest(self) -> None:
        """Reused answers, and those that an interruption left unchecked."""
        for case in self._run.owed(self._label):
            await self._check(case)


def _grade(case: Case, text: str) -> CheckResult:
    from bakeoff_judge.checks.grading import grade_answer

    try:
        return grade_answer(case, text)
    except Exception as error:  # noqa: BLE001 - one odd answer must not end a night's run.
        return CheckResult(passed=None, reason=f"The check broke on this answer: {error!r}.")
