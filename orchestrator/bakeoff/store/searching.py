"""From what is typed into history's search to a condition on the summaries."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta, tzinfo

_DAYS_AGO = {"today": 0, "yesterday": 1}
_LONGEST_DATE_WORDS = 3
_DATE_FORMS = (
    *("%Y-%m-%d", "%Y-%m", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y"),
    *(
        form.format(month) + year
        for form in ("{} %d", "%d {}", "{}")
        for month in ("%b", "%B")
        for year in (" %Y", "")
    ),
)


def search_condition(search: str, zone: tzinfo | None) -> tuple[str, list[str | float]]:
    """A run must hold every word, or have been started on the date that some of them spell."""
    words = search.casefold().split()
    conditions = ["TRUE"]
    values: list[str | float] = []
    while words:
        for length in range(_LONGEST_DATE_WORDS, 0, -1):
            if spans := list(_spans(" ".join(words[:length]).replace(",", ""), zone)):
                break
        phrase, words = words[:length], words[length:]
        as_text = " AND ".join("instr(search, ?)" for _ in phrase)
        conditions.append(f"({as_text}{' OR created_at >= ? AND created_at < ?' * len(spans)})")
        values += [*phrase, *(end for span in spans for end in span)]
    return " AND ".join(conditions), values


def _spans(phrase: str, zone: tzinfo | None) -> Iterator[tuple[float, float]]:
    """Each day or month that it can mean. Without a year, that is the latest."""
    now = datetime.now(zone)
    if phrase in _DAYS_AGO:
        phrase = f"{now - timedelta(days=_DAYS_AGO[phrase]):%Y-%m-%d}"
    for form in _DATE_FORMS:
        with suppress(ValueError, OverflowError, OSError):
            if "%Y" in form:
                start = datetime.strptime(phrase, form).replace(tzinfo=zone)
            else:
                start = datetime.strptime(f"{phrase} {now.year}", f"{form} %Y").replace(tzinfo=zone)
                start = start.replace(year=now.year - (start > now))
            end = start + timedelta(days=1)
            if "%d" not in form:
                end = (start + timedelta(days=31)).replace(day=1)
            yield start.timestamp(), end.timestamp()
