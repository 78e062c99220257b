"""A user's regular expression, which may never end."""

from bakeoff_judge.checks.base import quote
from bakeoff_judge.checks.limits import MATCH_SECONDS, CannotGrade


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
