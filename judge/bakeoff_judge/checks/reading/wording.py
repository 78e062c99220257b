"""Text as it is compared letter by letter."""

import re
import unicodedata

from bakeoff_judge.checks.reading.prose import CJK, END, START

_PLAIN_QUOTES = str.maketrans("‘’“”„", '\'\'"""')
WRAPPING = " *_`\"'「」"


def plain_text(text: str, case_sensitive: bool) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).translate(_PLAIN_QUOTES).split())
    return text if case_sensitive else text.casefold()


def whole_words(text: str) -> str:
    """A pattern for the text that does not match inside a longer word."""
    start, end = (re.match(rf"[^\W{CJK}]", edge) for edge in (text[:1], text[-1:]))
    return f"{START if start else ''}{re.escape(text)}{END if end else ''}"


def case_note(case_sensitive: bool) -> str:
    return " (case matters)" if case_sensitive else ""
