"""How an entrant's wrong fields and missed labels are shown."""

from collections.abc import Iterator, Mapping, Sequence

from bakeoff.records import figures
from bakeoff.records.mistakes import Confusion
from bakeoff.records.report import EntrantReport, Report
from bakeoff.reports.blocks import Block, Row, Section, Table
from bakeoff.reports.tabulate import shaded
from bakeoff_judge.checks.spec import shorten

_ACROSS = 6
_MOST_IN_BRIEF = 12
# A wider matrix fits no page, so its rows list what was given instead.
_WIDEST_MATRIX = 7
_MATRICES = 3


def mistakes(report: Report, brief: bool) -> list[Section]:
    entrants = report.entrants
    fields = [(e, {field.name: field.score for field in e.fields}) for e in entrants]
    recalls = [
        (e, {label.name: label.recall for task in e.confusions for label in task.labels})
        for e in entrants
    ]
    matrices: list[Block] = [
        _matrix(entrant, confusion)
        for entrant in ([] if brief else _picked_first(report)[:_MATRICES])
        for confusion in entrant.confusions
    ]
    return [
        _scores("Fields", "The share of answers with each field right", fields, brief),
        _scores("Labels", "Recall: the share of each label's cases that got it", recalls, brief),
        Section("What each label was taken for", "Counts of cases, by the right label.", matrices),
    ]


def _picked_first(report: Report) -> list[EntrantReport]:
    labelled = (entrant for entrant in report.entrants if entrant.confusions)
    return sorted(labelled, key=lambda entrant: entrant.name != report.recommendation.pick)


def _scores(
    title: str,
    meaning: str,
    scores: Sequence[tuple[EntrantReport, Mapping[str, float]]],
    brief: bool,
) -> Section:
    names = list(dict.fromkeys(name for _, each in scores for name in each))
    intro = f"{meaning}, from 0 to 100."
    if brief and len(names) > _MOST_IN_BRIEF:
        intro += f" These are the worst {_MOST_IN_BRIEF} of {len(names)}."
        names.sort(key=lambda name: sum(each.get(name, 100) for _, each in scores))
        del names[_MOST_IN_BRIEF:]
    blocks: list[Block] = []
    for start in range(0, len(names), _ACROSS):
        part = names[start : start + _ACROSS]
        marks = [(entrant, [each.get(name) for name in part]) for entrant, each in scores]
        blocks += shaded([shorten(name, 30) for name in part], marks, 0, 100)
    return Section(title, intro, blocks)


def _matrix(entrant: EntrantReport, confusion: Confusion) -> Table:
    labels = confusion.labels
    names = list(dict.fromkeys([*(e.name for e in labels), *(n for e in labels for n in e.given)]))
    if len(names) > _WIDEST_MATRIX:
        headings = ["Right label", "Cases", "Right", "Given instead"]
        return Table(headings, list(_listed(confusion)), [0, 3], [], entrant.name)
    rows = []
    for label in labels:
        counts = [*(label.given.get(name, 0) for name in names), label.unlabelled]
        shades = [None, *(count / label.graded if count else None for count in counts)]
        rows.append(Row([label.name, *map(figures.whole, counts)], shades=shades))
    headings = ["Right label", *(shorten(name, 20) for name in names), "No label"]
    return Table(headings, rows, [0], [], entrant.name)


def _listed(confusion: Confusion) -> Iterator[Row]:
    for label in confusion.labels:
        others = [f"{name} ({n})" for name, n in label.given.items() if name != label.name][:3]
        others += [f"no label ({label.unlabelled})"] * bool(label.unlabelled)
        right = label.given.get(label.name, 0)
        yield Row([label.name, f"{label.graded:,}", f"{right:,}", ", ".join(others)])
