"""The entrants' part of a run: who is in memory when, and what each does there."""

from collections.abc import Awaitable
from dataclasses import replace

from bakeoff.engine.baselines import slower_than
from bakeoff.records.errors import BakeoffError, StorageError
from bakeoff.records.events import Dropped, EntrantFailed, Released, Round, Started
from bakeoff.scoring.early_stopping import hopeless
from bakeoff.scoring.memory_use import is_on_gpu
from bakeoff.serving.entrant_job import EntrantJob
from bakeoff.serving.journal import Journal
from bakeoff.serving.resources import Resources
from bakeoff.serving.tasks import together
from bakeoff.work.answers.rounds import Rounds, in_rounds
from bakeoff.work.kinds import kind_of
from bakeoff.work.speed.measuring import probe


class Schedule:
    """Does whatever the run still lacks, so starting and resuming are the same thing."""

    def __init__(self, resources: Resources, journal: Journal, jobs: list[EntrantJob]) -> None:
        self._store = resources.store
        self._journal = journal
        self._run = journal.run
        self._jobs = jobs
        self._kind = kind_of(journal.run.plan)
        journal.live.parallel = self._parallel

    @property
    def _parallel(self) -> bool:
        return self._run.mode == "parallel"

    async def measure_entrants(self, deadline: float | None) -> None:
        try:
            for job in self._jobs:
                self._show_waiting(job)
            if in_rounds(self._run):
                await self._work_in_rounds(deadline)
            else:
                await self._let_each_work()
            if self._run.plan.baseline:
                await self._time_the_slower_again(self._run.plan.baseline)
        finally:
            await together(map(self._release, self._jobs))
        for job in self._remaining():
            job.show("done")

    async def _work_in_rounds(self, deadline: float | None) -> None:
        rounds = Rounds(self._run, deadline)
        await self._let_each_work()
        while True:
            if self._run.plan.until_sure and self._run.rounds:
                for label, reason in hopeless(self._run).items():
                    await self._drop(label, reason)
            remaining = [job.state for job in self._remaining()]
            won = len(remaining) == 1 and any(s.dropped for s in self._run.entrants.values())
            if won or not remaining or not (cases := rounds.draw(remaining)):
                return
            await self._journal.record(
                Round(
                    entrants=tuple(s.label for s in self._run.entrants.values() if not s.dropped),
                    case_ids=tuple(case.id for case in cases),
                )
            )
            # The entrant that went last is still loaded, so it goes first.
            self._jobs.reverse()
            await self._let_each_work()

    async def _let_each_work(self) -> None:
        for job in self._remaining():
            if self._parallel:
                await self._attempt(job, self._time(job))
        remaining = self._remaining()
        if self._parallel:
            await together(self._attempt(s, self._measure(s, len(remaining))) for s in remaining)
            return
        # Minutes of answers between two entrants' probes would heat the machine and let it drift.
        timing = not all(job.state.timed for job in remaining)
        later = []
        for job in remaining:
            await self._release_all_but(job)
            await self._attempt(job, self._time(job))
            if timing and not job.state.failed and await self._kind.loads_again(job):
                later.append(job)
            else:
                await self._attempt(job, self._measure(job, sharers=1))
        for job in later:
            await self._release_all_but(job)
            await self._attempt(job, self._measure(job, sharers=1))

    async def _time_the_slower_again(self, baseline: str) -> None:
        """Last, so that whatever disturbed the first timing has had time to pass."""
        slower = await slower_than(self._store, baseline, self._run)
        for job in self._remaining():
            if job.label in slower and job.state.timings == 1:
                await self._release_all_but(job)
                await self._attempt(job, self._probe(job))

    async def _load(self, job: EntrantJob) -> None:
        job.show("loading")
        await job.model.open()
        await job.model.load()
        # The GPU tools may count memory that a server cannot use: a hidden card, or a slice of one.
        guessed = self._parallel and self._run.plan.mode == "auto"
        if guessed and not is_on_gpu(job.model.serving.residency):
            assert self._run.machine
            await self._journal.record(Started(machine=self._run.machine, mode="sequential"))
            self._journal.live.parallel = False
            if any(other.model.is_open for other in self._jobs if other is not job):
                await self._release_all_but(job)
                await self._load(job)

    async def _probe(self, job: EntrantJob) -> None:
        async with job.undisturbed():
            await self._load(job)
            await probe(job)

    async def _time(self, job: EntrantJob) -> None:
        if not job.state.timed:
            await self._probe(job)

    async def _measure(self, job: EntrantJob, sharers: int) -> None:
        if not job.state.failed:
            await self._kind.measure(replace(job, sharers=sharers))

    async def _attempt(self, job: EntrantJob, work: Awaitable[None]) -> None:
        """One entrant's failure is its own: the others go on."""
        self._journal.at_work.add(job.label)
        try:
            await work
        except StorageError:
            raise
        except BakeoffError as error:
            await self._journal.record(EntrantFailed(entrant=job.label, reason=str(error)))
            await self._release(job)
        finally:
            self._journal.at_work.discard(job.label)
        self._show_waiting(job)

    async def _drop(self, label: str, reason: str) -> None:
        await self._journal.record(Dropped(entrant=label, reason=reason))
        for job in self._jobs:
            if job.label == label:
                await self._release(job)
                self._show_waiting(job)

    async def _release_all_but(self, job: EntrantJob) -> None:
        await together(self._release(other) for other in self._jobs if other is not job)

    async def _release(self, job: EntrantJob) -> None:
        was_open = job.model.is_open
        await job.model.close()
        if was_open:
            await self._journal.record(Released(entrant=job.label))

    def _show_waiting(self, job: EntrantJob) -> None:
        state = job.state
        self._journal.live.show_totals(self._run, state)
        if state.failed:
            job.show("failed", state.failed)
        elif state.dropped:
            job.show("done", "dropped")
        else:
            finished = state.timed and len(state.answers) == len(self._run.cases)
            job.show("done" if finished else "waiting")

    def _remaining(self) -> list[EntrantJob]:
        return [s for s in self._jobs if not (s.state.failed or s.state.dropped)]
