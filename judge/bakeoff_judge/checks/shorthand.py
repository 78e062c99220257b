"""From a case's `expected` value to the check that suits it."""

import json
import re
from collections.abc import Sequence
from fractions import Fraction

from pydantic import JsonValue

from bakeoff_judge.checks.limits import MAX_FORMULA_CHARS, require_bounded
from bakeoff_judge.checks.reading import prose
from bakeoff_judge.checks.reading.formulas import is_formula, words_of
from bakeoff_judge.checks.reading.lazy import lazy
from bakeoff_judge.checks.reading.numerals import has_decimal_comma, numerals
from bakeoff_judge.checks.reading.options import (
    fold,
    letter_of,
    lettered_options,
    listed_with,
    truth_of,
)
from bakeoff_judge.checks.reading.queries import is_query
from bakeoff_judge.checks.spec import (
    AbstainsCheck,
    Check,
    ChoiceCheck,
    JsonCheck,
    MathCheck,
    NumberCheck,
    SqlCheck,
    quote,
)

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
_UNKNOWN = lazy(
    r"unanswerable|not answerable|no answer|cannot be answered|i do(?: not|n't) know"
    r"|not (?:(?:stated|covered|mentioned|specified|given|found)(?: in the \w+)?"
    r"|in the (?:doc|source|text|passage|context|polic|handbook)\w*)",
    re.I,
)
_ASKS_FOR_ALL = lazy(
    r"\b(?:separated by commas|comma.separated|(?:find|enter) all|roots|solutions)\b", re.I
)
_ASKS_FOR_SEVERAL = lazy(
    r"\b(?:json|array|list|all|each|every|extract|sort|(?:which|what|who) (?:\w+ )?are)\b"
    r"|\[\W*\]|\[\"",
    re.I,
)


def check_for(expected: JsonValue, question: str) -> Check | None:
    """None for prose, which only a judge can compare."""
    if isinstance(expected, bool):
        return ChoiceCheck(value="yes" if expected else "no")
    if isinstance(expected, int | float):
        return NumberCheck(value=expected)
    if not isinstance(expected, str):
        return _structure_check(expected, question)
    text = expected.strip()
    if (structure := _structure(text)) is not None:
        return _structure_check(structure, question)
    if text.startswith("\\") and (words := words_of(text)):
        text = words
    if len(text) <= MAX_FORMULA_CHARS and not _is_prose(text) and _is_mathematics(text, question):
        return MathCheck(value=text)
    if len(text) > MAX_LABEL_CHARS:
        return None
    if number := _number_check(prose.tidy(text), question):
        return number
    is_closed = letter_of(text) or truth_of(text) is not None
    options = () if is_closed else listed_with(text, question)
    if _UNKNOWN.fullmatch(text.rstrip(".")) and not _is_offered(text, options, question):
        return AbstainsCheck()
    too_long = len(re.findall(f"[{prose.CJK}]", text)) > MAX_LABEL_CJK_CHARS
    is_sentence = len(text.split()) > 3 and text.endswith((".", "!", "?"))
    if too_long or is_sentence or len(text.split()) > MAX_LABEL_WORDS:
        return None
    return SqlCheck(value=text) if is_query(text) else ChoiceCheck(value=text, options=options)


def is_list_of_numbers(key: str, question: str) -> bool:
    """Whether -4,3 is two numbers in any order, and not one with a decimal comma."""
    return bool(
        re.fullmatch(r"-?[\d./]+(?:, ?-?[\d./]+)+", key)
        and _ASKS_FOR_ALL.search(question)
        and not re.search(r"\b(?:sort|order|rank|sequence)", question, re.I)
        and not re.fullmatch(r"\d{1,3}(?:,\d{3})+", key)
    )


def _is_mathematics(text: str, question: str) -> bool:
    # The text of a lettered option may be given by its letter.
    is_formula_or_list = is_formula(text) or is_list_of_numbers(text, question)
    return is_formula_or_list and not _is_offered(text, (), question)


def _is_prose(text: str) -> bool:
    outside = re.sub(r"\\(?:text\w*|mbox) ?\{[^{}]*\}|\\[a-z]+(?:\{[a-z]+\})?", "", text)
    return len(re.findall(r"[^\W\d_]{3,}", outside)) > 2


def _is_offered(text: str, options: Sequence[str], question: str) -> bool:
    lettered = lettered_options(prose.tidy(question)).values()
    return len(options) > 2 or fold(prose.tidy(text)).rstrip(".") in map(fold, lettered)


def _structure(text: str) -> JsonValue:
    """The object or list that is written in a cell, if one is."""
    if not re.match(r'\{\s*["\'}]|\[', text) or not text.endswith(("}", "]")):
        return None
    # How Python prints a list of answers.
    if re.fullmatch(r"\['[^'\\]*'(?:, ?'[^'\\]*')*\]", text):
        return [*re.findall(r"'([^']*)'", text)]
    try:
        value: JsonValue = json.loads(text)
    except (ValueError, RecursionError) as error:
        if text.startswith(("{", "[[", "[{", '["')):
            raise ValueError(
                f"the expected value {quote(text)} is not valid JSON ({error}); correct it"
            ) from None
        return None
    require_bounded(value)
    return value


def _structure_check(value: JsonValue, question: str) -> Check | None:
    """A list of texts is the accepted answers, unless the prompt asks for several things."""
    items = value if isinstance(value, list) else []
    texts = [item for item in items if isinstance(item, str) and 0 < len(item.strip()) <= 300]
    # Things that the prompt holds apart from each other are to be extracted, and are no aliases.
    in_prompt = [text for text in texts[:200] if text in question and text not in texts[0]]
    is_several = _ASKS_FOR_SEVERAL.search(question) or (in_prompt and texts[0] in question)
    if is_several or not 0 < len(texts) == len(items) <= 200:
        return JsonCheck(value=value, by_field=isinstance(value, dict))
    if len(texts) == 1 and (check := check_for(texts[0], question)):
        return check
    return ChoiceCheck(value=texts[0], also=tuple(texts[1:]))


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
    # Contests pad their answers: 047.
    if re.fullmatch(r"0\d\d", text) and re.search(r"\binteger|\bfind \$?[a-z]\b", question, re.I):
        return NumberCheck(value=int(text))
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
