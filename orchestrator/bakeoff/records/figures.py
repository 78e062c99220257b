"""The one way that figures are spelled for people. Unknown is a dash."""

import math

from bakeoff.records.report import Interval, Spread

UNKNOWN = "–"


def number(value: float | None) -> str:
    """Three significant digits, but never fewer than the whole number has."""
    if value is None:
        return UNKNOWN
    rounded = float(f"{value:.3g}")
    decimals = 2 - math.floor(math.log10(abs(rounded))) if rounded else 0
    return f"{value:,.{min(max(decimals, 0), 4)}f}"


def whole(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:,.0f}"


def points(value: float | None) -> str:
    """Quality, Score and the like."""
    return UNKNOWN if value is None else f"{value:.1f}"


def interval(bounds: Interval | None) -> str:
    return UNKNOWN if bounds is None else f"{bounds.low:.0f}–{bounds.high:.0f}"


def with_interval(value: float | None, bounds: Interval | None) -> str:
    return points(value) if bounds is None else f"{points(value)} ({interval(bounds)})"


def spread(bounds: Spread | None) -> str:
    return UNKNOWN if bounds is None else f"{number(bounds.low)}–{number(bounds.high)}"


def rate(tps: float | None) -> str:
    return UNKNOWN if tps is None else f"{number(tps)} tok/s"


def seconds(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    if value < 0.9995:
        return f"{value * 1000:.{1 if value < 0.00995 else 0}f} ms"
    if value < 59.95:
        return f"{value:.{2 if value < 9.995 else 1}f} s"
    minutes, rest = divmod(round(value), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def milliseconds(value: float | None) -> str:
    return seconds(None if value is None else value / 1000)


def size(count: float | None) -> str:
    """Bytes in decimal units, as Ollama lists models."""
    if count is None:
        return UNKNOWN
    for unit, scale in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= scale * 0.9995:
            return f"{number(count / scale)} {unit}"
    return f"{count:.0f} B"


def capacity(count: int | None) -> str:
    """A machine's RAM or a card's memory, in the binary units that it is sold by."""
    return UNKNOWN if count is None else f"{count / 2**30:.0f} GiB"


def percent(share: float | None) -> str:
    """`share` is from 0 to 1."""
    return UNKNOWN if share is None else f"{share:.0%}"


def joules(value: float | None) -> str:
    return UNKNOWN if value is None else f"{number(value)} J"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
