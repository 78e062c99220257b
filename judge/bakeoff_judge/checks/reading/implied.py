"""A yes or no that an English reply gives in other words."""

import re

from bakeoff_judge.checks.reading import prose
from bakeoff_judge.checks.reading.lazy import lazy

_YES = lazy(r"(?:yep|yeah|yup)\b|(?:absolutely|definitely|of course|correct)\W*$", re.I)
_NO = lazy(
    r"(?:nope|(?:absolutely|definitely|certainly|of course|unfortunately|sadly|(?:I'm )?afraid)"
    r",? not|not at all)(?: ?[^\w ]|$)",
    re.I,
)
# How a statement repeats the verb with which a question opens.
_ECHOES = {
    **dict.fromkeys(("is", "are", "am"), r"\b(?:is|are|am)\b"),
    **dict.fromkeys(("was", "were"), r"\b(?:was|were)\b"),
    **dict.fromkeys(("has", "have"), r"\b(?:has|have)"),
    **dict.fromkeys(("do", "does"), ""),
    "can": r"\bcan",
    "will": r"\b(?:will|won't)",
}
_FILLERS = {"a", "an", "the", "i", "you", "we", "my", "your", "our", "it", "this", "that", "still"}
_NEGATION = lazy(r"\b(?:not|never|cannot|no)\b|n't\b", re.I)
_UNSURE = lazy(
    r"\b(?:if|whether|unless|only|but|may|might|maybe|think|sure|know|check|assume|suppose)\b", re.I
)
_SPARE_WORDS = 4


def implied_truth(reply: str, question: str) -> bool | None:
    """By an opening such as "Nope", or one that restates the question: "You can't return it"."""
    if _YES.match(reply) or _NO.match(reply):
        return not _NO.match(reply)
    asked = [part for part in prose.sentences(question) if part.endswith("?")]
    opening = next(iter(prose.sentences(reply)), "?")
    if len(asked) != 1 or opening.endswith("?") or _UNSURE.search(opening):
        return None
    verb, _, claim = asked[0].lower().partition(" ")
    if verb not in _ECHOES or _NEGATION.search(claim) or not (wanted := _words(claim)):
        return None
    for clause in re.split(r"[,;:]| (?:because|since|as) ", opening.lower().replace("'re", " are")):
        said = _words(clause)
        in_order = iter(said)
        restates = all(word in in_order for word in wanted)
        if restates and len(said) <= len(wanted) + _SPARE_WORDS:
            return not _NEGATION.search(clause) if re.search(_ECHOES[verb], clause) else None
    return None


def _words(text: str) -> list[str]:
    return [w.removesuffix("s") for w in re.findall(r"[\w']+", text) if w not in _FILLERS]
