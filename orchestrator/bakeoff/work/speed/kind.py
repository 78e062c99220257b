"""A run that only times its entrants."""

from collections.abc import Sequence

from bakeoff.records.history import Board
from bakeoff.records.report import Report
from bakeoff.records.run import Run
from bakeoff.scoring.assessment import Assessment
from bakeoff.work.differences import Differences, RunPair
from bakeoff.work.protocol import Kind
from bakeoff.work.speed.comparison import compare_speed
from bakeoff.work.speed.report_blocks import LAYOUT


class SpeedKind(Kind):
    layout = LAYOUT

    def name(self, run: Run) -> str:
        return "speed only"

    def add_to_report(self, report: Report, run: Run, entrants: Sequence[Assessment]) -> Report:
        note = "No suite was answered, so there is no Quality or Score."
        return report.model_copy(update={"notes": (note, *report.notes)})

    def compare(self, runs: RunPair) -> list[Differences]:
        return compare_speed(runs)

    def board(self, run: Run, report: Report) -> Board:
        return Board(key="speed", suite=None, cases=0, judge=None, max_tokens=None)
