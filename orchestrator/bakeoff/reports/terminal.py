"""A document for the terminal, without its tiles and charts."""

import math
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from bakeoff.reports.blocks import Block, Bullets, Document, Facts, Quote, Section, Table, Tone

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.text import Text

CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_STYLES: dict[Tone | None, str] = {"good": "green", "warn": "yellow", "bad": "red"}
_GAP = 2


def plain(text: str, style: str = "") -> "Text":
    """Text from a user or a model cannot steer the terminal."""
    from rich.text import Text

    return Text(CONTROLS.sub("", text), style)


def render(document: Document, width: int) -> Iterator["RenderableType"]:
    style = f"bold {_STYLES.get(document.tone, '')}"
    yield plain(" · ".join([document.title, *document.facts]) + "\n", "dim")
    if document.badge:
        yield plain(document.badge.upper(), style)
    yield plain(document.sentence, "bold" if document.badge else style)
    yield from map(plain, document.details)
    doubts = Section("Skipped or in doubt", "", [Bullets(document.caveats, "warn")])
    for section in (*document.sections[:1], doubts, *document.sections[1:]):
        if parts := [part for block in section.blocks for part in _block(block, width)]:
            if section.title:
                yield plain(f"\n{section.title}", "bold underline")
            if section.intro:
                yield plain(section.intro, "dim")
            yield from parts
    yield plain(f"\n{document.footer}".rstrip(), "dim")


def _block(block: Block, width: int) -> Iterator["RenderableType"]:
    match block:
        case Table():
            for n, part in enumerate(render_table(block, width)):
                yield plain(f"\n{block.title}" if block.title and not n else "", "bold")
                yield part
            if block.meanings:
                yield plain("".join(f"\n{name}: {said}" for name, said in block.meanings), "dim")
        case Facts():
            yield from (_titled(title, text) for title, text in block.pairs)
        case Bullets():
            yield from (plain(f"• {item}", _STYLES.get(block.tone, "")) for item in block.items)
        case Quote():
            yield plain(f"\n{block.title}: {block.grade}", f"bold {_STYLES.get(block.tone, '')}")
            yield from (_titled(title, text) for title, text in block.parts)


def _titled(title: str, text: str) -> "Text":
    return plain("").append(f"{title}: ", "dim") + plain(text)


def _heading(table: Table, column: int) -> str:
    return table.headings[column].replace("_", " ")


def _least_width(table: Table, column: int, most_for_words: int = 0) -> int:
    """A figure is never broken. A heading breaks between its words, and other text anywhere."""
    cells = [row.cells[column] for row in table.rows]
    if column in table.words:
        cells = [word[:most_for_words] for cell in cells for word in cell.split()]
    return max(
        map(len, [*cells, *(word[:14] for word in _heading(table, column).split())]), default=0
    )


def render_table(table: Table, width: int) -> list["RenderableType"]:
    """In as few parts as fit. Each starts with the columns that name a row."""
    widths = [_least_width(table, n, width // 5) + _GAP for n in range(len(table.headings))]
    naming = [0, 1] if table.words[:1] == [1] else [0]
    rest = list(range(len(naming), len(widths)))
    parts = [naming]
    for count in range(1, len(rest) + 1):
        size = math.ceil(len(rest) / count)
        parts = [naming + rest[start : start + size] for start in range(0, len(rest), size)]
        if all(sum(widths[n] for n in part) - _GAP <= width for part in parts):
            break
    return [_table(table, part) for part in parts]


def _table(table: Table, columns: list[int]) -> "RenderableType":
    import rich.box
    import rich.table

    drawn = rich.table.Table(
        box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
    )
    for n in columns:
        words = n in table.words
        drawn.add_column(
            plain(_heading(table, n)),
            justify="left" if words else "right",
            overflow="fold",
            min_width=None if words else _least_width(table, n),
        )
    for row in table.rows:
        styles = {len(row.cells) - 1: _STYLES.get(row.tone, "")}
        cells = (plain(row.cells[n], styles.get(n, "")) for n in columns)
        drawn.add_row(*cells, style="bold" if row.strong else None)
    return drawn
