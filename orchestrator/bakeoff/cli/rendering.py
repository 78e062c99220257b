"""Printing a report, a case or a comparison."""

import sys

from bakeoff.app.exporting import case_document, report_document
from bakeoff.cli.terminal import console
from bakeoff.records.answers import CaseDetail
from bakeoff.records.comparison import Comparison
from bakeoff.records.report import Report
from bakeoff.reports import terminal
from bakeoff.reports.blocks import Document
from bakeoff.reports.comparison import comparison_document


def tell_report(report: Report, *, in_full: bool) -> None:
    _tell(report_document(report, in_full=in_full))


def tell_case(case: CaseDetail) -> None:
    _tell(case_document(case))


def tell_comparison(comparison: Comparison) -> None:
    _tell(comparison_document(comparison))


def _tell(document: Document) -> None:
    for part in terminal.render(document, console().width):
        console().print(part, soft_wrap=not sys.stdout.isatty())
