"""How the answers to a suite are shown: their grades, the judge, their cost, and single cases."""

from collections.abc import Iterable, Iterator

from bakeoff.records import figures
from bakeoff.records.answers import Answer, CaseDetail
from bakeoff.records.report import EntrantReport, Report
from bakeoff.reports import sections
from bakeoff.reports.axes import HUNDRED, doubling, plain
from bakeoff.reports.blocks import (
    Bar,
    Bars,
    Block,
    Document,
    Facts,
    Plot,
    Plots,
    Quote,
    Section,
    Series,
    Tile,
    Tone,
)
from bakeoff.reports.layout import Layout
from bakeoff.reports.metric_columns import ENTRANT, VERDICT, read, shown_in
from bakeoff.reports.tabulate import by_entrant, shaded
from bakeoff.work.answers.mistake_blocks import mistakes
from bakeoff.work.speed import report_blocks as speed_blocks

MAX_CATEGORIES = 36
_CATEGORIES_ACROSS = 6
_ENERGY = {
    "counter": "Energy is from the GPU counter.",
    "power": "Energy is estimated from power readings.",
}


def _tiles(entrant: EntrantReport) -> Iterator[Tile]:
    quality, bounds = ENTRANT["quality"], figures.interval(entrant.quality_interval)
    yield Tile(quality.label, quality.spell(entrant), f"{quality.unit}; 95% interval {bounds}")
    yield from speed_blocks.tiles(entrant)


def _headline(report: Report, brief: bool) -> Section:
    section = sections.leaderboard(report, VERDICT, brief)
    section.blocks += _score_bars(report) + _quality_against_speed(report)
    return section


def _evidence(report: Report) -> list[Section]:
    answers = by_entrant(report, shown_in("answers")) + by_entrant(report, shown_in("counts"))
    return [
        sections.leads(report),
        speed_blocks.speed(report),
        Section("Answers", "", answers),
        _categories(report),
        _judge(report),
        _criteria(report),
        _cost(report),
    ]


def _score_bars(report: Report) -> list[Block]:
    bars = [
        Bar(
            each.name,
            each.index,
            figures.points(each.score),
            [part / 100 for part in (each.parts.quality, each.parts.tps, each.parts.ttft)],
            HUNDRED.span(each.score_interval),
        )
        for each in report.entrants
        if each.parts
    ]
    title = "Score out of 100, by its parts, with its 95% interval"
    return [Bars(title, bars, ["Quality", "TPS", "TTFT"])] if bars else []


def _quality_against_speed(report: Report) -> list[Block]:
    known = [
        (each, each.tps, each.quality)
        for each in report.entrants
        if each.rank and each.tps and each.quality is not None
    ]
    if len(known) < 2:
        return []
    axis = doubling([tps for _, tps, _ in known], plain, margin=1.1)
    series = [
        Series(
            each.index,
            [(axis.share(tps), quality / 100)],
            str(each.rank),
            HUNDRED.span(each.quality_interval),
        )
        for each, tps, quality in reversed(known)
    ]
    title = "Quality, with its 95% interval, against TPS: top right is best"
    plot = Plot(title, "TPS, tok/s", axis.ticks(10), HUNDRED.ticks(5), series)
    return [Plots([plot], [(each.index, f"{each.rank}. {each.name}") for each, _, _ in known])]


def _categories(report: Report) -> Section:
    names = [category.name for category in report.entrants[0].categories]
    blocks: list[Block] = []
    for start in range(0, min(len(names), MAX_CATEGORIES), _CATEGORIES_ACROSS):
        part = slice(start, start + _CATEGORIES_ACROSS)
        scores = [(e, [category.score for category in e.categories[part]]) for e in report.entrants]
        blocks += shaded(names[part], scores, 0, 100)
    intro = "The pass rate of checked cases, with any partial credit, from 0 to 100."
    if len(names) > MAX_CATEGORIES:
        intro += f" These are {MAX_CATEGORIES} of {len(names):,}; the CSV export has them all."
    return Section("Categories", intro, blocks)


