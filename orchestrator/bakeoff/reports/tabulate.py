"""Tables that leave out what is unknown for everyone, and explain the rest."""

from collections.abc import Sequence

from bakeoff.records import figures
from bakeoff.records.report import EntrantReport, Report
from bakeoff.reports.blocks import Block, Row, Table, Tile
from bakeoff.reports.metric_columns import OF_100, Metric, read


def table(
    columns: Sequence[str | Metric], rows: list[Row], words: tuple[int, ...] = (0,), title: str = ""
) -> list[Block]:
    """One table, or none if it would hold no figure."""
    blank = ("", figures.UNKNOWN)
    kept = [n for n in range(len(columns)) if any(row.cells[n] not in blank for row in rows)]
    if len(kept) < 2:
        return []
    for row in rows:
        row.cells = [row.cells[n] for n in kept]
        row.shades = [row.shades[n] for n in kept] if row.shades else []
    shown = [columns[n] for n in kept]
    headings = [each if isinstance(each, str) else each.label for each in shown]
    meanings = [
        (each.label, f"{each.meaning}{' Out of 100.' * (each.unit == OF_100)}")
        for each in shown
        if isinstance(each, Metric) and each.meaning
    ]
    return [Table(headings, rows, [kept.index(n) for n in words if n in kept], meanings, title)]


def by_entrant(report: Report, metrics: Sequence[Metric]) -> list[Block]:
    rows = [
        Row([each.name, *cells], each.index)
        for each in report.entrants
        if set(cells := [metric.spell(each) for metric in metrics]) != {figures.UNKNOWN}
    ]
    return table(["Entrant", *metrics], rows)


def tile(metric: Metric, record: object, note: str) -> Tile:
    return Tile(metric.label, metric.with_unit(read(record, metric.key)), note)


def shaded(
    headings: Sequence[str | Metric],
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
