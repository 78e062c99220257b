"""Tables that leave out what is unknown for everyone."""

from collections.abc import Callable, Mapping, Sequence

from bakeoff.records import figures
from bakeoff.records.report import EntrantReport, Report
from bakeoff.reports.blocks import Block, Row, Table


def table(headings: list[str], rows: list[Row], words: tuple[int, ...] = (0,)) -> list[Block]:
    """One table, or none if it would hold no figure."""
    kept = [n for n in range(len(headings)) if any(r.cells[n] != figures.UNKNOWN for r in rows)]
    if len(kept) < 2:
        return []
    for row in rows:
        row.cells = [row.cells[n] for n in kept]
        row.shades = [row.shades[n] for n in kept] if row.shades else []
    return [Table([headings[n] for n in kept], rows, tuple(kept.index(n) for n in words))]


def by_entrant(
    report: Report, columns: Mapping[str, Callable[[EntrantReport], str]]
) -> list[Block]:
    rows = [
        Row([each.name, *cells], each.index)
        for each in report.entrants
        if set(cells := [spell(each) for spell in columns.values()]) != {figures.UNKNOWN}
    ]
    return table(["Entrant", *columns], rows)


def shaded(
    headings: list[str],
    marks: Sequence[tuple[EntrantReport, Sequence[float | None]]],
    low: float,
    high: float,
) -> list[Block]:
    rows = [
        Row(
            [entrant.name, *map(figures.points, values)],
            entrant.index,
            [None, *(None if value is None else (value - low) / (high - low) for value in values)],
        )
        for entrant, values in marks
        if any(value is not None for value in values)
    ]
    return table(["Entrant", *headings], rows)
