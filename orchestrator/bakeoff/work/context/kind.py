"""A run that sweeps each entrant's context."""

from collections.abc import Sequence

from bakeoff.records.errors import InputError
from bakeoff.records.plan import Plan, is_openai
from bakeoff.records.report import Report
from bakeoff.records.run import EntrantState, Run
from bakeoff.scoring.assessment import Assessment
from bakeoff.serving.entrant_job import EntrantJob
from bakeoff.work.context.comparison import compare_sweeps
from bakeoff.work.context.measuring import sweep_context
from bakeoff.work.context.report import with_sweeps
from bakeoff.work.context.report_blocks import LAYOUT
from bakeoff.work.context.usable import is_measured
from bakeoff.work.differences import Differences, RunPair
from bakeoff.work.protocol import Kind
from bakeoff_judge.suite import Suite


class ContextKind(Kind):
    layout = LAYOUT
    may_share_machine = False
    ranks_entrants = False

    def name(self, run: Run) -> str:
        return "context sweep"

    def check(self, plan: Plan, suite: Suite | None) -> None:
        if any(is_openai(plan.endpoint_of(entrant)) for entrant in plan.entrants):
            raise InputError(
                "A context sweep sets num_ctx, which needs Ollama's own API: drop /v1."
            )

    async def measure(self, job: EntrantJob) -> None:
        async with job.undisturbed():
            await sweep_context(job)

    def needs_server(self, run: Run, state: EntrantState) -> bool:
        """The events do not say whether the last length that was taken is the longest."""
        return True

    def has_gaps(self, run: Run, state: EntrantState) -> bool:
        return not all(map(is_measured, state.steps.values()))

    def add_to_report(self, report: Report, run: Run, entrants: Sequence[Assessment]) -> Report:
        return with_sweeps(report, run)

    def compare(self, runs: RunPair) -> list[Differences]:
        return compare_sweeps(runs)
