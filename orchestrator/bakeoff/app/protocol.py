"""What can be asked of bakeoff, on this machine or through a server on another."""

import asyncio
from pathlib import Path
from typing import Protocol

from bakeoff.app.exporting import Export, Format
from bakeoff.app.files import read_file
from bakeoff.app.models import ModelList
from bakeoff.app.sharing import Receipt
from bakeoff.app.suites import SuiteEntry
from bakeoff.archives.archive import MAX_ARCHIVE_BYTES
from bakeoff.records.answers import CaseDetail, Grid
from bakeoff.records.comparison import Comparison
from bakeoff.records.events import Event, Starred
from bakeoff.records.history import RunPage, RunSummary
from bakeoff.records.plan import Judge, Plan, Weights
from bakeoff.records.report import Report
from bakeoff.serving.journal import Watch
from bakeoff.work.answers.grid import case_details
from bakeoff_judge.suite import Suite


class App(Protocol):
    """All but `find` take a run's whole id."""

    async def find(self, name: str) -> str:
        """The id of the run that a user means: by id, by the start of one, or "last"."""

    async def start(self, plan: Plan, *, downloads: bool = True) -> str:
        """Queue a run. A plan that does not mention a judge gets the default one."""

    async def follow(self, run_id: str, watch: Watch | None = None) -> None:
        """Returns once the run has ended."""

    async def cancel(self, run_id: str) -> None:
        """What was measured is kept."""

    async def resume(self, run_id: str) -> None:
        """Queue what a run still lacks, if it lacks anything."""

    async def judge_again(self, run_id: str, judge: Judge) -> None:
        """Queue a run to have its stored answers marked by this judge."""

    async def regrade(self, run_id: str) -> Report:
        """Have today's graders check the stored answers."""

    async def star(self, run_id: str, starred: Starred) -> None: ...

    async def delete(self, run_id: str) -> None: ...

    async def receive(self, archive: bytes) -> Receipt:
        """Add a JSON export to history."""

    async def history(self, search: str = "", limit: int | None = None) -> RunPage:
        """Newest first."""

    async def summary(self, run_id: str) -> RunSummary: ...

    async def events(self, run_id: str) -> list[Event]: ...

    async def report(self, run_id: str, weights: Weights | None = None) -> Report: ...

    async def grid(self, run_id: str) -> Grid: ...

    async def case(self, run_id: str, case_id: str) -> CaseDetail: ...

    async def compare(self, before: str, after: str) -> Comparison: ...

    async def export(
        self, run_id: str, format: Format, weights: Weights | None = None
    ) -> Export: ...

    async def default_judge(self) -> Judge: ...

    async def current_judge(self, run_id: str) -> Judge:
        """The run's own judge, or the default if that was chosen later."""

    async def models(self) -> ModelList: ...

    async def suites(self) -> list[SuiteEntry]: ...

    async def suite(self, name: str) -> Suite: ...


async def see_through(app: App, run_id: str, watch: Watch | None = None) -> None:
    """For a run that is nobody else's: if this is cancelled, so is the run."""
    try:
        await app.follow(run_id, watch)
    except asyncio.CancelledError:
        await app.cancel(run_id)
        await app.follow(run_id)
        raise


async def read_cases(app: App, run_id: str, case_id: str | None = None) -> list[CaseDetail]:
    """That case with its answers, or all that were asked."""
    if case_id:
        return [await app.case(run_id, case_id)]
    return list(case_details(await app.events(run_id)))


async def find_baseline(app: App, name: str) -> str:
    """A JSON export joins history, as by `import`, so that it is a run like any other."""
    path = Path(name)
    if not (path.is_file() or path.suffix or len(path.parts) > 1):
        return await app.find(name)
    return (await app.receive(read_file(path, MAX_ARCHIVE_BYTES))).id
