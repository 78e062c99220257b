"""Numbers as people write them: grouped, with decimal commas, as fractions, powers or words."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from bakeoff_judge.checks.reading.lazy import lazy
from bakeoff_judge.checks.reading.prose import CJK, END, START

_DIGITS = (
    r"[1-9]\d{0,2}(?:(?:,\d{3}){1,20}(?:\.\d{1,40})?|(?:\.\d{3}){1,20}(?:,\d{1,40})?"
    r"|(?:[ ']\d{3}){1,20}(?:[.,]\d{1,40})?|(?:,\d\d){1,9},\d{3})(?!\d)"
    r"|\d{1,300}(?:\.\d{1,40}|,\d{1,40}(?!,?\d))?|\.\d{1,40}"
)
_SCALES = {
    **dict.fromkeys(("thousand", "tausend", "mil", "k"), 10**3),
    **dict.fromkeys(("million", "millionen", "mio", "millón", "millones"), 10**6),
    **dict.fromkeys(("billion", "milliarde", "milliarden", "mrd"), 10**9),
}
_NUMERAL = lazy(
    rf"(?:(?<![^\W{CJK}])(?<![)%])(?P<minus>-|(?:minus|negative|menos) |マイナス|负))?[$€£¥]?"
    rf"(?<![^\W{CJK}])(?<![\^.])(?:"
    r"(?:(?P<whole>\d{1,9}) )?(?P<top>\d{1,30})(?:/| / (?=\d+(?!\d| ?[=×*+])))"
    r"(?P<bottom>\d{1,30})(?![\d/]|[.,]\d)"
    rf"|(?P<digits>{_DIGITS})(?!\d)"
    r"(?:(?:e| ?[×x*·] ?10\^)(?P<exponent>[-+]?\d{1,2})(?!\d)|\^(?P<power>-?\d{1,2})(?!\d))?"
    rf"(?:(?: (?!k)|(?=k))(?P<scale>{'|'.join(_SCALES)}){END})?"
    r")(?P<percent> ?(?:%|per ?cent|prozent|por ciento))?",
    re.I,
)
# A date, a time of day or a version is not a quantity. 2√3 is neither 2 nor 3, and ±8 is not 8.
_NOT_A_QUANTITY = lazy(
    r"(?<![\d.,])(?:\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{1,4}|\d\d?:\d\d(?::\d\d)?)(?!\d)"
    r"|(?<!\d)\d{0,9} ?(?:(?:√|\*? ?sqrt)\(?\d{0,9}|π)"
    r"|(?:±|\+/-) ?[\d.]{1,30}"
    r"|^(?:#{1,4} )?(?:step \d{1,2}\b|\d{1,2}[.)](?= \D))|\b(?:step|schritt|paso) \d{1,2}\b",
    re.I | re.M,
)
_BELOW_ZERO = lazy(r" ?(?:degrees?|°C?|Grad)(?: Celsius)? (?:below zero|unter null)", re.I)

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen",
    "null eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn "
    "fünfzehn sechzehn siebzehn achtzehn neunzehn",
    "cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince "
    "dieciséis diecisiete dieciocho diecinueve veinte veintiuno veintidós veintitrés "
    "veinticuatro veinticinco veintiséis veintisiete veintiocho veintinueve",
)
_TENS = (
    "twenty thirty forty fifty sixty seventy eighty ninety hundred",
    "zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig hundert",
    "veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa cien",
)
_ENGLISH, _GERMAN, _SPANISH = (
    {word: value for value, word in enumerate(small.split())}
    | {word: value * 10 for value, word in enumerate(tens.split(), 2)}
    for small, tens in zip(_SMALL, _TENS, strict=True)
)
_GERMAN |= {
    f"{one.replace('eins', 'ein')}und{ten}": _GERMAN[one] + _GERMAN[ten]
    for one in _SMALL[1].split()[1:10]
    for ten in _TENS[1].split()[:-1]
}
_HAN = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2, "〇": 0}
_HAN_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "億": 10**8, "亿": 10**8}
_WORDS = _ENGLISH | _GERMAN | _SPANISH | {"thousand": 1000, "million": 10**6}
# "once", "elf" and "null" are English words too.
_ONE_WORD = "|".join(sorted(_WORDS.keys() - {"once", "elf", "null"}, key=len, reverse=True))
_SPELLED = lazy(
    rf"{START}(?P<minus>minus |negative |menos )?(?P<words>"
    rf"(?:{_ONE_WORD})(?:(?:[ -]| y |(?<=hundred) and )(?:{_ONE_WORD}){END}){{0,9}}{END}"
    r"|(?:(?<=\bist )|(?<=\bsind )|^)elf\b|(?:(?<=\bist )|^)null\b"
    r"|(?:(?<=\bes )|(?<=\bson ))once\b)",
    re.I,
)
_HAN_PART = rf"\d{{1,12}}(?:\.\d{{1,9}})?|[{''.join(_HAN | _HAN_SCALES)}]"
_HAN_NUMERAL = lazy(
    rf"(?<![\d.,第])(?:\d{{1,12}}(?:\.\d{{1,9}})?[千万億亿]|[{''.join(_HAN)}十百千])"
    rf"(?:(?:{_HAN_PART})(?!\d)){{0,16}}+(?![共起些般定样緒方])"
)


class Numeral(NamedTuple):
    start: int
    end: int
    readings: tuple[Fraction, ...]
    spelled: bool = False
    is_fraction: bool = False


def digit_readings(digits: str) -> tuple[Fraction, ...]:
    """One value, or for the likes of 1,234 and 1.234 two: the English one, then the other."""
    digits = re.sub("[ ']", "", digits)
    marks = re.findall("[.,]", digits)
    grouped = Fraction(re.sub("[.,]", "", digits))
    if not marks or (len(marks) > 1 and len(set(marks)) == 1):
        return (grouped,)
    decimal = grouped / 10 ** len(digits.rpartition(marks[-1])[2])
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        return (grouped, decimal) if marks == [","] else (decimal, grouped)
    return (decimal,)


def has_decimal_comma(text: str) -> bool:
    return bool(re.search(r"(?<![\d,(\[])\d+,(?:\d\d?|\d{4,})(?!,?\d|[)\]])", text))


def numerals(text: str, *, decimal_comma: bool = False) -> list[Numeral]:
    """The numbers in tidied text, in order."""
    text = _NOT_A_QUANTITY.sub(lambda match: " " * len(match[0]), text)
    text = re.sub(r"([$€£¥])-(?=\d)", r"-\1", text)
    found = list(_in_words(text))
    in_words = {index for numeral in found for index in range(numeral.start, numeral.end)}
    for match in _NUMERAL.finditer(text):
        if match.end() - 1 in in_words or not (readings := _readings(match, decimal_comma)):
            continue
        # In "12 -5" and "12 minus 5" the sign is an operator.
        is_operator = text[max(match.start() - 2, 0) : match.start()][:1].isdigit()
        if (match["minus"] and not is_operator) or _BELOW_ZERO.match(text, match.end()):
            readings = tuple(-reading for reading in readings)
        if match["percent"]:
            readings += tuple(reading / 100 for reading in readings)
        found.append(Numeral(*match.span(), readings, is_fraction=bool(match["top"])))
    in_digits = {numeral.end for numeral in found if not numeral.spelled}
    return sorted(n for n in found if not (n.spelled and n.end in in_digits))


def _readings(match: re.Match[str], decimal_comma: bool) -> tuple[Fraction, ...]:
    if match["top"]:
        bottom = int(match["bottom"])
        return (int(match["whole"] or 0) + Fraction(int(match["top"]), bottom),) if bottom else ()
    readings = digit_readings(match["digits"])
    if len(readings) == 2:
        if not decimal_comma or match["digits"].endswith(",000"):
            readings = readings[:1]
        elif "." in match["digits"]:
            readings = readings[1:]
        # Else both stand: in any language, models often group thousands with commas.
    scale = _SCALES.get((match["scale"] or "").lower(), 1)
    factor = scale * Fraction(10) ** int(match["exponent"] or 0)
    power = int(match["power"] or 1)
    return tuple(reading**power * factor if reading else reading for reading in readings)


def _in_words(text: str) -> Iterator[Numeral]:
    for match in _SPELLED.finditer(text):
        if text[max(match.start() - 2, 0) : match.start()].strip().isdigit():
            continue
        words = re.split("[ -]", match["words"].lower())
        if parts := [Fraction(_WORDS[word]) for word in words if word in _WORDS]:
            value = _combine(parts, scales=(100,), groups=(1000, 10**6))
            yield Numeral(*match.span(), (-value if match["minus"] else value,), spelled=True)
    for match in _HAN_NUMERAL.finditer(text):
        names = re.findall(_HAN_PART, match[0])
        parts = [Fraction((_HAN | _HAN_SCALES).get(name, name)) for name in names]
        if all(name in _HAN for name in names):
            value = Fraction("".join(map(str, parts)))
        else:
            value = _combine(parts, scales=(10, 100, 1000), groups=(10**4, 10**8))
        yield Numeral(*match.span(), (value,), spelled=not match[0][0].isdigit())


def _combine(parts: list[Fraction], scales: tuple[int, ...], groups: tuple[int, ...]) -> Fraction:
    """A scale multiplies the digit before it; a group, all since the last group."""
    total = group = digit = Fraction(0)
    for part in parts:
        if part in groups:
            total, group, digit = total + (group + digit or 1) * part, Fraction(0), Fraction(0)
        elif part in scales:
            group, digit = group + (digit or 1) * part, Fraction(0)
        else:
            digit += part
    return total + group + digit
