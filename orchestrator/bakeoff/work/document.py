"""A report as a document for a colleague: the decision first, then the evidence."""

from collections.abc import Iterator, Sequence
from datetime import UTC

from bakeoff.records import figures
from bakeoff.records.answers import CaseDetail
from bakeoff.records.report import EntrantReport, Report
from bakeoff.reports import sections
from bakeoff.reports.blocks import Document, Tile, Tone


def compose(report: Report, worst: Sequence[CaseDetail]) -> Document:
    advice = report.recommendation
    named = next((e for e in report.entrants if e.name in (advice.pick, advice.closest)), None)
    badge, tone = _certainty(report)
    return Document(
        title="How much context to use" if report.plan.sweep else "Which model to run",
        facts=list(_facts(report)),
        badge=badge,
        tone=tone,
        sentence=advice.sentence,
        details=list(advice.details),
        subject=f"What to expect of {named.name}" if named else "",
        tiles=[tile for tile in _tiles(named) if tile.value != figures.UNKNOWN] if named else [],
        caveats=list(_caveats(report, named)),
        sections=sections.of_report(report, worst),
        footer=f"bakeoff {report.version}, run {report.id}",
    )


def _facts(report: Report) -> Iterator[str]:
    yield f"{report.created.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    yield figures.counted(len(report.entrants), "entrant")
    if report.suite:
        yield f"{figures.counted(report.suite.cases, 'case')} ({report.suite.name})"
    servings = [each.serving for each in report.entrants if each.serving]
    if (machine := report.machine) and any(serving.local for serving in servings):
        yield machine.gpus[0].name if machine.gpus else machine.cpu
        yield f"{figures.capacity(machine.ram_bytes)} of RAM"
    if not all(serving.local for serving in servings):
        yield "a server on another machine"


def _certainty(report: Report) -> tuple[str, Tone]:
    advice = report.recommendation
    badge: tuple[str, Tone]
    if advice.outcome == "nothing":
        return "No result", "bad"
    if advice.outcome == "none_good_enough":
        badge = "None is good enough", "bad"
    elif advice.outcome == "context":
        badge = ("Usable context", "good") if advice.pick else ("No usable context", "bad")
    elif advice.certainty == "too_close":
        badge = "Too close to call", "warn"
    elif advice.certainty == "quicker":
        badge = "Quicker, and no worse here", "good"
    elif advice.certainty == "clear":
        badge = "Clearly the fastest" if advice.outcome == "fastest" else "Clear winner", "good"
    else:
        badge = "No rival to compare", "plain"
    if advice.incomplete:
        return f"{badge[0]}; incomplete run", "bad" if badge[1] == "bad" else "warn"
    return badge


def _tiles(entrant: EntrantReport) -> Iterator[Tile]:
    if sweep := entrant.sweep:
        for step in sweep.steps:
            if step.ctx == sweep.usable_ctx:
                yield Tile("Usable context", figures.whole(step.ctx), "tokens")
                yield Tile("TTFT", figures.milliseconds(step.ttft_ms), "for the first token")
                yield Tile("Speed", figures.rate(step.tps), "at that length")
                yield Tile("Memory", figures.size(step.memory_bytes), "at that length")
        return
    if entrant.wait_s is None:
        yield Tile("TTFT", figures.milliseconds(entrant.ttft_ms), "for the first token")
    else:
        yield Tile("Wait", figures.seconds(entrant.wait_s), "a whole reply, for one user")
    starts = entrant.first_answer_ms
    note = f"answer starts after {figures.milliseconds(starts)}" if starts else "while writing"
    yield Tile("Speed", figures.rate(entrant.tps), note)
    bounds = figures.interval(entrant.quality_interval)
    yield Tile("Quality", figures.points(entrant.quality), f"of 100; 95% interval {bounds}")
    place = f"{figures.percent(entrant.gpu_share)} on the GPU" if entrant.gpu_share else "loaded"
    yield Tile("Memory", figures.size(entrant.memory_bytes), place)


def _caveats(report: Report, named: EntrantReport | None) -> Iterator[str]:
    if report.reason or report.status not in ("done", "incomplete"):
        yield f"Status: {report.status}. {report.reason or ''}".strip()
    yield from report.notes
    yield from (caution.message for caution in report.warnings)
    if named:
        yield from (f"{named.name}: {caution.message}" for caution in named.warnings)
    if others := sum(len(each.warnings) for each in report.entrants if each is not named):
        yield f"See Warnings for {figures.counted(others, 'warning')} on other entrants."
