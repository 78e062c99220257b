"""The entrants' part of a run: who is in memory when, and what each does there."""

from collections.abc import Awaitable

from bakeoff.engine.baselines import slower_than
from bakeoff.records.errors import OutsideError, StorageError
from bakeoff.records.events import Dropped, EntrantFailed, Released, Round, Started
from bakeoff.records.run import EntrantState
from bakeoff.scoring.footprint import is_on_gpu
from bakeoff.scoring.probes import known_median
from bakeoff.scoring.racing import hopeless
from bakeoff.serving.journal import Journal
from bakeoff.serving.resources import Resources, undisturbed
from bakeoff.serving.served_model import ServedModel
from bakeoff.serving.tasks import together
from bakeoff.work.answers.rounds import Rounds, in_rounds
from bakeoff.work.kinds import kind_of
from bakeoff.work.speed.measuring import probe


class Schedule:
    """Does whatever the run still lacks, so starting and resuming are the same thing."""

    def __init__(self, resources: Resources, journal: Journal, models: list[ServedModel]) -> None:
        self._resources = resources
        self._journal = journal
        self._run = journal.run
        self._models = models
        journal.live.parallel = self._parallel
        self._kind = kind_of(journal.run.plan)

    @property
    def _parallel(self) -> bool:
        return self._run.mode == "parallel"

    async def hold(self, deadline: float | None) -> None:
        try:
            for served in self._models:
                self._show_waiting(served)
            if in_rounds(self._run):
                await self._race(deadline)
            else:
                await self._let_each_work()
            if self._run.plan.baseline:
                await self._time_the_slower_again(self._run.plan.baseline)
        finally:
            await together(map(self._release, self._models))
        for served in self._racing():
            self._journal.live.stage(served.role, "done")

    async def _race(self, deadline: float | None) -> None:
        rounds = Rounds(self._run, deadline)
        await self._let_each_work()
        while True:
            if self._run.plan.until_sure and self._run.rounds:
                for label, reason in hopeless(self._run).items():
                    await self._drop(label, reason)
            racing = [self._state(served) for served in self._racing()]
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
            self._models.reverse()
            await self._let_each_work()

    async def _let_each_work(self) -> None:
        for served in self._racing():
            if self._parallel:
                await self._attempt(served, self._time(served))
        racing = self._racing()
        if self._parallel:
            await together(self._attempt(s, self._measure(s, len(racing))) for s in racing)
            return
        # Minutes of answers between two entrants' probes would heat the machine and let it drift.
        timing = not all(self._state(served).timed for served in racing)
        later = []
        for served in racing:
            await self._release_all_but(served)
            await self._attempt(served, self._time(served))
            if timing and await self._loads_again(served):
                later.append(served)
            else:
                await self._attempt(served, self._measure(served, sharers=1))
        for served in later:
            await self._release_all_but(served)
            await self._attempt(served, self._measure(served, sharers=1))

    async def _time_the_slower_again(self, baseline: str) -> None:
        """Last, so that whatever disturbed the first timing has had time to pass."""
        slower = await slower_than(self._resources.store, baseline, self._run)
        for served in self._racing():
            if served.role in slower and self._state(served).timings == 1:
                await self._release_all_but(served)
                await self._attempt(served, self._probe(served))

    async def _load(self, served: ServedModel) -> None:
        self._journal.live.stage(served.role, "loading")
        await served.open()
        await served.load()
        # The GPU tools may count memory that Ollama cannot use: a hidden card, or a slice of one.
        guessed = self._parallel and self._run.plan.mode == "auto"
        if guessed and not is_on_gpu(served.serving.residency):
            assert self._run.machine
            await self._journal.record(Started(machine=self._run.machine, mode="sequential"))
            self._journal.live.parallel = False
            if any(other.is_open for other in self._models if other is not served):
                await self._release_all_but(served)
                await self._load(served)

    async def _probe(self, served: ServedModel) -> None:
        async with undisturbed(self._resources, self._journal, served.role):
            await self._load(served)
            await probe(self._resources, self._journal, served)

    async def _time(self, served: ServedModel) -> None:
        if not self._state(served).timed:
            await self._probe(served)

    async def _loads_again(self, served: ServedModel) -> bool:
        failed = self._state(served).failed
        return not failed and await self._kind.loads_again(self._resources, self._journal, served)

    async def _measure(self, served: ServedModel, sharers: int) -> None:
        if not self._state(served).failed:
            await self._kind.measure(self._resources, self._journal, served, sharers)

    async def _attempt(self, served: ServedModel, work: Awaitable[None]) -> None:
        """One entrant's failure is its own: the others go on."""
        self._journal.at_work.add(served.role)
        try:
            await work
        except StorageError:
            raise
        except OutsideError as error:
            await self._journal.record(EntrantFailed(entrant=served.role, reason=str(error)))
            await self._release(served)
        finally:
            self._journal.at_work.discard(served.role)
        self._show_waiting(served)

    async def _drop(self, label: str, reason: str) -> None:
        await self._journal.record(Dropped(entrant=label, reason=reason))
        for served in self._models:
            if served.role == label:
                await self._release(served)
                self._show_waiting(served)

    async def _release_all_but(self, served: ServedModel) -> None:
        await together(self._release(other) for other in self._models if other is not served)

    async def _release(self, served: ServedModel) -> None:
        was_open = served.is_open
        await served.close()
        if was_open:
            await self._journal.record(Released(entrant=served.role))

    def _show_waiting(self, served: ServedModel) -> None:
        live, state = self._journal.live, self._state(served)
        answered = sum(map(state.has_answer, self._run.cases))
        live.measured(served.role, known_median(sample.tps for sample in state.probes))
        live.expect(served.role, answered, len(self._run.cases))
        if state.failed:
            live.stage(served.role, "failed", state.failed)
        elif state.dropped:
            live.stage(served.role, "done", "dropped")
        else:
            finished = state.timed and len(state.answers) == len(self._run.cases)
            live.stage(served.role, "done" if finished else "waiting")

    def _racing(self) -> list[ServedModel]:
        return [s for s in self._models if not (self._state(s).failed or self._state(s).dropped)]

    def _state(self, served: ServedModel) -> EntrantState:
        return self._run.entrants[served.role]
