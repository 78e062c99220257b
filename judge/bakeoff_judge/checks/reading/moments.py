"""Dates and times of day, which mean the same in many spellings."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from bakeoff_judge.checks.reading import prose
from bakeoff_judge.checks.reading.lazy import lazy
from bakeoff_judge.checks.reading.options import fold

_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "jan feb mar apr may jun jul aug sep oct nov dec",
    "januar februar marz april mai juni juli august sept oktober november dezember",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre",
)
_MONTHS = {name: n for names in _MONTH_NAMES for n, name in enumerate(names.split(), 1)}
_NAME = rf"(?P<name>{'|'.join(_MONTHS)})\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_YEAR = r"(?:(?:,? | de |-)(?P<year>\d{4}))?"
_DATES = [
    lazy(rf"(?<![\d/.:-]){pattern}(?![\d/]|[.:-]\d)")
    for pattern in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?:(?P<year>\d{4}) ?年 ?)?(?P<month>\d\d?) ?月 ?(?P<day>\d\d?) ?[日号]",
        r"(?P<day>\d\d?)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<year>\d{4})",
        rf"{_DAY}(?:\.? | of | de |-){_NAME}{_YEAR}",
        rf"\b{_NAME} (?:the )?{_DAY}{_YEAR}",
    )
]
_TIME = lazy(
    r"(?<![\d.:])(?P<hour>[01]?\d|2[0-3])(?:(?P<mark>[:.])(?P<minute>[0-5]\d)(?::00)?)?(?!:?\d)"
    r"(?: ?(?P<half>[ap])(?:m\b|\.m\b)| (?P<word>o'clock|uhr)\b)?|\b(?P<noon>noon|midday)\b"
)
_STATED_ORDER = lazy(r"\b(?:(dd)[-/.]mm|mm[-/.]dd)[-/.]yyyy\b", re.I)
_CONVERSION = lazy(r"\b(?:convert|rewrite|reformat|iso|(?:12|24)[- ]hour)\b", re.I)
_LEAP_YEAR = 2000

# Year, month and day; or hour and minute.
_Reading = tuple[int | None, ...]


class _Moment(NamedTuple):
    """A date's readings are keyed by whether the day comes first, a time's by whether it is pm."""

    start: int
    end: int
    readings: dict[bool, _Reading]


def dates_spelled(text: str) -> dict[bool, date]:
    """The day that all of `text` names, read day first (True) and month first (False)."""
    moment = _whole(text)
    return {
        day_first: date(*map(int, filter(None, reading)))
        for day_first, reading in (moment.readings if moment else {}).items()
        if len(reading) == 3 and reading[0]
    }


def stated_orders(prompt: str) -> set[bool]:
    """Whether the day comes first, by each DD/MM/YYYY or MM/DD/YYYY."""
    return {bool(day) for day in _STATED_ORDER.findall(prompt)}


def respelled(reply: str, value: str, question: str) -> str:
    """If `value` is a date or a time, the reply with each mention of it spelled as `value` is."""
    if not (wanted := _whole(value)):
        return reply
    orders, converts = stated_orders(question), _CONVERSION.search(question)
    parts, done = [], 0
    for start, end, readings in _moments(reply):
        written = reply[start:end]
        is_it = {
            order: any(_is(reading, each, question) for each in wanted.readings.values())
            for order, reading in readings.items()
        }
        # 5:30 will do for 17:30, but 03/04 is 3 April only where the prompt says so.
        if len(next(iter(readings.values()))) == 2:
            same = any(is_it.values())
        else:
            same = all(is_it[order] for order in (orders & is_it.keys()) or is_it)
        if written == value or (same and not (converts and written in question)):
            parts += [reply[done:start], value]
        else:
            # "12:00 am" holds the letters of "12:00", yet is another time.
            parts += [reply[done:start], written.replace(value, "")]
        done = end
    return "".join([*parts, reply[done:]])


def given_instead(reply: str, value: str, question: str) -> str | None:
    """A new date or time, where the reply has `value` only as it restates the prompt."""
    if value not in question or not (wanted := _whole(value)):
        return None
    asked, size = prose.stems(prose.asking(question)), len(next(iter(wanted.readings.values())))
    best = max(
        prose.sentences(reply) or [""],
        key=lambda part: (any(_moments(part)), len(asked & prose.stems(part)), value in part),
    )
    others = (
        best[start:end]
        for start, end, readings in _moments(best)
        if len(next(iter(readings.values()))) == size
    )
    return None if value in best else next((o for o in others if o not in question), None)


def _is(found: _Reading, wanted: _Reading, question: str) -> bool:
    """A year may be left out if the question gives it."""
    if len(found) == len(wanted) == 3 and None in (found[0], wanted[0]):
        return found[1:] == wanted[1:] and (wanted[0] is None or str(wanted[0]) in question)
    return found == wanted


def _whole(text: str) -> _Moment | None:
    first = next(_moments(text), None) if len(text) < 40 else None
    return first if first and first.start == 0 and not text[first.end :].strip(".") else None


def _moments(text: str) -> Iterator[_Moment]:
    folded = fold(text)
    found = [_date(match) for pattern in _DATES for match in pattern.finditer(folded)]
    found += map(_time, _TIME.finditer(folded))
    done = 0
    for moment in sorted(found, key=lambda moment: (moment.start, -moment.end)):
        if moment.readings and moment.start >= done:
            done = moment.end
            yield moment


def _date(match: re.Match[str]) -> _Moment:
    fields = match.groupdict()
    year = int(match["year"]) if match["year"] else None
    day, month = int(match["day"]), _MONTHS.get(fields.get("name", "")) or int(match["month"])
    swaps = fields.get("mark") in ("-", "/") or (fields.get("mark") == "." and month > 12)
    readings: dict[bool, _Reading] = {}
    for day_first, rest in ((True, (month, day)), (False, (day, month) if swaps else (month, day))):
        with suppress(ValueError):
            date(_LEAP_YEAR if year is None else year, *rest)
            readings[day_first] = (year, *rest)
    return _Moment(match.start(), match.start() + len(match[0].rstrip(".")), readings)


def _time(match: re.Match[str]) -> _Moment:
    hour, minute = int(match["hour"] or 12), int(match["minute"] or 0)
    hours: tuple[int, ...] = ()
    if match["half"]:
        hours = (hour % 12 + 12 * (match["half"] == "p"),) if 1 <= hour <= 12 else ()
    elif match["noon"]:
        hours = (12,)
    elif match["word"] or match["mark"] == ":":
        either_half = hour < 12 and not match["hour"].startswith("0") and match["word"] != "uhr"
        hours = (hour, hour + 12) if either_half else (hour,)
    return _Moment(*match.span(), {each >= 12: (each, minute) for each in hours})
