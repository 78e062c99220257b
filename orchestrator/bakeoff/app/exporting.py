"""A run as a document to show, or as a file in any of the formats."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from bakeoff.archives import archive
from bakeoff.records.answers import CaseDetail
from bakeoff.records.errors import InputError
from bakeoff.records.events import Event
from bakeoff.records.plan import Weights
from bakeoff.records.report import Report
from bakeoff.reports import html, junit, markdown, pdf, spreadsheets
from bakeoff.reports.blocks import Document
from bakeoff.work.answers import report_blocks as blocks
from bakeoff.work.answers.grid import case_details, worst_answers
from bakeoff.work.document import compose
from bakeoff.work.kinds import kind_of
from bakeoff.work.report import build_report

Format = Literal["pdf", "json", "csv", "answers.csv", "md", "html", "junit"]
MEDIA_TYPES: dict[Format, str] = {
    "pdf": "application/pdf",
    "json": "application/json",
    "csv": "text/csv; charset=utf-8",
    "answers.csv": "text/csv; charset=utf-8",
    "md": "text/markdown; charset=utf-8",
    "html": "text/html; charset=utf-8",
    "junit": "application/xml",
}
_ENDINGS = {format: ".xml" if format == "junit" else f".{format}" for format in MEDIA_TYPES}


@dataclass(frozen=True)
class Export:
    content: bytes
    media_type: str
    filename: str


def report_document(report: Report, *, in_full: bool) -> Document:
    return compose(report, brief=not in_full)


def case_document(case: CaseDetail) -> Document:
    return blocks.case_document(case)


def format_of(suffix: str) -> Format:
    for format, ending in _ENDINGS.items():
        if (suffix.lower() or ".pdf") == ending:
            return format
    raise InputError(
        f"No format ends in {suffix}; change the ending, or choose one of "
        f"{', '.join(MEDIA_TYPES)} with --format."
    )


def export_run(events: Sequence[Event], format: Format, weights: Weights | None = None) -> Export:
    report = build_report(events, weights)
    layout = kind_of(report.plan).layout
    match format:
        case "json":
            content = archive.write_archive(events, report)
        case "csv":
            content = layout.csv(report)
        case "answers.csv":
            content = spreadsheets.answers_csv(report, case_details(events))
        case "md":
            content = markdown.render(compose(report, worst_answers(events)))
        case "html":
            content = html.render(compose(report, worst_answers(events)))
        case "junit":
            content = junit.render(report, case_details(events), layout.shortfall)
        case "pdf":
            content = pdf.render(compose(report, worst_answers(events)), report.created)
    return Export(content, MEDIA_TYPES[format], f"bakeoff-{report.id}{_ENDINGS[format]}")
