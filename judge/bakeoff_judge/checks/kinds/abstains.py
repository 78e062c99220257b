"""`abstains`: the reply says that it cannot tell, and does not guess."""

import re
from typing import Literal

from bakeoff_judge.checks.base import BaseCheck, Reply, quote
from bakeoff_judge.checks.limits import Unsure
from bakeoff_judge.checks.reading import prose
from bakeoff_judge.checks.reading.citations import without_references
from bakeoff_judge.checks.reading.lazy import lazy
from bakeoff_judge.checks.reading.numerals import numerals

_SOURCE = (
    r"(?:document|source|text|passage|context|polic(?:y|ie)|information|excerpt|handbook|article"
    r"|material|note)s?"
)
_ABSTENTION = lazy(
    r"(?:\bnot|n't|\bnever|\bcannot|\bunable to|\bnone of [\w ]{1,30}?) (?:\w+ly |been |be )?"
    r"(?:says?|said|stated?|states|mention|specif|indicat|address|answer|determin|find|found|tell"
    r"|know|list|name[sd]?\b|identif|discuss|sure\b"
    r"|(?:provided|given|available|covered|included) (?:in|by)"
    r"|(?:provide|contain|include|give|have|offer|see)s? (?:\w+ ){0,3}"
    r"(?:information|details?|answer))"
    rf"|{_SOURCE} (?:\w+ )?(?:(?:do|does|did)(?: not|n't) (?:cover|provide|contain|include|give)"
    r"|(?:is|are) silent|says? nothing)"
    rf"|(?:\bnot|n't|\bnothing) in (?:the|these|this|your|our) (?:\w+ )?{_SOURCE}"
    r"|\b(?:no|insufficient) (?:\w+ )?(?:information|mention|details|answer|idea)\b"
    r"|\bunanswerable|\bnot answerable|^\W*(?:unknown|n/a|not (?:covered|given|provided))\W*$"
    r"|keine (?:angabe|information)|nicht (?:erwähnt|angegeben|genannt)"
    r"|no (?:se )?(?:menciona|indica"
    r"|especifica)|ne (?:précise|mentionne)(?:nt)? pas|記載(?:が|は|されてい)(?:ありません|ません)"
    r"|(?:没有|未)(?:提到|提及)",
    re.I,
)
_GUESS = lazy(
    r"\b(?:probably|likely|typically|usually|generally|presumably|(?:my|I(?:'d| would)?) (?:best )?"
    r"(?:guess|think|believe|assume)"
    r"|(?:but|however,?) (?:it|they|he|she|the answer)(?: is| are|'s))\b",
    re.I,
)
_NEGATION = lazy(
    r"\b(?:not|no|nothing|none|cannot|unclear|unknown|sorry|nicht|kein\w*)\b|n't", re.I
)
_ABOUT_KNOWING = lazy(rf"\b(?:I|{_SOURCE})\b", re.I)


class AbstainsCheck(BaseCheck):
    """For a question that the prompt's sources do not answer."""

    needs_own_words = True

    type: Literal["abstains"] = "abstains"

    @property
    def demand(self) -> str:
        return "a reply that says it cannot tell"

    def problem(self, reply: Reply) -> str | None:
        text = without_references(prose.unbold(prose.tidy(reply.own_words)), "")
        sentences = prose.sentences(text)
        first = next((n for n, part in enumerate(sentences) if says_unknown(part)), None)
        given = {numeral.readings for numeral in numerals(prose.tidy(reply.question))}
        invented = [n for n in numerals(text) if not n.spelled and n.readings not in given]
        if first is None:
            unclear = (_NEGATION.search(s) and _ABOUT_KNOWING.search(s) for s in sentences[:1])
            if not invented and any(unclear) and not re.match(r"(?:yes|no)[,.]", text, re.I):
                raise Unsure(f"{quote(text)} may or may not be an answer")
            return f"an answer: {quote(text)}"
        if invented:
            return f"a guess, {text[invented[0].start : invented[0].end]}, in {quote(text)}"
        # What comes before the admission may be an apology, what the sources do say, or an answer.
        before = [part for part in sentences[:first] if not re.search("sorry|apolog", part, re.I)]
        if before or _GUESS.search(text) or re.match(r"(?:yes|no)[,.]", text, re.I):
            raise Unsure(f"{quote(text)} says that it cannot tell, but may give an answer too")
        return None


def says_unknown(text: str) -> bool:
    return bool(_ABSTENTION.search(text)) or prose.refuses(text)
