"""A document as one HTML file, which runs no script and asks for nothing outside itself."""

import re
from collections.abc import Iterable, Iterator
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

from bakeoff.reports import svg
from bakeoff.reports.blocks import (
    Bars,
    Block,
    Bullets,
    Document,
    Facts,
    Plots,
    Quote,
    Row,
    Section,
    Table,
)
from bakeoff.reports.elements import element

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def render(document: Document) -> bytes:
    head = element(
        "head",
        element("meta", charset="utf-8"),
        element("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        element("title", f"{document.title}: {document.footer}"),
        element("style", files(__package__).joinpath("report.css").read_text("utf-8")),
    )
    doubts = Bullets(document.caveats or ["Nothing was skipped or is in doubt."])
    sections = [Section("Skipped or in doubt", "", [doubts]), *document.sections]
    main = element("main", *_decision(document), *map(_section, sections))
    body = element("body", main, element("footer", document.footer))
    return (
        b"<!doctype html>\n"
        + tostring(element("html", head, body, lang="en"), "unicode", "html").encode()
        + b"\n"
    )


def _decision(document: Document) -> Iterator[Element]:
    yield element("h1", document.title)
    yield element("p", " · ".join(document.facts), class_="muted")
    yield element(
        "div",
        element("p", document.badge, class_="badge"),
        element("p", *_prose(document.sentence), class_="sentence"),
        *(element("p", *_prose(detail)) for detail in document.details),
        class_=f"decision {document.tone}",
    )
    if document.tiles:
        yield element("h2", document.subject)
        tiles = (
            element(
                "div",
                element("small", tile.title),
                element("b", tile.value),
                element("small", tile.note),
            )
            for tile in document.tiles
        )
        yield element("div", *tiles, class_="tiles")


def _section(section: Section) -> Element:
    intro = element("p", section.intro, class_="muted intro") if section.intro else None
    return element("section", element("h2", section.title), intro, *map(_block, section.blocks))


def _block(block: Block) -> Element:
    match block:
        case Table():
            return _table(block)
        case Facts():
            return _pairs(block.pairs, "facts")
        case Bullets():
            return element("ul", *(element("li", *_prose(item)) for item in block.items))
        case Quote():
            title = element(
                "h3", _dot(svg.colour(block.entrant)), block.title, element("small", block.grade)
            )
            return element("article", title, _pairs(block.parts, "facts quoted"))
        case Bars():
            return _bars(block)
        case Plots():
            plots = (
                _figure(
                    plot.title, svg.plot(plot, class_="plot", role="img", aria_label=plot.title)
                )
                for plot in block.plots
            )
            legend = _legend((svg.colour(entrant), name) for entrant, name in block.legend)
            return element("div", element("div", *plots, class_="plots"), legend, class_="whole")


def _table(table: Table) -> Element:
    labels = [heading.replace("_", " ") for heading in table.headings]

    def kind(column: int) -> str:
        return "words" if column in table.words else "figure"

    def cell(row: Row, n: int) -> Element:
        named = row.entrant is not None and n == table.words[0]
        dot = _dot(svg.colour(row.entrant or 0)) if named else None
        tone = row.tone if n == len(row.cells) - 1 else None
        shade = row.shades[n] if row.shades else None
        style = None if shade is None else f"background: rgb(139 143 245 / {0.8 * shade:.2f})"
        classes = " ".join(filter(None, [kind(n), tone, "name" * named]))
        return element("td", dot, row.cells[n], class_=classes, style=style, data_label=labels[n])

    headings = (element("th", label, class_=kind(n), scope="col") for n, label in enumerate(labels))
    rows = (
        element(
            "tr",
            *(cell(row, n) for n in range(len(row.cells))),
            class_="strong" if row.strong else None,
        )
        for row in table.rows
    )
    drawn = element("table", element("thead", element("tr", *headings)), element("tbody", *rows))
    meanings = _pairs(table.meanings, "meanings") if table.meanings else None
    return _figure(table.title, element("div", drawn, class_="scroller", tabindex=0), meanings)


def _bars(chart: Bars) -> Element:
    cells = (
        cell
        for bar in chart.bars
        for cell in (
            element("span", bar.name),
            svg.bar(bar, class_="bar", aria_hidden="true"),
            element("span", bar.label, class_="figure"),
        )
    )
    legend = _legend(zip(svg.PART_COLOURS, chart.legend, strict=False))
    return _figure(chart.title, element("div", *cells, class_="bars"), legend)


def _figure(title: str, *parts: Element | None) -> Element:
    return element("figure", element("figcaption", title) if title else None, *parts)


def _pairs(pairs: Iterable[tuple[str, str]], style: str) -> Element:
    items = (
        element("div", element("dt", name), element("dd", text, dir="auto")) for name, text in pairs
    )
    return element("dl", *items, class_=style)


def _legend(items: Iterable[tuple[str, str]]) -> Element:
    return element(
        "p", *(element("span", _dot(colour), name) for colour, name in items), class_="legend"
    )


def _dot(colour: str) -> Element:
    return element("i", class_="dot", style=f"background: {colour}")


def _prose(text: str) -> list[Element | str]:
    parts = re.split(r"`(bakeoff [\w -]+)`", text)
    return [element("code", part) if n % 2 else part for n, part in enumerate(parts)]
