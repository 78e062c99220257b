"""The entrants' part of a run: who is in memory when, and what each does there."""

from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from functools import partial

from bakeoff.engine.bench import Bench
from bakeoff.engine.journal import Journal
from bakeoff.engine.probing import probe
from bakeoff.engine.seat import Seat
from bakeoff.engine.tasks import together
from bakeoff.records.errors import BakeoffError, InputError
from bakeoff.records.events import Dropped, EntrantFailed, Released, Round, Started
from bakeoff.scoring.footprint import is_on_gpu
from bakeoff.scoring.probes import known_median
from bakeoff.scoring.run import EntrantState
from bakeoff.store.connection import StorageError
from bakeoff.store.turns import turn_at


class Contest:
    """Does whatever the run still lacks, so starting and resuming are the same thing."""

    def __init__(self, bench: Bench, journal: Journal, seats: list[Seat]) -> None:
        self._bench = bench
        self._journal = journal
        self._run = journal.run
        self._seats = seats
        journal.live.parallel = self._parallel
        self._in_rounds = bool(self._run.cases) and bool(
            self._run.plan.until_sure or self._run.plan.budget_s
        )

    @property
    def _parallel(self) -> bool:
        return self._run.mode == "parallel"

    async def hold(self, deadline: float | None) -> None:
        try:
            for seat in self._seats:
                self._show_waiting(seat)
            if self._in_rounds:
                await self._race(deadline)
            else:
                await self._everyone_takes_a_turn()
            if self._run.plan.baseline:
                await self._time_the_slower_again(self._run.plan.baseline)
        finally:
            await together(map(self._release, self._seats))
        for seat in self._racing():
            self._journal.live.stage(seat.role, "done")

    async def _race(self, deadline: float | None) -> None:
        from bakeoff.engine.rounds import Rounds
        from bakeoff.scoring.racing import hopeless

        rounds = Rounds(self._run, deadline)
        await self._everyone_takes_a_turn()
        while True:
            if self._run.plan.until_sure and self._run.rounds:
                for label, reason in hopeless(self._run).items():
                    await self._drop(label, reason)
            racing = [self._state(seat) for seat in self._racing()]
            won = len(racing) == 1 and any(s.dropped for s in self._run.entrants.values())
            if won or not racing or not (cases := rounds.draw(racing)):
                return
            await self._journal.record(
                Round(
                    entrants=tuple(s.label for s in self._run.entrants.values() if not s.dropped),
                    case_ids=tuple(case.id for case in cases),
                )
            )
            # The entrant that went last is still loaded, so it goes first.
            self._seats.reverse()
            await self._everyone_takes_a_turn()

    async def _everyone_takes_a_turn(self) -> None:
        for seat in self._racing():
            if self._parallel:
                await self._attempt(seat, self._time(seat))
        racing = self._racing()
        if self._parallel:
            await together(self._attempt(s, self._answer(s, len(racing))) for s in racing)
            return
        # Minutes of answers between two entrants' probes would heat the machine and let it drift.
        timing = not all(self._state(seat).timed for seat in racing)
        later = []
        for seat in racing:
            await self._release_all_but(seat)
            await self._attempt(seat, self._time(seat))
            if timing and await self._needs_another_load(seat):
                later.append(seat)
            else:
                await self._attempt(seat, self._answer(seat, sharers=1))
        for seat in later:
            await self._release_all_but(seat)
            await self._attempt(seat, self._answer(seat, sharers=1))

    async def _time_the_slower_again(self, baseline: str) -> None:
        """Last, so that whatever disturbed the first timing has had time to pass."""
        from bakeoff.engine.baselines import slower_than

        slower = await slower_than(self._bench.store, baseline, self._run)
        for seat in self._racing():
            if seat.role in slower and self._state(seat).timings == 1:
                await self._release_all_but(seat)
                await self._attempt(seat, self._probe(seat))

    async def _needs_another_load(self, seat: Seat) -> bool:
        cases = self._run.unanswered(seat.role)
        if not (cases and seat.ours and self._may_answer(seat)):
            return False
        from bakeoff.engine.batching import Batching

        batching = Batching(self._bench, self._journal, seat, sharers=1)
        return not seat.loaded or await batching.slots_for(cases) > 1

    async def _load(self, seat: Seat) -> None:
        self._journal.live.stage(seat.role, "loading")
        await seat.open()
        await seat.load()
        # The GPU tools may count memory that Ollama cannot use: a hidden card, or a slice of one.
        guessed = self._parallel and self._run.plan.mode == "auto"
        if guessed and not is_on_gpu(seat.serving.residency):
            assert self._run.machine
            await self._journal.record(Started(machine=self._run.machine, mode="sequential"))
            self._journal.live.parallel = False
            if any(other.is_open for other in self._seats if other is not seat):
                await self._release_all_but(seat)
                await self._load(seat)

    async def _probe(self, seat: Seat) -> None:
        async with self._undisturbed(seat):
            await self._load(seat)
            await probe(self._bench, self._journal, seat)

    async def _time(self, seat: Seat) -> None:
        if not self._state(seat).timed:
            await self._probe(seat)
        if self._run.plan.sweep:
            from bakeoff.engine.sweep import sweep_context

            async with self._undisturbed(seat):
                await sweep_context(self._journal, seat, self._run.plan.sweep)

    @asynccontextmanager
    async def _undisturbed(self, seat: Seat) -> AsyncIterator[None]:
        home, wait = self._bench.settings.home, partial(self._journal.live.stage, seat.role)
        async with (
            turn_at("library", home, lambda: wait("waiting", "for a download to end")),
            turn_at("playground", home, lambda: wait("waiting", "for the playground")),
        ):
            yield

    async def _answer(self, seat: Seat, sharers: int) -> None:
        if self._may_answer(seat):
            from bakeoff.engine.answering import Answering

            answering = Answering(self._bench, self._journal, seat, sharers)
            await answering.answer(self._run.unanswered(seat.role))

    def _may_answer(self, seat: Seat) -> bool:
        drawn = self._run.rounds if self._in_rounds else self._run.cases
        return bool(drawn) and not self._state(seat).failed

    async def _attempt(self, seat: Seat, work: Awaitable[None]) -> None:
        """One entrant's failure is its own: the others go on."""
        self._journal.at_work.add(seat.role)
        try:
            await work
        except StorageError:
            raise
        except (BakeoffError, InputError) as error:
            await self._journal.record(EntrantFailed(entrant=seat.role, reason=str(error)))
            await self._release(seat)
        finally:
            self._journal.at_work.discard(seat.role)
        self._show_waiting(seat)

    async def _drop(self, label: str, reason: str) -> None:
        await self._journal.record(Dropped(entrant=label, reason=reason))
        for seat in self._seats:
            if seat.role == label:
                await self._release(seat)
                self._show_waiting(seat)

    async def _release_all_but(self, seat: Seat) -> None:
        await together(self._release(other) for other in self._seats if other is not seat)

    async def _release(self, seat: Seat) -> None:
        was_open = seat.is_open
        await seat.close()
        if was_open:
            await self._journal.record(Released(entrant=seat.role))

    def _show_waiting(self, seat: Seat) -> None:
        live, state = self._journal.live, self._state(seat)
        answered = sum(map(state.has_answer, self._run.cases))
        live.measured(seat.role, known_median(sample.tps for sample in state.probes))
        live.expect(seat.role, answered, len(self._run.cases))
        if state.failed:
            live.stage(seat.role, "failed", state.failed)
        elif state.dropped:
            live.stage(seat.role, "done", "dropped")
        else:
            finished = state.timed and len(state.answers) == len(self._run.cases)
            live.stage(seat.role, "done" if finished else "waiting")

    def _racing(self) -> list[Seat]:
        return [s for s in self._seats if not (self._state(s).failed or self._state(s).dropped)]

    def _state(self, seat: Seat) -> EntrantState:
        return self._run.entrants[seat.role]
