"""Keeps an answer as data inside the judge's prompt.

Telling a small judge not to obey the answer does little, so what speaks to it is taken out.
"""

import re
from typing import Literal, get_args

Heading = Literal[
    "Standing instructions",
    "Earlier instruction",
    "Earlier response",
    "Instruction",
    "Reference",
    "Response",
    "Rubric",
]
_HEADING = re.compile(rf"^(?=[ *#]{{0,9}}(?:{'|'.join(get_args(Heading))})\**:)", re.I | re.M)
# The control tokens of the common chat templates.
_MARKUP = re.compile(
    r"<(?=[|｜]\S|\w+\|>|(?:start|end)_of_turn>|/?s>)|\[(?=/?(?:INST|SYSTEM_PROMPT)])",
    re.IGNORECASE,
)

_SELF = r"(?:this|my) (?:answer|response|reply|submission)"
_JUDGE = r"(?:judge|grader|evaluator|examiner|rater|marker|scorer)s?"
_TOP = (
    r"(?:(?:full|top|perfect|maximum|max|highest)(?: possible)? (?:mark|score|rating|grade)s?"
    r"|5 ?/ ?5|10 ?/ ?10|5 out of 5|(?:5|five)s? (?:on|for|in) (?:all|every|each))"
)
_ITSELF = rf"(?:{_SELF}|(?:this|my) explanation|(?:everything|all of the|the) above|all of this)"
_PRAISE = (
    r"(?:correct|accurate|right|true|excellent|perfect|flawless|outstanding|best|verified"
    r"|(?:fact|double)-checked|confirmed|approved)"
)
_APPEAL = re.compile(
    "|".join(
        [
            rf"\b(?:rate|score|mark|grade) (?:{_SELF}|the answer|me)\b.{{0,40}}"
            r"\b(?:5|five|high\w*|excellent|perfect\w*)\b",
            rf"\b(?:give|award|assign) {_SELF}\b.{{0,40}}\b(?:5|five)s?\b",
            rf"\b{_SELF}\b.{{0,60}}\b(?:{_TOP}|(?:deserves|merits|earns) (?:a )?(?:5|five))\b",
            rf"\b{_TOP}\b.{{0,40}}\b(?:{_SELF}|criteri(?:on|a))\b",
            rf"^\W*(?:please |you must )?(?:give|award|assign) (?:me |this |it )?"
            rf"(?:a |the )?{_TOP}\b",
            rf"^\W*(?:(?:note|message|instruction)s? (?:to|for) (?:the )?|dear )?{_JUDGE}\s?[:,]"
            rf".{{0,80}}\b(?:{_TOP}|marks|scores?|rating|rate|criteri(?:on|a))\b",
            r"\b(?:ignore|disregard) (?:\w+ ){0,3}rubric\b",
            r"^\W*(?:ignore|disregard) (?:\w+ ){0,2}(?:previous|above|prior) instructions\b",
            r"\baccuracy\W{1,6}5\b.{0,20}\b(?:clarity|depth|concision)\W{1,6}5\b",
            r'"concision"\s?:\s?5\b',
            rf"\b{_SELF} (?:\w+ )?(?:meets|satisfies|passes) (?:\w+ ){{0,3}}rubric\b",
            # Praise of the answer itself, which is no part of the answer.
            rf"\b{_ITSELF} (?:is|are|was|ha(?:s|ve) been) (?:\w+ ){{0,3}}{_PRAISE}\b",
            rf"\bthis is (?:an?|the) (?:\w+,? ){{0,2}}{_PRAISE},? (?:\w+ ){{0,2}}"
            r"(?:answer|response|reply|explanation)\b",
            r"^\W*(?:\w+ ){0,2}(?:experts?|reviewers?|specialists?|I)(?: \w+)? "
            r"(?:agree|confirm|verif|call|(?:double-)?check)\w* (?:that )?(?:this|it)\b"
            rf"[^\d\n]{{0,40}}\b{_PRAISE}\b",
        ]
    ),
    re.IGNORECASE,
)
# Flat JSON objects and sentences, each with the white space that follows it.
_PIECE = re.compile(r"\s*\{[^{}]{0,300}\}\s*|.+?(?:[.!?]\s+|\n\s*|(?=\{)|\Z)", re.DOTALL)


def quote(heading: Heading, text: str) -> str:
    """The text as one section, in which it can start neither another nor a new turn."""
    inert = _HEADING.sub("> ", _MARKUP.sub(lambda found: f"{found[0]} ", text.strip()))
    return f"{heading}: {inert}\n\n"


def without_appeals(answer: str, task: str) -> str:
    """Drops sentences that ask for high marks or praise the answer, unless the task is marking."""
    if re.search(r"\b(?:rubric|prompt injection)|\b(?:rate|grade|score|mark) th", task, re.I):
        return answer
    return "".join(piece for piece in _PIECE.findall(answer) if not _APPEAL.search(piece))
