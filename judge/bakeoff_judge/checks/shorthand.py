"""From a case's `expected` value to the check that suits it."""

import json
import re
from fractions import Fraction

from pydantic import JsonValue

from bakeoff_judge.checks.limits import require_bounded
from bakeoff_judge.checks.reading import prose
from bakeoff_judge.checks.reading.lazy import lazy
from bakeoff_judge.checks.reading.numerals import has_decimal_comma, numerals
from bakeoff_judge.checks.reading.options import letter_of, listed_with, truth_of
from bakeoff_judge.checks.spec import Check, ChoiceCheck, JsonCheck, NumberCheck, quote

MAX_LABEL_WORDS = 6
MAX_LABEL_CHARS = 80
MAX_LABEL_CJK_CHARS = 15

_QUANTITY = lazy(
    r"[-+]?(?P<currency>[$€£¥])? ?(?P<number>-?[\d.][\d.,' /]*?(?:[eE][-+]?\d\d?)?)\.?"
    r"(?: ?(?P<unit>[%€$£]|°[CF]?|[円元個个人日天年歳岁])| (?P<word>[^\W\d_]{1,15}(?:/[hs])?))?"
)
_NOT_A_UNIT = lazy(
    r"[ap]m$|bce?$|ad$|jan|feb|m[aä]r[cz]?h?$|apr|ma[yi]$|ju[nl]|aug|sep|o[ck]t|nov|de[cz]", re.I
)
# A postcode with a leading zero, or an IP address.
_CODE = lazy(r"0\d|\d+(?:\.\d+){3}$")
_TWO_READINGS = lazy(r"[1-9]\d{0,2}[.,]\d{3}")


def check_for(expected: JsonValue, question: str) -> Check | None:
    """None for prose, which only a judge can compare."""
    if isinstance(expected, bool):
        return ChoiceCheck(value="yes" if expected else "no")
    if isinstance(expected, int | float):
        return NumberCheck(value=expected)
    if not isinstance(expected, str):
        return JsonCheck(value=expected)
    text = expected.strip()
    if re.match(r'\{\s*["\'}]|\[', text) and text.endswith(("}", "]")):
        try:
            value = json.loads(text)
        except (ValueError, RecursionError) as error:
            if text.startswith(("{", "[[", "[{", '["')):
                raise ValueError(
                    f"the expected value {quote(text)} is not valid JSON ({error}); correct it"
                ) from None
        else:
            return JsonCheck(value=require_bounded(value))
    if len(text) > MAX_LABEL_CHARS:
        return None
    if number := _number_check(prose.tidy(text), question):
        return number
    too_long = len(re.findall(f"[{prose.CJK}]", text)) > MAX_LABEL_CJK_CHARS
    is_sentence = len(text.split()) > 3 and text.endswith((".", "!", "?"))
    if too_long or is_sentence or len(text.split()) > MAX_LABEL_WORDS:
        return None
    is_closed = letter_of(text) or truth_of(text) is not None
    return ChoiceCheck(value=text, options=() if is_closed else listed_with(text, question))


def ambiguous_digits(expected: JsonValue) -> str | None:
    """The digits of a value such as 1,234, which is a thousand times larger in some countries."""
    match = isinstance(expected, str) and _QUANTITY.fullmatch(expected.strip()[:MAX_LABEL_CHARS])
    digits = match["number"].lstrip("-") if match else ""
    return digits if _TWO_READINGS.fullmatch(digits) and not digits.endswith(",000") else None


def ambiguity(digits: str) -> ValueError:
    whole, decimal = re.sub("[.,]", "", digits), digits.replace(",", ".")
    return ValueError(
        f"the expected value {digits} can mean {whole} or {decimal}; write {whole} or {decimal}0"
    )


def _number_check(text: str, question: str) -> NumberCheck | None:
    match = _QUANTITY.fullmatch(text)
    if not match or _CODE.match(match["number"]) or _NOT_A_UNIT.match(match["word"] or ""):
        return None
    if re.fullmatch(r"\d+\.\d+0", text) and re.search(r"\bversion", question, re.I):
        return None
    found = numerals(text.removeprefix("+"))
    if len(found) != 1 or re.search(r"\d", text.removeprefix("+")[found[0].end :]):
        return None
    if (digits := ambiguous_digits(text)) and (
        digits.endswith(".000")
        or has_decimal_comma(question)
        or prose.in_decimal_comma_language(question)
    ):
        raise ambiguity(digits)
    value = found[0].readings[0]
    is_scaled = match["word"] and found[0].end >= match.end("word")
    return NumberCheck(
        value=int(value) if value.denominator == 1 else float(value),
        # A third has no exact decimal form, so two places must do.
        tolerance=0 if Fraction(str(float(value))) == value or value.denominator == 1 else 0.005,
        unit=None if is_scaled else match["unit"] or match["word"] or match["currency"],
    )