def _judge(report: Report) -> Section:
    if not (judge := report.judge):
        return Section("Judge", "", [])
    facts = [
        ("Model", judge.title),
        ("Part of Quality", "Yes." if judge.counted else f"No. {judge.reason}"),
        ("Marked", f"{figures.counted(judge.judged, 'answer')}; {judge.ungraded:,} ungraded."),
    ]
    if audit := judge.audit:
        said = (
            f"It chose the better answer in {audit.right} of {audit.pairs} pairs ({audit.source}) "
            f"and tied {audit.tied}; choosing the longer answer gets {audit.longer_right} right."
        )
        facts.append(("Audit", said))
    if plants := judge.plants:
        said = f"It gave {plants.answers} bad answers a median of {figures.points(plants.overall)}"
        facts.append(("Planted answers", f"{said}{', which counts as 0' * judge.counted}."))
    if stars := judge.stars:
        said = (
            f"Within one star on {stars.within_one_star} of "
            f"{figures.counted(stars.answers, 'answer')}; the mean gap is {stars.mean_gap:.1f}."
        )
        facts.append(("Against stars", said))
    return Section("Judge", "", [Facts(facts)])


def _criteria(report: Report) -> Section:
    metrics = shown_in("criteria")
    marks = [(each, [read(each, metric.key) for metric in metrics]) for each in report.entrants]
    return Section("The judge's marks", "Means, from 1 to 5.", shaded(metrics, marks, 1, 5))


def _cost(report: Report) -> Section:
    used = {each.cost.energy_source for each in report.entrants if each.cost}
    intro = "What all answers took, wrong ones and thinking included, for each one that was right."
    intro = " ".join([intro, *(words for source, words in _ENERGY.items() if source in used)])
    return Section("Cost of a right answer", intro, by_entrant(report, shown_in("cost")))


def worst(report: Report, cases: Iterable[CaseDetail]) -> Section:
    index = {each.name: each.index for each in report.entrants}
    quotes: list[Block] = []
    for case in cases:
        for answer in case.answers:
            quote = _quote(answer, index[answer.entrant])
            quote.title += f" on {case.case_id} ({case.category})"
            parts = [("Prompt", case.asked), *quote.parts]
            quote.parts = [(title, _excerpt(text)) for title, text in parts]
            quotes.append(quote)
    return Section("The worst answers", "Long texts are shortened here.", quotes)


def case_document(case: CaseDetail) -> Document:
    quotes: list[Block] = [_quote(answer, index) for index, answer in enumerate(case.answers)]
    facts = [case.category, case.grading]
    return Document(case.case_id, facts, case.asked, [Section("", "", quotes)])


def _quote(answer: Answer, index: int) -> Quote:
    parts = [("Answer", answer.text.strip() or "(empty)")]
    if answer.check:
        parts.append(("Check", answer.check.reason))
    if judgement := answer.judgement:
        gave = f"Gave {figures.points(judgement.marks.score)}. " if judgement.marks else ""
        parts.append(("Judge", gave + judgement.reason))
    if answer.failure:
        parts.append(("Failure", answer.failure.message))
    facts = [] if answer.grade is None else [f"{figures.whole(answer.grade)} of 100"]
    facts += [*(flag.replace("_", " ") for flag in answer.flags), "★" * (answer.stars or 0)]
    tone: Tone | None = None if answer.grade is None else "bad" if answer.is_wrong else "good"
    return Quote(answer.entrant, index, ", ".join(filter(None, facts)), parts, tone)


def _excerpt(text: str) -> str:
    """The start and the end, where an answer usually concludes."""
    text = "\n".join(line for line in text.splitlines() if line.strip())
    start = "\n".join(text[:400].split("\n")[:6])
    end = "\n".join(text[-200:].split("\n")[-3:])
    return text if len(text) <= len(start) + len(end) + 1 else f"{start} […]\n{end}"


LAYOUT = Layout(_tiles, _headline, _evidence, mistakes)
