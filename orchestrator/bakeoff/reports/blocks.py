"""What a document is made of. Each writer renders these, and knows nothing of runs."""

from dataclasses import dataclass, field
from typing import Literal

Tone = Literal["good", "warn", "bad", "plain"]


@dataclass
class Row:
    """`entrant` is its place in the plan, for its colour; `shades` run from 0 to 1, by cell;
    `tone` is that of the last cell."""

    cells: list[str]
    entrant: int | None = None
    shades: list[float | None] = field(default_factory=list)
    strong: bool = False
    tone: Tone | None = None


@dataclass
class Table:
    """The `words` columns hold text that may wrap; the others hold figures."""

    headings: list[str]
    rows: list[Row]
    words: list[int]
    meanings: list[tuple[str, str]]
    title: str


@dataclass
class Facts:
    pairs: list[tuple[str, str]]


@dataclass
class Bullets:
    items: list[str]
    tone: Tone | None = None


@dataclass
class Quote:
    """An answer, with its prompt and the reason for its grade."""

    title: str
    entrant: int
    grade: str
    parts: list[tuple[str, str]]
    tone: Tone | None = None


@dataclass
class Bar:
    """Lengths and the ends of the `whisker` are shares of the axis."""

    name: str
    entrant: int
    label: str
    lengths: list[float]
    whisker: tuple[float, float] | None


@dataclass
class Bars:
    """`legend` names the parts of a stacked bar."""

    title: str
    bars: list[Bar]
    legend: list[str] = field(default_factory=list)


@dataclass
class Series:
    """Coordinates are shares of the axes. A single point has a `mark` and a vertical `whisker`."""

    entrant: int
    points: list[tuple[float, float]]
    mark: str = ""
    whisker: tuple[float, float] | None = None


@dataclass
class Plot:
    """Each of the `rules` is an entrant and a place on the x axis."""

    title: str
    x_title: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    series: list[Series]
    rules: list[tuple[int, float]] = field(default_factory=list)


@dataclass
class Plots:
    plots: list[Plot]
    legend: list[tuple[int, str]]


Block = Table | Facts | Bullets | Quote | Bars | Plots


@dataclass
class Section:
    title: str
    intro: str
    blocks: list[Block]


@dataclass
class Tile:
    title: str
    value: str
    note: str


@dataclass
class Document:
    """All but `sections` makes the first page, which must be enough to act on."""

    title: str
    facts: list[str]
    sentence: str
    sections: list[Section]
    badge: str = ""
    tone: Tone = "plain"
    details: list[str] = field(default_factory=list)
    subject: str = ""
    tiles: list[Tile] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    footer: str = ""
