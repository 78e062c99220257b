"""How a context sweep is shown: its steps as tables, plots and CSV rows."""

from collections.abc import Iterator
from dataclasses import replace

from bakeoff.records.figures import number, percent, whole
from bakeoff.records.report import EntrantReport, Report
from bakeoff.reports import spreadsheets
from bakeoff.reports.axes import Axis, doubling, from_zero, plain
from bakeoff.reports.blocks import Block, Plot, Plots, Row, Section, Series, Tile
from bakeoff.reports.layout import Layout
from bakeoff.reports.metric_columns import ENTRANT, Metric, read, shown_in
from bakeoff.reports.tabulate import table, tile

# fmt: off
# Of a ContextStep, in the order of the columns.
STEP = {metric.key: metric for metric in (
    Metric("ctx", "Context", whole, "tokens", "The length tried: num_ctx, in tokens.", "steps"),
    Metric("prompt_tokens", "Prompt tokens", whole),
    Metric("prefill_tps", "Prefill", number, "tok/s",
           "The tokens of the prompt that it reads in a second.", "steps plots"),
    *(replace(ENTRANT[key], tables="steps plots", bounds="")
      for key in ("tps", "ttft_ms", "memory_bytes", "gpu_share")),
    Metric("planted", "Planted facts", whole),
    Metric("recall", "Recall", percent, "", "The share of the planted facts that it found.",
           "steps plots"),
)}
# fmt: on


def _tiles(entrant: EntrantReport) -> Iterator[Tile]:
    for step in entrant.sweep.steps if entrant.sweep else ():
        if step.ctx == read(entrant, "sweep.usable_ctx"):
            yield Tile("Usable context", whole(step.ctx), "tokens")
            for key in ("ttft_ms", "tps", "memory_bytes"):
                yield tile(STEP[key], step, "at that length")


def _steps(report: Report, _brief: bool) -> Section:
    metrics = shown_in("steps", STEP)
    blocks: list[Block] = []
    for each in report.entrants:
        if sweep := each.sweep:
            rows = [
                Row(
                    [*(metric.spell(step) for metric in metrics), step.problem or "fast and right"],
                    strong=step.ctx == sweep.usable_ctx,
                    tone="bad" if step.problem else "good",
                )
                for step in sweep.steps
            ]
            blocks += table([*metrics, "Outcome"], rows, words=(len(metrics),), title=each.name)
    intro = "Each step times a prompt that nearly fills the context, with facts planted in it."
    return Section("Context", intro, [_plots(report), *blocks] if blocks else [])


def _plots(report: Report) -> Plots:
    sweeps = [(each, each.sweep) for each in report.entrants if each.sweep]
    lengths = [step.ctx for _, sweep in sweeps for step in sweep.steps]
    x = doubling(lengths, lambda ctx: f"{ctx / 1024:g}k" if ctx >= 1024 else plain(ctx))
    rules = [(each.index, x.share(sweep.usable_ctx)) for each, sweep in sweeps if sweep.usable_ctx]
    legend = [
        (each.index, f"{each.name}: usable to {ctx:,} (dashed)" if ctx else each.name)
        for each, sweep in sweeps
        for ctx in [sweep.usable_ctx]
    ]
    plots = []
    for metric in shown_in("plots", STEP):
        lines = {
            each.index: [
                (step.ctx, value)
                for step in sweep.steps
                if (value := read(step, metric.key)) is not None
            ]
            for each, sweep in sweeps
        }
        if values := [value for line in lines.values() for _, value in line]:
            y = (
                Axis((0, 0.5, 1), percent)
                if metric.format is percent
                else from_zero(values, metric.format)
            )
            series = [
                Series(index, [(x.share(ctx), y.share(value)) for ctx, value in line])
                for index, line in lines.items()
            ]
            title = f"{metric.label}, {metric.unit}" if metric.unit else metric.label
            plots.append(Plot(title, "Context, tokens", x.ticks(6), y.ticks(6), series, rules))
    return Plots(plots, legend)


def _csv(report: Report) -> bytes:
    columns = spreadsheets.columns(*STEP.values(), "problem")
    rows = (
        [each.name, each.model, *spreadsheets.values(step, columns), sweep.usable_ctx, report.id]
        for each in report.entrants
        if (sweep := each.sweep)
        for step in sweep.steps
    )
    return spreadsheets.write(["name", "model", *columns, "usable_ctx", "run_id"], rows)


def _shortfall(entrant: EntrantReport) -> str | None:
    return entrant.sweep.sentence if entrant.sweep and not entrant.sweep.usable_ctx else None


LAYOUT = Layout(_tiles, _steps, title="How much context to use", csv=_csv, shortfall=_shortfall)
