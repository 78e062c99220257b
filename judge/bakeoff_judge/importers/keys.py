"""Expected values as the file's author meant them, whatever their spreadsheet's locale.

A key is read from its own row. Only one that would be refused for its two meanings (1,250 beside
a German prompt, or 03/04/2024) is settled by the rest of its column.
"""

import datetime
import re
from collections.abc import Iterable
from contextlib import suppress

from pydantic import JsonValue

from bakeoff_judge.across_cases import doubted_marks
from bakeoff_judge.checks.reading.moments import dates_spelled, stated_orders
from bakeoff_judge.checks.shorthand import ambiguity, check_for, is_list_of_numbers
from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.documents import parse_json
from bakeoff_judge.importers.source import as_text, quoted

AMOUNT = re.compile(r"([-+−]?[$€£¥]? ?[-−]?)(\d[\d.,'’ ]{0,60}(?<=\d))([eE][-+]?\d\d?)?(\D{0,20})")
WHOLE = r"(?:0|[1-9]\d*)"
SPELLINGS = {
    ".": re.compile(rf"({WHOLE}|[1-9]\d{{0,2}}(?:[,'’]\d{{3}})+)(?:\.(\d+))?"),
    ",": re.compile(rf"({WHOLE}|[1-9]\d{{0,2}}(?:[. ]\d{{3}})+)(?:,(\d+))?"),
}
SHORTENED = re.compile(r"\d[.,]\d{4,5}E\+1[1-5]")
ACCOUNTING_NEGATIVE = re.compile(r"\([$€£]?\d[\d.,]*\)|\d[\d.,]*-")
POINT = re.compile(r"\(\d+,\d\)")
MISSING = {"nan", "inf", "-inf", "n/a", "na", "null", "-"}
NARROW = str.maketrans("０１２３４５６７８９．－％\u00a0\u202f", "0123456789.-%  ")
IP_ADDRESS = re.compile(r"\d+(\.\d+){3}")

YEAR_LAST = re.compile(r"\d\d?([-/.])\d\d?\1\d{4}")
DATE_SERIALS = range(20_000, 80_000)
NAMES_A_DATE = re.compile(r"(?<![a-z])(?i:date|datum|fecha)|Date|^(?i:due)$")
ASKS_FOR_DATE = re.compile(
    r"\b(?:(?:what|which) date|yyyy|when (?:is|was|does|did|will))\b", re.IGNORECASE
)


class KeyColumn:
    def __init__(self, values: Iterable[JsonValue]) -> None:
        self.marks: set[str] = set()
        self.day_first: set[bool] = set()
        is_number: set[bool] = set()
        values = list(values)
        self.doubted_marks = doubted_marks(values)
        for value in values:
            text = _tidy(value)
            amount = _amount(text)
            if text and text.lower() not in MISSING:
                is_number.add(bool(amount))
            if amount and isinstance(value, str):
                readings = _readings(amount[2])
                if len(readings) == 1 and re.search("[.,]", amount[2]):
                    self.marks.update(readings)
            elif len(dates := dates_spelled(text)) == 1:
                self.day_first.update(dates)
        self.all_numbers = is_number == {True}

    def read(self, value: JsonValue, prompt: str, semicolons: bool, field: str = "") -> JsonValue:
        key = self._read(value, prompt, semicolons)
        if isinstance(key, float) and key.is_integer() and abs(key) < 1e15:
            key = int(key)
        if problem := self._damage(key, prompt, field):
            raise InputError(f"the expected value {quoted(key)} {problem}")
        return key

    def _damage(self, key: JsonValue, prompt: str, field: str) -> str | None:
        """What an export seems to have done to the key, with the remedy."""
        is_serial = isinstance(key, int) and key in DATE_SERIALS
        if is_serial and (NAMES_A_DATE.search(field) if field else ASKS_FOR_DATE.search(prompt)):
            return "looks like a spreadsheet's number for a date; write the date as 2031-12-25"
        if not isinstance(key, str) or key in prompt:
            return None
        if ACCOUNTING_NEGATIVE.fullmatch(key) and not POINT.fullmatch(key):
            return "may be a negative number; put the minus sign first, or write a check"
        if self.all_numbers and key.lower() in MISSING:
            return "seems to mark a missing number; fill it in, or empty it for the judge to grade"
        return None

    def _read(self, value: JsonValue, prompt: str, semicolons: bool) -> JsonValue:
        if not isinstance(value, str | bool):
            return value
        text = _tidy(value)
        if text.lower() in ("true", "false"):
            return text.lower()
        if is_list_of_numbers(text, prompt):
            return text
        if text.startswith(("{", "[")):
            with suppress(InputError):
                return parse_json(as_text(value))
        if date := self._date(text, prompt):
            return date.isoformat()
        if amount := _amount(text):
            return self._number(amount, prompt, semicolons)
        return text

    def _number(self, amount: re.Match[str], prompt: str, semicolons: bool) -> JsonValue:
        text, before, exponent, after = amount[0], amount[1], amount[3] or "", amount[4]
        if SHORTENED.fullmatch(text):
            raise InputError(
                f"the spreadsheet shortened the expected value to {quoted(text)}; format the "
                "column as text and type it again"
            )
        readings = _readings(amount[2])
        if not readings:
            return text
        mark = next(iter(readings))
        if len(set(readings.values())) > 1:
            mark = self._settle(amount[2], prompt, semicolons)
        digits = readings[mark] + exponent
        if after or before.strip("-+−"):
            return before + digits + after
        digits = "-" * bool(before.strip("+")) + digits
        return int(digits) if digits.lstrip("-").isdigit() else float(digits)

    def _settle(self, digits: str, prompt: str, semicolons: bool) -> str:
        """The decimal mark under which to read digits such as 1,250."""
        try:
            if semicolons:
                raise ambiguity(digits)
            check_for(digits, prompt)  # It refuses them where the prompt's language leaves doubt.
        except ValueError as error:
            if len(self.marks) == 1:
                return min(self.marks)
            raise InputError(str(error)) from None
        if any(mark in digits for mark in self.doubted_marks):
            raise InputError(str(ambiguity(digits)))
        return "."

    def _date(self, text: str, prompt: str) -> datetime.date | None:
        dates = dates_spelled(re.sub(r"[ T]00:00(?::00)?$", "", text))
        if len(set(dates.values())) < 2:
            return next(iter(dates.values()), None)
        day_first = stated_orders(prompt) or self.day_first
        if len(day_first) != 1:
            raise InputError(
                f"the expected date {quoted(text)} could be day first or month first; "
                f"write {dates[True]} or {dates[False]}"
            )
        return dates[True in day_first]


def _tidy(value: JsonValue) -> str:
    return as_text(value).translate(NARROW).strip()


def _amount(text: str) -> re.Match[str] | None:
    is_other = IP_ADDRESS.fullmatch(text) or YEAR_LAST.fullmatch(text)
    return None if is_other or not text.isprintable() else AMOUNT.fullmatch(text)


def _readings(digits: str) -> dict[str, str]:
    """For each decimal mark under which the digits are a number, its plain spelling."""
    found = {mark: spelling.fullmatch(digits) for mark, spelling in SPELLINGS.items()}
    return {
        mark: re.sub(r"\D", "", parts[1]) + (f".{parts[2]}" if parts[2] else "")
        for mark, parts in found.items()
        if parts
    }
