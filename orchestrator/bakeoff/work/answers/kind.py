"""A run in which the entrants answer a suite."""

from collections.abc import Sequence

from bakeoff.library.names import check_name
from bakeoff.records.errors import InputError
from bakeoff.records.history import Board
from bakeoff.records.plan import Plan
from bakeoff.records.repeats import with_repeats
from bakeoff.records.report import Report
from bakeoff.records.run import EntrantState, Run
from bakeoff.scoring.assessment import Assessment
from bakeoff.scoring.entrant_notes import refused_prompts
from bakeoff.serving.entrant_job import EntrantJob
from bakeoff.work.answers.batching import Batching
from bakeoff.work.answers.comparison import PairedAnswers
from bakeoff.work.answers.measuring import Answering
from bakeoff.work.answers.report import board_of, with_grading
from bakeoff.work.answers.report_blocks import LAYOUT
from bakeoff.work.answers.rounds import in_rounds
from bakeoff.work.differences import Differences, RunPair
from bakeoff.work.protocol import Kind
from bakeoff_judge.suite import Suite


class AnswersKind(Kind):
    layout = LAYOUT

    def name(self, run: Run) -> str:
        return run.suite.name if run.suite else ""

    def check(self, plan: Plan, suite: Suite | None) -> None:
        with_repeats(suite.cases if suite else (), plan.repeat)
        if plan.until_sure and suite and suite.parts:
            raise InputError(
                "--until-sure may drop an entrant that is best on one suite; use --budget to save "
                "time, or make a run for each suite."
            )
        if plan.judge:
            check_name(plan.judge.model, plan.judge.endpoint)

    async def measure(self, job: EntrantJob) -> None:
        if _cases_are_drawn(job.run):
            await Answering(job).answer(job.run.unanswered(job.label))

    async def loads_again(self, job: EntrantJob) -> bool:
        cases = job.run.unanswered(job.label)
        if not (cases and job.model.ours and _cases_are_drawn(job.run)):
            return False
        return not job.model.loaded or await Batching(job).slots_for(cases) > 1

    def needs_server(self, run: Run, state: EntrantState) -> bool:
        return not all(
            state.has_answer(case.id) and (not case.checks or case.id in state.checks)
            for case in run.cases.values()
        )

    def has_gaps(self, run: Run, state: EntrantState) -> bool:
        return bool(run.unanswered(state.label))

    def resuming_helps(self, run: Run, state: EntrantState) -> bool:
        return not state.dropped and len(run.unanswered(state.label)) > len(refused_prompts(state))

    def add_to_report(self, report: Report, run: Run, entrants: Sequence[Assessment]) -> Report:
        return with_grading(report, run, entrants[0].grading)

    def compare(self, runs: RunPair) -> list[Differences]:
        return PairedAnswers(runs).differences()

    def board(self, run: Run, report: Report) -> Board | None:
        return board_of(run, report)


def _cases_are_drawn(run: Run) -> bool:
    return bool(run.rounds) or not in_rounds(run)
