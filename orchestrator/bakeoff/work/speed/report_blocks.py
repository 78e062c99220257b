"""How speed and memory are shown: alone, or beside the answers to a suite."""

from collections.abc import Iterator

from bakeoff.records import figures
from bakeoff.records.report import EntrantReport, Report
from bakeoff.reports import sections
from bakeoff.reports.axes import Axis
from bakeoff.reports.blocks import Bar, Bars, Block, Section, Tile
from bakeoff.reports.layout import Layout
from bakeoff.reports.metric_columns import ENTRANT, HARDWARE_FIT, read, shown_in
from bakeoff.reports.tabulate import by_entrant, tile


def tiles(entrant: EntrantReport) -> Iterator[Tile]:
    if entrant.wait_s is None:
        yield tile(ENTRANT["ttft_ms"], entrant, "for the first token")
    else:
        yield tile(ENTRANT["wait_s"], entrant, "a whole reply, for one user")
    starts = entrant.first_answer_ms
    note = f"answer starts after {figures.milliseconds(starts)}" if starts else "while writing"
    yield tile(ENTRANT["tps"], entrant, note)
    place = f"{figures.percent(entrant.gpu_share)} on the GPU" if entrant.gpu_share else "loaded"
    yield tile(ENTRANT["memory_bytes"], entrant, place)


def speed(report: Report) -> Section:
    blocks = by_entrant(report, shown_in("speed"))
    blocks += _bars(report, "tps", "longer") + _bars(report, "ttft_ms", "shorter")
    return Section(
        "Speed and fit", "Medians of probes made while nothing else of ours ran.", blocks
    )


def _bars(report: Report, key: str, better: str) -> list[Block]:
    metric = ENTRANT[key]
    known = [
        (each, value, spread)
        for each in report.entrants
        if (value := read(each, key)) and (spread := read(each, metric.bounds))
    ]
    if len(known) < 2:
        return []
    axis = Axis((0, max(spread.high for _, _, spread in known)), metric.format)
    bars = [
        Bar(each.name, each.index, metric.with_unit(value), [axis.share(value)], axis.span(spread))
        for each, value, spread in known
    ]
    return [Bars(f"{metric.label}, with the range of the probes: {better} is better", bars)]


LAYOUT = Layout(
    tiles,
    # With no Quality, Score or Wait, the whole leaderboard is narrow enough.
    headline=lambda report, _: sections.leaderboard(report, HARDWARE_FIT, brief=False),
    evidence=lambda report: [sections.leads(report), speed(report)],
)
