"""A document as GitHub-flavoured Markdown, without its charts."""

import re
from collections.abc import Iterable, Iterator

from bakeoff.reports.blocks import Block, Bullets, Document, Facts, Quote, Table

_SPECIAL = re.compile(
    r"(?P<command>`bakeoff [\w -]+`)"
    r"|[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])"
    # What would start a list or heading, and what GitHub would turn into a link.
    r"|^#|^[-+](?![\w.])|:(?=//)|(?<=www)\.|#$"
)


def escape(text: str) -> str:
    """Any text as one line that shows as it is, apart from our own `bakeoff` commands."""
    line = _SPECIAL.sub(lambda found: found["command"] or f"\\{found[0]}", " ".join(text.split()))
    return re.sub(r"^\d+(?=[.)] )", r"\g<0>\\", line)


def render(document: Document) -> bytes:
    parts = [
        f"# {document.title}",
        escape(" · ".join(document.facts)),
        f"**{document.badge}.** {escape(document.sentence)}",
        *map(escape, document.details),
    ]
    if document.tiles:
        tiles = (f"{tile.title}: {tile.value} ({tile.note})" for tile in document.tiles)
        parts += [f"## {escape(document.subject)}", _bullets(tiles)]
    parts += ["## Skipped or in doubt", _bullets(document.caveats) or "Nothing."]
    for section in document.sections:
        if body := [part for block in section.blocks for part in _block(block)]:
            parts += [f"## {section.title}", escape(section.intro), *body]
    return "\n\n".join(filter(None, [*parts, escape(document.footer)])).encode() + b"\n"


def _block(block: Block) -> Iterator[str]:
    match block:
        case Table():
            yield f"**{escape(block.title)}**" if block.title else ""
            rule = ["---" if n in block.words else "--:" for n in range(len(block.headings))]
            rows = [map(escape, row.cells) for row in block.rows]
            yield "\n".join(
                f"| {' | '.join(cells)} |" for cells in (map(escape, block.headings), rule, *rows)
            )
            yield _pairs(block.meanings)
        case Facts():
            yield _pairs(block.pairs)
        case Bullets():
            yield _bullets(block.items)
        case Quote():
            yield f"### {escape(block.title)}: {block.grade}"
            for title, text in block.parts:
                fence = "`" * (1 + max(map(len, ["``", *re.findall("`+", text)])))
                yield f"{title}:\n\n{fence}text\n{text}\n{fence}"


def _pairs(pairs: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"- **{title}:** {escape(text)}" for title, text in pairs)


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {escape(item)}" for item in items)
