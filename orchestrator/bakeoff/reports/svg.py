"""Charts for the PDF and HTML. Places are percentages, so any width has one size of text."""

from collections.abc import Iterator
from itertools import pairwise
from xml.etree.ElementTree import Element

from bakeoff.reports.blocks import Bar, Plot
from bakeoff.reports.elements import element

Point = tuple[float, float]
PART_COLOURS = ("#4338ca", "#8b8ff5", "#c3c7fb")
ENTRANT_COLOURS = (
    *("#2563eb", "#ee6a10", "#1a9e45", "#9333ea", "#c81e32", "#089fc9"),
    *("#bd8d00", "#ec4fa8", "#0c6f69", "#8a4f2a", "#7f9a12", "#35415c"),
)
_INK, _MUTED, _RULE, _SUNKEN = "#171b24", "#586174", "#dfe3e9", "#f4f5f8"


def colour(entrant: int) -> str:
    return ENTRANT_COLOURS[entrant % len(ENTRANT_COLOURS)]


def bar(shown: Bar, **attributes: object) -> Element:
    parts = [element("rect", width="100%", height="100%", fill=_SUNKEN)]
    for n, length in enumerate(shown.lengths):
        fill = PART_COLOURS[n] if len(shown.lengths) > 1 else colour(shown.entrant)
        start = f"{sum(shown.lengths[:n]):.2%}"
        parts.append(element("rect", x=start, width=f"{length:.2%}", height="100%", fill=fill))
    if ends := shown.whisker:
        parts.append(_line((ends[0], 0.5), (ends[1], 0.5), _INK, 1))
        parts += [_line((end, 0.2), (end, 0.8), _INK, 1) for end in ends]
    return element("svg", *parts, overflow="visible", **attributes)


def plot(shown: Plot, **attributes: object) -> Element:
    """Its labels lie outside it: up to 60 pixels to the left, and 36 below."""
    marks = element("g", *_axes(shown), *_series(shown), font_size=11, text_anchor="middle")
    return element("svg", marks, overflow="visible", fill=_MUTED, **attributes)


def _axes(shown: Plot) -> Iterator[Element]:
    for y, label in shown.y_ticks:
        yield _line((0, y), (1, y), _RULE if y else _MUTED, 1)
        yield _text((0, y), label, dx=-6, dy=4, text_anchor="end")
    for x, label in shown.x_ticks:
        yield _line((x, 0), (x, 1), _RULE, 1)
        yield _text((x, 0), label, dy=16)
    yield _text((0.5, 0), shown.x_title, dy=32)
    for entrant, x in shown.rules:
        # Rules at one place take turns along it.
        there = [each for each, place in shown.rules if place == x]
        dash, phase = f"4 {7 * len(there) - 4}", 7 * there.index(entrant)
        yield _line((x, 0), (x, 1), colour(entrant), stroke_dasharray=dash, stroke_dashoffset=phase)


def _series(shown: Plot) -> Iterator[Element]:
    for series in shown.series:
        if ends := series.whisker:
            x = series.points[0][0]
            yield _line((x, ends[0]), (x, ends[1]), colour(series.entrant), opacity=0.45)
    for series in shown.series:
        own, radius = colour(series.entrant), 9 if series.mark else 3
        yield from (_line(start, end, own) for start, end in pairwise(series.points))
        for point in series.points:
            cx, cy = _place(point)
            yield element("circle", cx=cx, cy=cy, r=radius, fill=own, stroke="#fff")
            if series.mark:
                yield _text(point, series.mark, dy=4, fill="#fff", font_weight="bold")


def _place(point: Point) -> tuple[str, str]:
    return f"{point[0]:.2%}", f"{1 - point[1]:.2%}"


def _line(start: Point, end: Point, stroke: str, width: int = 2, **more: object) -> Element:
    (x1, y1), (x2, y2) = _place(start), _place(end)
    return element("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=stroke, stroke_width=width, **more)


def _text(point: Point, text: str, **attributes: object) -> Element:
    x, y = _place(point)
    return element("text", text, x=x, y=y, **attributes)
