"""What a kind of work puts into the documents and files that are made of its runs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from bakeoff.records.report import EntrantReport, Report
from bakeoff.reports.blocks import Section, Tile
from bakeoff.reports.spreadsheets import entrants_csv


@dataclass(frozen=True)
class Layout:
    # What to expect of the entrant that the decision names.
    tiles: Callable[[EntrantReport], Iterable[Tile]]
    # The table behind the decision; when told to be brief, one that suits a narrow terminal.
    headline: Callable[[Report, bool], Section]
    evidence: Callable[[Report], Sequence[Section]] = lambda _: ()
    # Where the entrants go wrong, which even a brief document says.
    mistakes: Callable[[Report, bool], Sequence[Section]] = lambda *_: ()
    title: str = "Which model to run"
    csv: Callable[[Report], bytes] = entrants_csv
    # Why an entrant that finished its work should fail a CI job, where there are no cases.
    shortfall: Callable[[EntrantReport], str | None] = lambda e: e.broken_limit or e.disqualified
