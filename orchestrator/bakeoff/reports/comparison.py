"""What changed between two runs, as a document."""

from bakeoff.records.comparison import Comparison, EntrantComparison
from bakeoff.records.figures import UNKNOWN
from bakeoff.reports.blocks import Block, Bullets, Document, Row, Section, Tone
from bakeoff.reports.tabulate import table

_TONES: dict[str, Tone] = {"worse": "bad", "better": "good"}


def comparison_document(comparison: Comparison) -> Document:
    changes = [("", change) for change in comparison.changes]
    changes += [(each.name, change) for each in comparison.entrants for change in each.changes]
    rows = [Row([c.what, name, c.before or UNKNOWN, c.after or UNKNOWN]) for name, c in changes]
    changed = table(["Changed", "Entrant", "Before", "After"], rows, words=(0, 1, 2, 3))
    sides = ("earlier", comparison.only_before), ("later", comparison.only_after)
    alone = [f"Only in the {side} run: {', '.join(names)}" for side, names in sides if names]
    return Document(
        "What changed",
        [f"from {comparison.before} to {comparison.after}"],
        comparison.sentence,
        [*map(_entrant, comparison.entrants), Section("", "", changed)],
        tone="bad" if comparison.regressed else "warn" if comparison.not_compared else "plain",
        details=[*alone, *comparison.notes],
    )


def _entrant(entrant: EntrantComparison) -> Section:
    blocks: list[Block] = [Bullets([entrant.failure], "bad")] if entrant.failure else []
    blocks += [Bullets([shift.sentence], _TONES.get(shift.outcome)) for shift in entrant.shifts]
    flips = [
        f"{'Passes' if flip.passes_now else 'Fails'} now: {flip.case_id}, {flip.prompt}"
        for flip in entrant.flips
    ]
    return Section(entrant.name, "", [*blocks, Bullets([*entrant.notes, *flips])])
