"""How the reference and the picks for several suites are shown."""

from bakeoff.records import figures
from bakeoff.records.closeness import Closeness, Nearness
from bakeoff.records.report import Report, SuitePick
from bakeoff.reports.blocks import Block, Bullets, Row, Section, Tone
from bakeoff.reports.tabulate import table

NEARNESS: dict[Nearness, tuple[str, Tone]] = {
    "close_enough": ("Close enough", "good"),
    "too_few_cases": ("Too few cases to say", "warn"),
    "not_close_enough": ("Not close enough", "bad"),
}


def against_reference(report: Report) -> Section:
    held = [(each, each.closeness) for each in report.entrants if each.closeness]
    if not held:
        return Section("", "", [])
    rows = [
        Row(
            [
                each.name,
                f"{found.difference:+.1f}",
                _bounds(found),
                figures.whole(found.cases),
                figures.whole(found.more_cases),
                NEARNESS[found.outcome][0],
            ],
            each.index,
            strong=each.name == report.recommendation.pick,
            tone=NEARNESS[found.outcome][1],
        )
        for each, found in held
    ]
    first = held[0][1]
    interval = f"{100 * first.confidence:.3g}% interval"
    headings = ["Entrant", "Difference", interval, "Cases", "Cases to add", "Result"]
    intro = (
        f"Quality minus that of {first.reference}, on the cases graded for both. It is close "
        f"enough when the whole interval is above -{first.within:g}."
    )
    return Section(f"Against {first.reference}", intro, table(headings, rows, words=(0, 5)))


def for_each_suite(report: Report, brief: bool) -> Section:
    index = {each.name: each.index for each in report.entrants}
    blocks: list[Block] = []
    for suite in report.suites:
        blocks.append(Bullets([f"{suite.name}: {_advice(suite)}"]))
        rows = [
            Row(
                [
                    each.name,
                    figures.with_interval(each.quality, each.quality_interval),
                    figures.seconds(each.wait_s),
                    NEARNESS[each.closeness.outcome][0] if each.closeness else "",
                ],
                index[each.name],
                strong=each.name == suite.recommendation.pick,
            )
            for each in suite.entrants
        ]
        if not brief:
            blocks += table(["Entrant", "Quality", "Wait", "Result"], rows, words=(0, 3))
    intro = "As if each had been run alone. In the overall Quality, each weighs the same."
    return Section("A pick for each suite", intro, blocks)


def _advice(suite: SuitePick) -> str:
    advice = suite.recommendation
    on_pick = advice.details[:1] if advice.closeness and advice.pick else ()
    return " ".join([advice.sentence, *on_pick])


def _bounds(found: Closeness) -> str:
    return f"{found.low:+.1f} to {found.high:+.1f}"
