"""Takes a queued run to its end: prepare, measure, judge."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from time import monotonic

from bakeoff.engine.judging import Judging, left_to_judge
from bakeoff.engine.provisioning import Confirm, Provisioner, with_demo_store
from bakeoff.engine.schedule import Schedule
from bakeoff.records.errors import BakeoffError, InputError, OutsideError, StorageError
from bakeoff.records.events import Ended, Ending, EntrantFailed, JudgeFailed, Started, Telemetry
from bakeoff.records.hardware import Machine
from bakeoff.records.models import Download
from bakeoff.records.plan import DEFAULT_CONTEXT, Entrant, Mode
from bakeoff.records.run import Run
from bakeoff.records.settings import Settings
from bakeoff.serving.capacity import all_fit_on_gpu
from bakeoff.serving.entrant_job import EntrantJob
from bakeoff.serving.journal import CancelRequestedError, Journal, Watch
from bakeoff.serving.live import JUDGE
from bakeoff.serving.resources import Resources, reserve_machine
from bakeoff.serving.served_model import ServedModel
from bakeoff.serving.tasks import alongside
from bakeoff.store.database import Store
from bakeoff.work.answers.checking import check
from bakeoff.work.answers.conversation import context_needed
from bakeoff.work.answers.logged import logged_answers
from bakeoff.work.kinds import kind_of
from bakeoff_judge.checks.user_grader import Grader


async def execute(
    store: Store,
    settings: Settings,
    run_id: str,
    *,
    confirm: Confirm | None = None,
    watch: Watch | None = None,
    grader: Grader | None = None,
    when_stopped: Ending = "cancelled",
) -> None:
    """For a run that this process owns. It has ended when this returns or raises."""
    journal = Journal(store, Run.from_events(await store.events(run_id)), watch)
    settings = with_demo_store(settings, journal.run.judge_at_work)
    ended = Ended(status="failed", reason="An error in bakeoff stopped it; please report this.")
    try:
        async with alongside(journal.tick()), reserve_machine(store, settings, grader) as resources:
            await _Execution(resources, journal, confirm).proceed()
        ended = _ending(journal.run)
    except CancelRequestedError:
        ended = Ended(status="cancelled")
    except asyncio.CancelledError:
        ended = Ended(status=when_stopped)
        raise
    except BakeoffError as error:
        ended = Ended(status="failed", reason=str(error))
        raise
    except OSError as error:
        ended = Ended(status="failed", reason=f"{error}. Mend that, then resume the run.")
        raise OutsideError(ended.reason) from error
    finally:
        await journal.record(Ended(status=ended.status, reason=ended.reason))


class _Execution:
    def __init__(self, resources: Resources, journal: Journal, confirm: Confirm | None) -> None:
        self._resources = resources
        self._journal = journal
        self._run = run = journal.run
        self._kind = kind_of(run.plan)
        self._provisioner = Provisioner(
            resources.settings, resources.machine, run.plan.runtime, confirm
        )
        self._entrants = {
            label: state.entrant.model_copy(
                update={"endpoint": run.plan.endpoint_of(state.entrant)}
            )
            for label, state in run.entrants.items()
            if not (run.judge_only or state.entrant.logged)
            and (not state.timed or self._kind.needs_server(run, state))
        }
        for label in run.entrants.keys() - self._entrants.keys():
            journal.live.stage(label, "done")
        judge = run.judge_at_work
        self._judge = judge if judge and (run.judge_only or run.needs(judge)) else None
        self._judge_entrant: Entrant | None = None

    async def proceed(self) -> None:
        run, resources, journal = self._run, self._resources, self._journal
        await self._prepare()
        async with alongside(self._watch_hardware()), AsyncExitStack() as stack:
            jobs = [job for label in self._entrants if (job := await self._job(label))]
            for job in jobs:
                stack.push_async_callback(job.model.close)
            if self._judge_entrant:
                async with self._as_judge():
                    await self._fetch(JUDGE, self._judge_entrant)
            budget = None if run.judge_only else run.plan.budget_s
            journal.live.deadline = deadline = monotonic() + budget if budget else None
            await Schedule(resources, journal, jobs).measure_entrants(deadline)
            await self._enter_log()
            async with self._as_judge():
                await self._find_reader(deadline)
                if self._judge and self._judge_entrant:
                    judging = Judging(resources, journal, self._judge, deadline)
                    await judging.mark_answers(self._provisioner, self._judge_entrant)
                    journal.live.stage(JUDGE, "done")

    async def _find_reader(self, deadline: float | None) -> None:
        """A judge that the suite does not need reads out unsure answers only if it is at hand."""
        run = self._run
        is_late = deadline and monotonic() > deadline
        if self._judge or not run.judge or is_late or not left_to_judge(run):
            return
        if entrant := await self._provisioner.judge_at_hand(run.judge, run.plan.endpoint):
            await self._fetch(JUDGE, entrant)
            self._judge, self._judge_entrant = run.judge, entrant

    async def _enter_log(self) -> None:
        """Last, when it is known which cases the others were asked."""
        run, grader = self._run, self._resources.grader
        for state in run.entrants.values():
            if state.entrant.logged and not run.judge_only:
                await self._journal.record(*logged_answers(run, state))
                owed = [c for c in run.owed(state.label) if c.checks and c.id not in state.checks]
                results = (check(state, case, grader) for case in owed)
                await self._journal.record(*await asyncio.to_thread(list, results))
                self._journal.live.show_totals(run, state)

    async def _prepare(self) -> None:
        run, machine = self._run, self._resources.machine
        if run.machine and self._entrants and _hardware(run.machine) != _hardware(machine):
            raise InputError("The hardware has changed since this run began; start a new one.")
        await self._provisioner.agree_on(list(self._entrants.values()))
        if self._judge:
            async with self._as_judge():
                entrant = await self._provisioner.locate_judge(self._judge, run.plan.endpoint)
                await self._provisioner.agree_on([entrant])
                self._judge_entrant = entrant
                answers = len(run.judged_cases(self._judge)) * len(run.entrants)
                self._journal.live.expect(JUDGE, 0, answers)
        await self._journal.record(
            Started(machine=run.machine or machine, mode=run.mode or self._mode()),
            Telemetry(reading=self._resources.idle),
        )

    def _mode(self) -> Mode:
        if not self._kind.may_share_machine:
            return "sequential"
        if self._run.plan.mode != "auto":
            return self._run.plan.mode
        sizes = [self._provisioner.size_of(entrant) for entrant in self._entrants.values()]
        fits = len(sizes) > 1 and all_fit_on_gpu(
            sizes, self._resources.machine, self._resources.idle
        )
        # The estimate of what fits allows for the default context only.
        contexts = [
            s.entrant.ctx or context_needed(self._run, s) for s in self._run.entrants.values()
        ]
        return "parallel" if fits and max(contexts) <= DEFAULT_CONTEXT else "sequential"

    async def _job(self, label: str) -> EntrantJob | None:
        entrant = self._entrants[label]
        try:
            await self._fetch(label, entrant)
        except BakeoffError as error:
            await self._journal.record(EntrantFailed(entrant=label, reason=str(error)))
            self._journal.live.stage(label, "failed", str(error))
            return None
        ctx = context_needed(self._run, self._run.entrants[label])
        runtime = await self._provisioner.runtime(entrant)
        model = ServedModel(self._resources, runtime, entrant, self._run.id, label, ctx)
        return EntrantJob(self._resources, self._journal, model)

    async def _fetch(self, lane: str | None, entrant: Entrant) -> None:
        live = self._journal.live

        def show(download: Download) -> None:
            live.stage(lane, "downloading")
            live.download = download

        try:
            await self._provisioner.fetch(entrant, show)
        finally:
            live.download = None
        live.stage(lane, "waiting")

    @asynccontextmanager
    async def _as_judge(self) -> AsyncIterator[None]:
        """Without its judge, a run keeps everything else."""
        try:
            yield
        except StorageError:
            raise
        except BakeoffError as error:
            self._judge_entrant = None
            self._journal.live.stage(JUDGE, "failed", str(error))
            await self._journal.record(JudgeFailed(reason=str(error)))

    async def _watch_hardware(self) -> None:
        async for reading in self._resources.monitor.readings():
            at_work = tuple(sorted(self._journal.at_work))
            await self._journal.record(Telemetry(reading=reading, entrants=at_work))


def _hardware(machine: Machine) -> object:
    return machine.cpu, machine.cores, [gpu.name for gpu in machine.gpus]


def _ending(run: Run) -> Ended:
    states = [state for state in run.entrants.values() if not state.entrant.logged]
    if all(state.failed and not state.timed for state in states):
        return Ended(status="failed", reason="No entrant could be measured.")
    lacking = any(s.failed or not s.timed or kind_of(run.plan).has_gaps(run, s) for s in states)
    unjudged = run.judge_failed and run.judge and run.needs(run.judge)
    is_incomplete = lacking or unjudged or (run.judge_only and run.rejudging)
    return Ended(status="incomplete" if is_incomplete else "done")
