"""The seam between a kind of work and everything that runs, reports or compares it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from bakeoff.records.history import Board
from bakeoff.records.plan import Plan
from bakeoff.records.report import Report
from bakeoff.records.run import EntrantState, Run
from bakeoff.reports.layout import Layout
from bakeoff.scoring.assessment import Assessment
from bakeoff.serving.entrant_job import EntrantJob
from bakeoff.work.differences import Differences, RunPair
from bakeoff_judge.suite import Suite


class Kind(ABC):
    """Every run times its entrants first. The defaults are for work that does nothing more."""

    layout: Layout
    may_share_machine = True
    ranks_entrants = True

    @abstractmethod
    def name(self, run: Run) -> str:
        """The words by which history finds the run."""

    def check(self, plan: Plan, suite: Suite | None) -> None:
        """Raises `InputError` for a plan that can be seen to be wrong without a server."""
        return

    async def measure(self, job: EntrantJob) -> None:
        """Records what a timed entrant still lacks."""
        return

    async def loads_again(self, job: EntrantJob) -> bool:
        """Whether `measure` would begin with a load, so may as well wait until all are timed."""
        return False

    def needs_server(self, run: Run, state: EntrantState) -> bool:
        """Whether a run that goes on must start this timed entrant again."""
        return False

    def has_gaps(self, run: Run, state: EntrantState) -> bool:
        """Whether failures left out something that makes the run incomplete."""
        return False

    def resuming_helps(self, run: Run, state: EntrantState) -> bool:
        return self.has_gaps(run, state)

    @abstractmethod
    def add_to_report(self, report: Report, run: Run, entrants: Sequence[Assessment]) -> Report:
        """`report` has what all kinds share."""

    @abstractmethod
    def compare(self, runs: RunPair) -> list[Differences]:
        """One for each pair of entrants. One of the two runs may be of another kind."""

    def board(self, run: Run, report: Report) -> Board | None:
        """Where its results stand on the leaderboard, if they do."""
        return None
