"""Checks on a reply's wording and length. Each returns what it found wrong, or None."""

import re
import unicodedata

from bakeoff_judge.checks.limits import MATCH_SECONDS, CannotGrade
from bakeoff_judge.checks.prose import CJK, END, START, unfence
from bakeoff_judge.checks.spec import (
    ContainsCheck,
    CountCheck,
    EqualsCheck,
    LetterCaseCheck,
    RegexCheck,
    quote,
)

_PLAIN_QUOTES = str.maketrans("‘’“”„", '\'\'"""')
_WRAPPING = " *_`\"'「」"
_ABBREVIATIONS = re.compile(
    r"\b(?:Mrs?|Ms|Dr|Prof|St|Jr|Sr|vs|Inc|Ltd|approx|ca|bzw|e\.g|i\.e|z\. ?B)\.|\b(?:[A-Z]\.){2,9}"
    r"|\b[ap]\.m\.(?= [a-z])|\betc\.(?= [a-z])|^[ #*]{0,8}\d{1,3}\.",
    re.M,
)


def grade_equals(check: EqualsCheck, answer: str) -> str | None:
    def bare(text: str) -> str:
        return text.strip(_WRAPPING).removesuffix(".").removesuffix("。").strip(_WRAPPING)

    reply, value = (_plain(unfence(text), check.case_sensitive) for text in (answer, check.value))
    # What the value itself is wrapped in belongs to it.
    equal = value in (reply, bare(reply), reply.strip(_WRAPPING), reply.strip(" *`"))
    return quote(answer.strip()) if equal == check.negate else None


def grade_contains(check: ContainsCheck, answer: str) -> str | None:
    reply = _plain(answer, check.case_sensitive)

    def holds(value: str) -> bool:
        value = _plain(value, check.case_sensitive)
        pattern = re.escape(value)
        if check.whole_words:
            pattern = whole_words(value)
        if check.where == "start":
            return any(re.match(pattern, text) for text in (reply, reply.lstrip(_WRAPPING + "#")))
        if check.where == "end":
            tail = reply[-len(value) - 20 :]
            return bool(re.search(rf"{pattern}[{_WRAPPING}.。]*$", tail))
        return bool(re.search(pattern, reply))

    present = [value for value in check.values if holds(value)]
    absent = [value for value in check.values if value not in present]
    if (not absent if check.mode == "all" else bool(present)) != check.negate:
        return None
    if check.where != "anywhere":
        return quote(answer.strip() if check.where == "start" else answer.strip()[-60:])
    return quote(*present) if check.negate else f"no {quote(*absent)} in {quote(answer.strip())}"


def whole_words(text: str) -> str:
    """A pattern for the text that does not match inside a longer word."""
    start, end = (re.match(rf"[^\W{CJK}]", edge) for edge in (text[:1], text[-1:]))
    return f"{START if start else ''}{re.escape(text)}{END if end else ''}"


def grade_regex(check: RegexCheck, answer: str) -> str | None:
    match = search(check.value, answer.strip())
    if check.negate:
        return None if match is None else quote(match)
    if match is None and search(check.value, unfence(answer)) is None:
        return f"none in {quote(answer.strip())}"
    return None


def search(pattern: str, text: str) -> str | None:
    """The first match of a user's pattern, within a time limit."""
    import regex

    try:
        match = regex.search(pattern, text, timeout=MATCH_SECONDS, concurrent=True)
    except (TimeoutError, MemoryError):
        raise CannotGrade(
            f"the pattern {quote(pattern)} ran for over {MATCH_SECONDS:g} s; simplify it"
        ) from None
    return match[0] if match else None


def grade_letter_case(check: LetterCaseCheck, answer: str) -> str | None:
    if answer.islower() if check.value == "lower" else answer.isupper():
        return None
    is_wrong = str.isupper if check.value == "lower" else str.islower
    word = next((word for word in answer.split() if any(map(is_wrong, word))), None)
    return quote(word) if word else "no letters that have a case"


def grade_count(check: CountCheck, answer: str) -> str | None:
    found = count(check.unit, answer.strip())
    too_many = check.max is not None and found > check.max
    return str(found) if too_many or found < (check.min or 0) else None


def count(unit: str, text: str) -> int:
    lines = [line.strip() for line in unfence(text).splitlines()]
    match unit:
        case "characters":
            return len(text)
        case "words":
            unnumbered = (re.sub(r"^\d{1,3}[.)] ", "", line) for line in lines)
            return sum(
                any(map(str.isalnum, w)) for line in unnumbered for w in re.split(r"\s|—", line)
            )
        case "sentences":
            parts = re.split(r"[.!?][\"'”’)*]{0,3}\s|[。！？]", _ABBREVIATIONS.sub("", text))
            return sum(any(map(str.isalpha, part)) for part in parts)
        case "lines":
            return sum(map(bool, lines))
        case "paragraphs":
            return sum(any(map(str.isalnum, part)) for part in "\n".join(lines).split("\n\n"))
        case "bullets":
            return sum(
                bool(re.match(r"[-*+]\s+[^\s*-]|[-*+]\s+\*\*?\w|[•・]", line)) for line in lines
            )
        case _:
            return sum(bool(re.match(r"\*{0,2}\d{1,3}[.)](?!\d)", line)) for line in lines)


def _plain(text: str, case_sensitive: bool) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).translate(_PLAIN_QUOTES).split())
    return text if case_sensitive else text.casefold()
