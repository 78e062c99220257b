"""One entrant answers the cases that it owes, and checks grade them meanwhile."""

import asyncio
from collections.abc import Collection

from bakeoff.engine import conversation
from bakeoff.engine.bench import Bench
from bakeoff.engine.capacity import repays_reload, slots_that_fit, tokens_at_most
from bakeoff.engine.journal import Journal
from bakeoff.engine.seat import MAX_FAILURES_IN_A_ROW, Seat
from bakeoff.engine.stride import Stride
from bakeoff.engine.tasks import together
from bakeoff.records.errors import BakeoffError
from bakeoff.records.events import Answered, Checked, Metered, Served
from bakeoff.records.sample import Failure, Sample
from bakeoff.scoring.cautions import BUSY_GPU_PERCENT
from bakeoff.scoring.footprint import is_on_gpu
from bakeoff.scoring.probes import Speed, measure_speed
from bakeoff_judge.grades import CheckResult
from bakeoff_judge.record import digest
from bakeoff_judge.suite import Case

TYPICAL_TOKENS = 100
_TIMINGS = (
    "ttft_ms",
    "first_answer_ms",
    "total_ms",
    "window_ms",
    "window_tokens",
    "server_tps",
    "prefill_ms",
)


class Answering:
    """`sharers` is how many entrants answer side by side, this one included."""

    def __init__(self, bench: Bench, journal: Journal, seat: Seat, sharers: int) -> None:
        self._bench = bench
        self._journal = journal
        self._run = journal.run
        self._seat = seat
        self._label = seat.role
        self._state = journal.run.entrants[seat.role]
        assert self._state.serving
        self._probed = self._state.serving
        self._speed = measure_speed(self._state.probes)
        self._sharers = sharers
        self._checking = asyncio.Lock()
        self._failures_in_a_row = 0
        self._tokens = 0
        self._stride = Stride()

    async def answer(self, cases: list[Case]) -> None:
        fresh = [case for case in cases if not await self._reuse(case)]
        try:
            if fresh:
                await self._make_room(fresh)
                while fresh := await self._ask_until_slowed(fresh):
                    serving = self._seat.serving
                    await self._load(serving.slots, serving.options.num_thread)
        except BakeoffError:
            await self._check_the_rest()
            raise
        await self._check_the_rest()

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
        return digest(
            [
                [serving.model.digest, serving.server_version, serving.think],
                [entrant.kv, entrant.flash, self._seat.entrant.endpoint],
                serving.options.model_dump(exclude={"num_thread"}),
                [m.model_dump() for m in conversation.messages(self._run, self._state, case)],
                conversation.token_cap(self._run, self._state, case),
                conversation.stops_loops(self._run, case),
            ]
        )

    def _can_ask(self, case: Case) -> bool:
        return case.follows is None or self._state.has_answer(case.follows)

    async def _make_room(self, cases: list[Case]) -> None:
        """Loads the model again only if more slots or fewer threads call for it."""
        seat, probed = self._seat, self._probed
        on_gpu = is_on_gpu(probed.residency)
        threads = seat.cores if on_gpu else max(seat.cores // self._sharers, 1)
        if seat.loaded and seat.batched:
            return
        slots = await self._slots(cases)
        if seat.loaded and slots == 1 and seat.serving.options.num_thread in (None, threads):
            return
        await self._load(slots, threads)

    async def _load(self, slots: int, threads: int | None) -> None:
        seat, probed = self._seat, self._probed
        self._journal.live.stage(self._label, "loading", _at_once(slots))
        await seat.load_batched(slots, probed.residency, threads)
        now = seat.serving
        if (now.model.digest, now.server_version) != (probed.model.digest, probed.server_version):
            raise BakeoffError("The model or its server has changed; start a new run.")
        await self._journal.record(
            Served(entrant=self._label, purpose="answers", serving=seat.serving)
        )

    async def _slots(self, cases: list[Case]) -> int:
        asked, probed = self._run.plan.slots, self._probed
        if asked or not self._seat.ours:
            return min(asked or 1, len(cases))
        if self._seat.loaded and not self._repays_reload(cases, probed.load_s):
            return 1
        # Free memory is read now, and a model that is not in it still has to fit.
        held = probed if self._seat.loaded else probed.model_copy(update={"residency": None})
        now = await self._bench.monitor.read()
        fit = slots_that_fit(held, self._bench.machine, now, self._sharers)
        return min(fit, self._slots_within_deadlines(cases), len(cases))

    def _slots_within_deadlines(self, cases: list[Case]) -> int:
        """On a CPU, each of n answers at once can take n times as long as it would alone."""
        settings = self._bench.settings
        cap = max(conversation.token_cap(self._run, self._state, case) for case in cases)
        prompt = max(tokens_at_most([case.system, case.prompt]) for case in cases)
        silent, whole = (self._speed.time_ms(tokens, prompt) or 1 for tokens in (1, cap))
        spare = min(settings.stall_seconds / silent, settings.request_seconds / whole) * 1000
        return max(int(spare / 2 / self._sharers), 1)

    async def _ask_until_slowed(self, cases: list[Case]) -> list[Case]:
        """Returns the cases that are better asked after a fresh load."""
        serving, monitor = self._seat.serving, self._bench.monitor
        self._tokens, self._stride = 0, Stride()
        unasked = {case.id: case for case in cases}
        put_off: list[Case] = []
        slots = asyncio.Semaphore(serving.slots)
        answered = {case.id: asyncio.Event() for case in cases}
        if serving.slots > 1:
            cases = sorted(cases, key=self._place_in_line)

        async def take_turn(case: Case) -> None:
            if case.follows in answered:
                await answered[case.follows].wait()
            async with slots:
                if put_off or self._should_reload(unasked.values()):
                    put_off.append(case)
                else:
                    del unasked[case.id]
                    await self._ask(case)
            answered[case.id].set()
            await self._check(case)

        self._journal.live.stage(self._label, "answering", _at_once(serving.slots))
        mark = await monitor.energy_mark()
        await together(map(take_turn, cases))
        energy = await monitor.energy_since(mark)
        if energy and self._used_gpu() and serving.local and self._sharers == 1:
            await self._journal.record(
                Metered(
                    entrant=self._label, energy=energy, tokens=self._tokens, slots=serving.slots
                )
            )
        return put_off

    def _should_reload(self, unasked: Collection[Case]) -> bool:
        serving = self._seat.serving
        return (
            self._seat.ours
            and 1 < serving.slots <= len(unasked)
            and self._stride.calls_for_reload(serving.load_s or 0)
            and self._repays_reload(unasked, serving.load_s)
        )

    def _repays_reload(self, cases: Collection[Case], load_s: float | None) -> bool:
        return repays_reload(sum(seconds_alone(self._speed, case) for case in cases), load_s)

    def _place_in_line(self, case: Case) -> tuple[int, str, str]:
        """Long answers first, or the last would keep every other slot idle; then like with like.

        Ollama gives a prompt the free slot whose last prompt began most like it, and computes
        slots together only while they stay in order. Scattered lookalikes would shuffle them.
        """
        return -(case.max_tokens or self._run.plan.max_tokens), case.system or "", case.prompt

    def _used_gpu(self) -> bool:
        """A server that does not say where its model is shows it by keeping the GPU busy."""
        if residency := self._seat.serving.residency:
            return residency.gpu_bytes > 0
        gpus = (gpu for reading in self._state.readings for gpu in reading.gpus)
        return any((gpu.utilization or 0) >= BUSY_GPU_PERCENT for gpu in gpus)

    async def _ask(self, case: Case) -> None:
        alone = self._seat.serving.slots == 1 and self._sharers == 1
        if self._can_ask(case):
            sample = await self._chat(case)
            if sample.failure and sample.failure.is_passing:
                sample, alone = await self._chat(case), False
        else:
            sample = Sample(failure=Failure(kind="refused", message="An earlier turn failed."))
        await self._journal.record(
            Answered(entrant=self._label, case_id=case.id, sample=sample, alone=alone)
        )
        self._journal.live.advance(self._label)
        if sample.failure is None:
            self._failures_in_a_row = 0
            if self._run.plan.cache and (key := self._key(case)):
                untimed = sample.model_copy(update=dict.fromkeys(_TIMINGS))
                await self._bench.store.cache.put(key, untimed, self._run.id)
        elif sample.failure.kind != "too_long" and self._can_ask(case):
            self._failures_in_a_row += 1
            hopeless = self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW
            if hopeless or await self._seat.is_lost(sample.failure):
                raise BakeoffError(await self._seat.explain(sample.failure.message))

    async def _chat(self, case: Case) -> Sample:
        request = self._seat.request(
            conversation.messages(self._run, self._state, case),
            conversation.token_cap(self._run, self._state, case),
        ).model_copy(update={"stop_loops": conversation.stops_loops(self._run, case)})
        with self._journal.live.stream(self._label) as on_text:
            sample = await self._seat.client.chat(request, on_text and self._stride.watch(on_text))
        self._tokens += sample.tokens or 0
        return sample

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


def _at_once(slots: int) -> str | None:
    return f"{slots} at once" if slots > 1 else None


def _grade(case: Case, text: str) -> CheckResult:
    from bakeoff_judge.checks.grading import grade_answer

    try:
        return grade_answer(case, text)
    except Exception as error:  # noqa: BLE001 - one odd answer must not end a night's run.
        return CheckResult(passed=None, reason=f"The check broke on this answer: {error!r}.")


def seconds_alone(speed: Speed, case: Case) -> float:
    """A rough guess, from the probes, at how long one answer takes."""
    tokens = min(case.max_tokens or TYPICAL_TOKENS, TYPICAL_TOKENS)
    return (speed.time_ms(tokens, tokens_at_most([case.prompt])) or 0) / 1000
