"""The unit beside a number, and what one unit is in another."""

import re
from fractions import Fraction
from typing import NamedTuple

from bakeoff_judge.checks.reading.lazy import lazy
from bakeoff_judge.checks.reading.numerals import Numeral


class Unit(NamedTuple):
    """Units of one `kind` convert exactly. A month is no number of days, and a mile no metres."""

    kind: str
    size: Fraction


_SIZES = {
    "days": {
        "seconds?|secs?": "1/86400",
        "minutes?|mins?": "1/1440",
        "hours?|hrs?|h": "1/24",
        "days?": "1",
        "weeks?": "7",
    },
    "months": {"months?": "1", "years?|yrs?": "12"},
    "metres": {
        "millimet(?:re|er)s?|mm": "1/1000",
        "centimet(?:re|er)s?|cm": "1/100",
        "met(?:re|er)s?|m": "1",
        "kilomet(?:re|er)s?|kms?": "1000",
    },
    "inches": {"inch(?:es)?": "1", "foot|feet|ft": "12", "miles?|mph": "63360"},
    "grams": {"milligrams?|mg": "1/1000", "grams?|g": "1", "kilo(?:gram)?s?|kgs?": "1000"},
    "ounces": {"ounces?|oz": "1", "lbs?": "16"},
    "litres": {"millilit(?:re|er)s?|ml": "1/1000", "lit(?:re|er)s?|l": "1"},
    "money": {"cents?|pence": "1/100", "[$€£¥]|dollars?|euros?|usd|eur|gbp": "1"},
    "percent": {"%|per ?cent|prozent|por ciento": "1"},
    # A gigabyte is 1,000 or 1,024 megabytes.
    **{name: {name: "1"} for name in ("kb", "mb", "gb", "tb", "°c", "°f")},
}
_UNITS = {
    lazy(rf"(?<![^\W\d])(?:{names})(?![^\W\d])", re.I): Unit(kind, Fraction(size))
    for kind, sizes in _SIZES.items()
    for names, size in sizes.items()
}
_BETWEEN_PARTS = lazy(r" ?[a-z]{1,12} (?:and )?")


def unit_named(text: str) -> Unit | None:
    """The one with which `text` starts."""
    name = text[:20].lstrip(" -")
    return next((unit for pattern, unit in _UNITS.items() if pattern.match(name)), None)


def unit_of(sentence: str, numeral: Numeral) -> Unit | None:
    start, end = numeral.start, numeral.end
    own = re.search(r"[$€£¥%]|per ?cent|prozent|por ciento", sentence[start:end], re.I)
    return unit_named(own[0] if own else sentence[end : end + 20])


def is_named_in(text: str, unit: Unit) -> bool:
    return any(pattern.search(text) for pattern, each in _UNITS.items() if each == unit)


def with_parts_joined(sentence: str, found: list[Numeral], kind: str) -> list[Numeral]:
    """One number, of the smaller unit, for the likes of "1 hour and 30 minutes"."""
    joined = found[:1]
    for part in found[1:]:
        whole = joined[-1]
        if _BETWEEN_PARTS.fullmatch(sentence, whole.end, part.start):
            large, small = unit_named(sentence[whole.end : part.start]), unit_of(sentence, part)
            if large and small and large.kind == small.kind == kind and large.size > small.size:
                total = whole.readings[0] * large.size / small.size + part.readings[0]
                part = joined.pop()._replace(end=part.end, readings=(total,))
        joined.append(part)
    return joined
