"""A report as a document for a colleague: the decision first, then the evidence."""

from collections.abc import Iterator, Sequence
from datetime import UTC

from bakeoff.records import figures
from bakeoff.records.answers import CaseDetail
from bakeoff.records.report import Report
from bakeoff.reports import method, sections
from bakeoff.reports.blocks import Bullets, Document, Section, Table, Tone
from bakeoff.scoring.warnings import warning_lines
from bakeoff.work.answers import decision_blocks as decisions
from bakeoff.work.answers import report_blocks as answers
from bakeoff.work.kinds import kind_of


def compose(report: Report, worst: Sequence[CaseDetail] = (), *, brief: bool = False) -> Document:
    """A brief one holds the decision, one table and what is in doubt."""
    advice, layout = report.recommendation, kind_of(report.plan).layout
    named = next((e for e in report.entrants if e.name in (advice.pick, advice.closest)), None)
    warnings = warning_lines(report.entrants)
    own = tuple(f"{each.message} {each.fix}" for each in named.warnings) if named else ()
    others = [line for line in warnings if not line.endswith(own)]
    found = [
        decisions.against_reference(report),
        decisions.for_each_suite(report, brief),
        layout.headline(report, brief),
        *layout.mistakes(report, brief),
        Section("Other warnings", "", [Bullets(others, "warn")] if others else []),
    ]
    if not brief:
        found += [*layout.evidence(report), answers.worst(report, worst)]
        found += [sections.telemetry(report), sections.system_prompts(report)]
        found += method.of_report(report)
    _explain_once(found)
    badge, tone = _certainty(report)
    return Document(
        title=layout.title,
        facts=list(_facts(report)),
        badge=badge,
        tone=tone,
        sentence=advice.sentence,
        details=list(advice.details),
        subject=f"What to expect of {named.name}" if named else "",
        tiles=[t for t in layout.tiles(named) if t.value != figures.UNKNOWN] if named else [],
        caveats=[*_caveats(report), *(line for line in warnings if line.endswith(own))],
        sections=[section for section in found if section.blocks],
        footer=f"bakeoff {report.version}, run {report.id}",
    )


def _explain_once(found: list[Section]) -> None:
    explained: set[tuple[str, str]] = set()
    for block in (block for section in found for block in section.blocks):
        if isinstance(block, Table):
            block.meanings = [pair for pair in block.meanings if pair not in explained]
            explained.update(block.meanings)


def _facts(report: Report) -> Iterator[str]:
    yield f"{report.created.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    yield figures.counted(len(report.entrants), "entrant")
    if report.suite:
        yield f"{figures.counted(report.suite.cases, 'case')} ({report.suite.name})"
    if report.judge:
        yield f"judge: {report.judge.title}"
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
    if advice.closeness and (advice.pick or advice.closeness == "not_close_enough"):
        badge = decisions.NEARNESS[advice.closeness]
    elif advice.outcome == "none_good_enough":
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
        alone = len(report.entrants) == 1
        badge = "No rival to compare" if alone else "The only one that qualifies", "plain"
    if advice.incomplete:
        return f"{badge[0]}; incomplete run", "bad" if badge[1] == "bad" else "warn"
    return badge


def _caveats(report: Report) -> Iterator[str]:
    if report.reason or report.status not in ("done", "incomplete"):
        yield f"Status: {report.status}. {report.reason or ''}".strip()
    yield from report.notes
    yield from (f"{caution.message} {caution.fix}" for caution in report.warnings)
