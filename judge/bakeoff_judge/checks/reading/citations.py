"""The sources that a text points to."""

import re

from bakeoff_judge.checks.reading.lazy import lazy

_BRACKETED = lazy(r"[\[【]\^?([^\[\]【】\n]{1,200})[\]】]")
_PARTS = (
    r"source|doc(?:ument)?|passage|ref(?:erence)?|page|section|paragraph|clause|article|chapter"
)
_PART = lazy(
    rf"(?:(?<!\bthe )\b(?P<part>{_PARTS})s? |\bpp?\. ?|§ ?)#?(?P<number>\d{{1,4}}(?:\.\d\d?)*)",
    re.I,
)
_CODE = r"[A-Z]{1,10}-\d{1,9}"
_MARK = lazy(
    rf"\[[^\W\d][\w.]{{0,20}}[- #_]?\d[\w ,;.-]{{0,60}}\]"
    rf"|(?<=\w) ?\[\d\d?(?:, ?\d\d?)*\](?= ?[.\[])"
    rf"|(?<=\.) ?\[\d\d?\]|\b{_CODE}\b"
)
_AFTER_AMOUNT = lazy(r"(\d(?:%| (?!is\b)\w{1,20})?) \[\d\d?\]$", re.M)


def without_references(text: str, asking: str) -> str:
    """The 7 of [HR-7] and the 12 of "page 12" are no answer, unless nothing else could be."""

    def unless_asked_for(part: re.Match[str]) -> str:
        return part[0] if part["part"] and part["part"].lower() in asking.lower() else ""

    unmarked = _AFTER_AMOUNT.sub(r"\1", _MARK.sub("", text))
    plain = _PART.sub(unless_asked_for, unmarked)
    is_asked = re.search(r"\b(?:which|what|where)\b", asking, re.I) or len(text.split()) < 3
    return text if is_asked and not re.search(r"\d", plain) and "[" not in text else plain


def bracketed(text: str) -> list[str]:
    """Each item in square brackets: two for [HR-1, HR-2]."""
    lists = (re.split(r"[,;]| and ", inside) for inside in _BRACKETED.findall(text))
    return [item.strip() for items in lists for item in items if item.strip()]


def numbered(text: str) -> list[str]:
    """The numbers of "source 3" and "[3]"."""
    in_brackets = (item for item in bracketed(text) if re.fullmatch(r"[\d.]+", item))
    return [*in_brackets, *(part["number"] for part in _PART.finditer(text))]
