"""A report's figures as shapes on axes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bakeoff.records import figures
from bakeoff.records.report import EntrantReport, Interval, Report, Spread
from bakeoff.reports.blocks import Bar, Bars, Block, Plot, Plots, Series

Spell = Callable[[float], str]


@dataclass(frozen=True)
class _Axis:
    marks: Sequence[float]
    spell: Spell
    logarithmic: bool = False

    def share(self, value: float) -> float:
        scale = math.log if self.logarithmic else float
        low, high = scale(self.marks[0]), scale(self.marks[-1])
        return (scale(value) - low) / (high - low)

    def span(self, bounds: Interval | Spread | None) -> tuple[float, float] | None:
        return (self.share(bounds.low), self.share(bounds.high)) if bounds else None

    def ticks(self, most: int) -> list[tuple[float, str]]:
        every = math.ceil(len(self.marks) / most)
        return [(self.share(mark), self.spell(mark)) for mark in self.marks[::every]]


def _plain(value: float) -> str:
    return f"{value:,g}"


_HUNDRED = _Axis((0, 25, 50, 75, 100), _plain)


def _from_zero(values: Sequence[float], spell: Spell) -> _Axis:
    top = max(values) or 1
    unit = 10 ** math.floor(math.log10(top / 4))
    step = next(unit * times for times in (1, 2, 5, 10, 20) if unit * times * 4 >= top)
    return _Axis([step * n for n in range(math.ceil(top / step) + 1)], spell)


def _doubling(values: Sequence[float], spell: Spell, margin: float = 1) -> _Axis:
    low = math.floor(math.log2(min(values) / margin))
    high = max(math.ceil(math.log2(max(values) * margin)), low + 1)
    return _Axis([2.0**power for power in range(low, high + 1)], spell, logarithmic=True)


def score_bars(report: Report) -> list[Block]:
    bars = [
        Bar(
            each.name,
            each.index,
            figures.points(each.score),
            [part / 100 for part in (each.parts.quality, each.parts.tps, each.parts.ttft)],
            _HUNDRED.span(each.score_interval),
        )
        for each in report.entrants
        if each.parts
    ]
    title = "Score out of 100, by its parts, with its 95% interval"
    return [Bars(title, bars, ["Quality", "Speed", "First token"])] if bars else []


def speed_bars(report: Report) -> list[Block]:
    charts: list[Block] = []
    for title, figure, bounds, spell in (
        ("Speed: longer is better", "tps", "tps_spread", figures.rate),
        (
            "Time to the first token: shorter is better",
            "ttft_ms",
            "ttft_spread",
            figures.milliseconds,
        ),
    ):
        known = [
            (each, getattr(each, figure), getattr(each, bounds))
            for each in report.entrants
            if getattr(each, figure) and getattr(each, bounds)
        ]
        if len(known) > 1:
            axis = _Axis((0, max(spread.high for _, _, spread in known)), spell)
            bars = [
                Bar(each.name, each.index, spell(value), [axis.share(value)], axis.span(spread))
                for each, value, spread in known
            ]
            charts.append(Bars(title, bars))
    return charts


def quality_against_speed(report: Report) -> list[Block]:
    known = [
        (each, each.tps, each.quality)
        for each in report.entrants
        if each.rank and each.tps and each.quality is not None
    ]
    if len(known) < 2:
        return []
    axis = _doubling([tps for _, tps, _ in known], _plain, margin=1.1)
    series = [
        Series(
            each.index,
            [(axis.share(tps), quality / 100)],
            str(each.rank),
            _HUNDRED.span(each.quality_interval),
        )
        for each, tps, quality in reversed(known)
    ]
    title = "Quality, with its 95% interval, against speed: top right is best"
    plot = Plot(title, "Tokens a second", axis.ticks(10), _HUNDRED.ticks(5), series)
    return [Plots([plot], [(each.index, f"{each.rank}. {each.name}") for each, _, _ in known])]


def context_plots(entrants: Sequence[EntrantReport]) -> list[Block]:
    sweeps = [(each, each.sweep) for each in entrants if each.sweep]
    lengths = [step.ctx for _, sweep in sweeps for step in sweep.steps]
    x = _doubling(lengths, lambda ctx: f"{ctx / 1024:g}k" if ctx >= 1024 else _plain(ctx))
    usable = {each.index: sweep.usable_ctx for each, sweep in sweeps if sweep.usable_ctx}
    rules = [(index, x.share(ctx)) for index, ctx in usable.items()]
    legend = [
        (each.index, f"{each.name}: usable to {ctx:,} (dashed)" if ctx else each.name)
        for each, _ in sweeps
        for ctx in [usable.get(each.index)]
    ]
    plots = []
    for title, figure, scale in (
        ("Planted facts recalled, %", "recall", 100),
        ("Time to the first token, s", "ttft_ms", 1e-3),
        ("Reading the prompt, tok/s", "prefill_tps", 1),
        ("Writing, tok/s", "tps", 1),
        ("Memory, GB", "memory_bytes", 1e-9),
        ("Share on the GPU, %", "gpu_share", 100),
    ):
        lines = {
            each.index: [
                (step.ctx, value * scale)
                for step in sweep.steps
                if (value := getattr(step, figure)) is not None
            ]
            for each, sweep in sweeps
        }
        if values := [value for line in lines.values() for _, value in line]:
            y = _HUNDRED if scale == 100 else _from_zero(values, _plain)
            series = [
                Series(index, [(x.share(ctx), y.share(value)) for ctx, value in line])
                for index, line in lines.items()
            ]
            plots.append(Plot(title, "Context, tokens", x.ticks(6), y.ticks(6), series, rules))
    return [Plots(plots, legend)] if plots else []
