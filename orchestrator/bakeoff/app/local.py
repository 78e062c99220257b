"""The use cases on this machine's history. All but `find` take a run's whole id."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import tzinfo

from bakeoff.app import lifecycle
from bakeoff.app.downloads import refuse_downloads
from bakeoff.app.exporting import Export, Format, export_run
from bakeoff.app.keys import with_keys
from bakeoff.app.models import ModelList, list_models
from bakeoff.app.opening import open_store
from bakeoff.app.recovery import recover, recover_in_memory
from bakeoff.app.sharing import Receipt, receive_run
from bakeoff.app.suites import SuiteEntry, list_suites, resolve_suite
from bakeoff.app.views import Views
from bakeoff.engine import judge_choice
from bakeoff.engine.baselines import compare_here
from bakeoff.engine.execution import execute
from bakeoff.engine.provisioning import Confirm
from bakeoff.records.answers import CaseDetail, Grid
from bakeoff.records.comparison import Comparison
from bakeoff.records.errors import BakeoffError, StorageError
from bakeoff.records.events import Event, Starred, Status
from bakeoff.records.hardware import Machine
from bakeoff.records.history import RunPage, RunSummary
from bakeoff.records.plan import Judge, Plan, Weights
from bakeoff.records.report import Report
from bakeoff.records.run import Run
from bakeoff.records.settings import Settings
from bakeoff.serving.journal import Watch
from bakeoff.store import summaries
from bakeoff.store.database import Store, no_such_run
from bakeoff.telemetry.machine import describe_machine
from bakeoff.work.answers.grid import answer_grid, case_detail
from bakeoff.work.report import build_report
from bakeoff_judge.checks.user_grader import Grader, require_grader
from bakeoff_judge.suite import Suite

Say = Callable[[str], None]


class LocalApp:
    """A run that it has queued is executed in this process, by `follow`."""

    def __init__(
        self,
        store: Store,
        settings: Settings,
        confirm: Confirm | None = None,
        say: Say = lambda _: None,
        grader: Grader | None = None,
    ) -> None:
        self.store = store
        self.settings = settings
        self.confirm = confirm
        self._say = say
        self._grader = grader
        self._views = Views(store)
        self._machine: Machine | None = None
        self._queued: dict[str, Confirm | None] = {}

    async def machine(self) -> Machine:
        self._machine = self._machine or await describe_machine()
        return self._machine

    async def find(self, name: str) -> str:
        return await self.store.find(name)

    async def start(self, plan: Plan, *, downloads: bool = True) -> str:
        """Queues a run. A plan that does not mention a judge gets the default one."""
        if "judge" not in plan.model_fields_set:
            plan = plan.model_copy(update={"judge": await self.default_judge()})
        return await self._admit(
            lambda: lifecycle.create_run(self.store, plan, self._grader), downloads
        )

    async def resume(self, run_id: str) -> None:
        run = await self._own_run(run_id)
        if lifecycle.can_resume(run):
            require_grader(run.suite, self._grader)
            await self._admit(lambda: lifecycle.resume(self.store, run))

    async def judge_again(self, run_id: str, judge: Judge) -> None:
        run = await self._own_run(run_id)
        settings = await self._keyed(run.plan.endpoint, judge)
        await self._admit(
            lambda: lifecycle.requeue_for_judge(self.store, settings, run, judge, self.confirm)
        )

    async def follow(self, run_id: str, watch: Watch | None = None) -> None:
        """Returns once the run has ended."""
        if not (run_id in self._queued and (await self.store.state(run_id)).owner):
            return
        confirm = self._queued[run_id]
        run = Run.from_events(await self.store.events(run_id))
        if len(await self.store.unfinished()) > 1:
            self._say("Queued: another run has the machine. This one starts when that one ends.")
        settings = await self._keyed(run.plan.endpoint, run.judge_at_work)
        try:
            await execute(
                self.store, settings, run_id, confirm=confirm, watch=watch, grader=self._grader
            )
        except BakeoffError as error:
            if Run.from_events(await self.store.events(run_id)).machine is None:
                # It was refused before anything ran, so it is no part of history.
                await self.store.delete(run_id)
                raise
            raise type(error)(f"{error} What was measured is kept as run {run_id}.") from error

    async def cancel(self, run_id: str) -> None:
        await self.store.request_cancel(run_id)

    async def regrade(self, run_id: str) -> Report:
        await lifecycle.regrade(self.store, run_id, self._grader)
        return await self.report(run_id)

    async def star(self, run_id: str, starred: Starred) -> None:
        await lifecycle.give_stars(self.store, await self.events(run_id), starred)

    async def delete(self, run_id: str) -> None:
        await self.store.delete(run_id)

    async def receive(self, archive: bytes) -> Receipt:
        return await receive_run(self.store, archive)

    async def history(
        self,
        search: str = "",
        limit: int | None = None,
        offset: int = 0,
        *,
        status: Status | None = None,
        own: bool = False,
        zone: tzinfo | None = None,
    ) -> RunPage:
        db = self.store.connection
        return RunPage(
            runs=await summaries.list_runs(
                db, search, limit or -1, offset, status=status, own=own, zone=zone
            ),
            total=await summaries.count_runs(db, search, status=status, own=own, zone=zone),
        )

    async def summary(self, run_id: str) -> RunSummary:
        if found := await summaries.summary_of(self.store.connection, run_id):
            return found
        raise no_such_run(run_id)

    async def events(self, run_id: str) -> list[Event]:
        return await self._views.events(run_id)

    async def report(self, run_id: str, weights: Weights | None = None) -> Report:
        if not weights and (stored := await summaries.stored_report(self.store.connection, run_id)):
            return Report.model_validate_json(stored)
        return await self._views.show(run_id, build_report, weights)

    async def grid(self, run_id: str) -> Grid:
        return await self._views.show(run_id, answer_grid)

    async def case(self, run_id: str, case_id: str) -> CaseDetail:
        return await self._views.show(run_id, case_detail, case_id)

    async def compare(self, before: str, after: str) -> Comparison:
        return await compare_here(self.store, await self.events(before), await self.events(after))

    async def export(self, run_id: str, format: Format, weights: Weights | None = None) -> Export:
        return export_run(await self.events(run_id), format, weights)

    async def default_judge(self) -> Judge:
        return await judge_choice.default_judge(self.store)

    async def current_judge(self, run_id: str) -> Judge:
        return await judge_choice.current_judge(self.store, run_id)

    async def models(self) -> ModelList:
        return await list_models(self.store, self.settings, await self.machine())

    async def suites(self) -> list[SuiteEntry]:
        return await list_suites(self.store)

    async def suite(self, name: str) -> Suite:
        return await resolve_suite(self.store, name)

    async def _admit(self, enqueue: Callable[[], Awaitable[str]], downloads: bool = True) -> str:
        run_id = await enqueue()
        self._queued[run_id] = self.confirm if downloads else refuse_downloads
        return run_id

    async def _keyed(self, endpoint: str | None, judge: Judge | None) -> Settings:
        return await with_keys(self.store, self.settings, endpoint, judge)

    async def _own_run(self, run_id: str) -> Run:
        await lifecycle.require_own(self.store, run_id)
        return Run.from_events(await self.events(run_id))


@asynccontextmanager
async def open_local(
    settings: Settings,
    *,
    reading: bool = False,
    confirm: Confirm | None = None,
    say: Say = lambda _: None,
    grader: Grader | None = None,
) -> AsyncIterator[LocalApp]:
    """First closes the runs whose process has died. `reading` works in a read-only folder too."""
    async with AsyncExitStack() as stack:
        try:
            store = await stack.enter_async_context(open_store(settings.home))
            for run_id in await recover(store, settings):
                say(f"Run {run_id} was interrupted; `bakeoff resume {run_id}` finishes it.")
        except (StorageError, OSError):
            if not reading:
                raise
            await stack.aclose()
            store = await stack.enter_async_context(open_store(settings.home, in_memory=True))
            await recover_in_memory(store)
        yield LocalApp(store, settings, confirm, say, grader)
