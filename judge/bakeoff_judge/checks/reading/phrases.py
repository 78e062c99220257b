"""The ways in which a reply may spell an expected label or phrase."""

import re

from bakeoff_judge.checks.reading.lazy import lazy
from bakeoff_judge.checks.reading.options import fold
from bakeoff_judge.checks.reading.prose import CJK, END, START

_SPACE = "[ _-]?"
# What may stand in the reply for each joint of a phrase, tried in this order.
_JOINTS = {
    r" --?(?=[a-z])": " --?",  # A command's option.
    r"(?<=\d) ?[-–] ?(?=\d)|(?<=\d) to (?=\d)": "(?: ?[-–~] ?| to | and | bis | )?",
    r",? (?:and|&) |, ?(?=\D)|, ": "(?:,? (?:and|&|und|y) |, ?| )",
    r"(?<=\w) ?\+ ?(?=\w)": r" ?\+ ?",
    r" (?:->|[>→›]) ": " ?(?:->|[>→›]) ?",
    r"(?<=[a-z])\. |(?<=\b[a-z])\.(?=[a-z]\b)": r"\.? ?",
    r"\((?=\d)": r"\(?",
    r"(?<=\d)\) ?": rf"\)?{_SPACE}",
    r"(?<=\d) (?=days$)": " (?:business |working )?",
    r"[\s_-]+": _SPACE,
}
_JOINT = lazy("|".join(f"({joint})" for joint in _JOINTS))


def phrase_pattern(phrase: str) -> re.Pattern[str]:
    """For folded text: the phrase as whole words, however joined, with or without a plural."""
    folded = re.sub(r"^(?:the|an?) (?=\w)", "", fold(phrase))
    if re.fullmatch("[A-Z]{2,5}", phrase):
        folded = ".".join(folded)
    body, done = "", 0
    for joint in _JOINT.finditer(folded):
        spellings = list(_JOINTS.values())[(joint.lastindex or 1) - 1]
        # Offered twice, the phrase's own joint would double the time that a near miss takes.
        if not re.fullmatch(spellings, joint[0]):
            spellings += f"|{re.escape(joint[0])}"
        body += f"{re.escape(folded[done : joint.start()])}(?:{spellings})"
        done = joint.end()
    last = folded[done:]
    body += re.escape(last)
    if re.fullmatch(r"\d+(?:, \d+)+", folded):
        body = rf"(?<!\d, )(?<!\d,){body}(?!, ?\d)"
    elif phrase[-1].isdigit():
        body += r"(?![.,:]\d)"
    elif "/" in last:
        body += r"(?!/\w)"
    elif len(last) > 3 and last.isascii() and last.isalpha():
        body = re.sub(r"(?<!s)s$", "", body) + "s?"
    start = START if re.match(rf"[^\W{CJK}]", phrase) else ""
    end = rf"{END}(?![+#])" if re.match(rf"[^\W{CJK}]", phrase[-1]) else ""
    return re.compile(start + body + end)


def without_inner_stops(text: str, pattern: re.Pattern[str]) -> str:
    """So that no sentence seems to end inside "St. Louis"."""
    if r"\." not in pattern.pattern:
        return text
    inside = {
        stop
        for match in pattern.finditer(fold(text))
        for stop in range(match.start(), match.end() - 1)
        if text.startswith(". ", stop) and text[stop - 1].isalpha()
    }
    return "".join(c for index, c in enumerate(text) if index not in inside) if inside else text
