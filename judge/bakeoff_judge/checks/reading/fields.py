"""The fields of a JSON object, compared as a person would: by meaning, not by spelling."""

import json
import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from bakeoff_judge.checks.reading import prose
from bakeoff_judge.checks.reading.moments import dates_spelled, respelled, stated_orders
from bakeoff_judge.checks.reading.numerals import numerals
from bakeoff_judge.checks.reading.options import fold, truth_of
from bakeoff_judge.checks.reading.units import unit_named

Path = tuple[str, ...]
MISSING = object()
_BLANK = {"", "null", "none", "n/a", "-", "unknown", "not given", "not stated", "not provided"}


def leaves(value: dict[str, Any], path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Objects are opened. A list is one field."""
    for name, inner in value.items():
        if isinstance(inner, dict) and inner:
            yield from leaves(inner, (*path, name))
        else:
            yield (*path, name), inner


def plain_name(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())


def alike(expected: Any, found: Any, question: str) -> bool:
    if _is_blank(expected) or _is_blank(found):
        return _is_blank(expected) and _is_blank(found)
    if isinstance(expected, dict) and isinstance(found, dict):
        given = {plain_name(name): value for name, value in found.items()}
        return all(
            alike(value, given.get(plain_name(name)), question) for name, value in expected.items()
        )
    if isinstance(expected, list) and isinstance(found, list):
        return len(expected) == len(found) and all(
            alike(one, other, question) for one, other in zip(expected, found, strict=True)
        )
    if isinstance(expected, dict | list) or isinstance(found, dict | list):
        return False
    wanted, given_text = _text(expected), _text(found)
    if _words(wanted) == _words(given_text):
        return True
    if truth_of(wanted) is not None:
        return truth_of(wanted) == truth_of(given_text)
    if days := set(dates_spelled(wanted).values()):
        return _is_day(days, given_text, question)
    if amounts := _amounts(expected):
        return _same_amount(amounts, _amounts(found))
    return respelled(given_text, wanted, question) == wanted


def _is_blank(value: Any) -> bool:
    is_empty = value is None or value is MISSING or value in ([], {})
    return is_empty or (isinstance(value, str) and value.strip().casefold() in _BLANK)


def _text(value: Any) -> str:
    return prose.tidy(value) if isinstance(value, str) else json.dumps(value)


def _words(text: str) -> str:
    return " ".join(fold(text).split()).removesuffix(".")


def _is_day(days: set[Any], text: str, question: str) -> bool:
    """03/04/2031 is the day that the prompt says, or either if it was copied from the prompt."""
    readings = dates_spelled(re.sub(r"[ T]00:00(?::00)?Z?$", "", text))
    orders = (stated_orders(question) & readings.keys()) or readings.keys()
    found = {readings[order] for order in orders}
    return bool(found & days) and (found <= days or text in question)


def _amounts(value: Any) -> tuple[tuple[Fraction, ...], str] | None:
    """The readings of a number, and its unit. Not of a code such as 007 or A-12."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return (Fraction(str(value)),), ""
    text = re.sub(r"^(?:[A-Z]{3} |[$€£¥] )| ?(?:[$€£¥]|EUR|USD|GBP|CHF|JPY)$", "", _text(value))
    found = numerals(text) if len(text) < 40 and not re.match(r"0\d", text) else []
    if len(found) != 1 or found[0].start or not re.fullmatch(r"[ a-z]*", text[found[0].end :]):
        return None
    return found[0].readings, text[found[0].end :].strip()


def _same_amount(
    wanted: tuple[tuple[Fraction, ...], str], found: tuple[tuple[Fraction, ...], str] | None
) -> bool:
    if found is None or set(wanted[0]).isdisjoint(found[0]):
        return False
    units = {unit_named(unit) or unit.removesuffix("s") for unit in (wanted[1], found[1]) if unit}
    # Where the key has a letter that is no unit, as in seat 12b, the letter is part of it.
    return len(units) < 2 and (bool(found[1]) or not wanted[1] or bool(unit_named(wanted[1])))
