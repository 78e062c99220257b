"""The markup in which models think."""

import re

from bakeoff_judge.checks.reading.lazy import lazy

# What opens thinking, and what closes it.
MARKUP = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "[THINK]": "[/THINK]",
    "<seed:think>": "</seed:think>",
    "◁think▷": "◁/think▷",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",
}
# Words that lead up to a tag in a sentence about it, and that no thinking ends with.
_LEAD_IN = lazy(r"(?::|\b(?:is|the|tag|token|with|by|[Uu]se|[Ww]rite|and|or)) +\Z")
_BLOCK = lazy(
    r"(?<![`'\"])(?<!\w )(?:"
    + "|".join(rf"{re.escape(a)}.*?(?:{re.escape(b)}|\Z)" for a, b in MARKUP.items())
    + ")",
    re.I | re.S,
)


def strip_thinking(answer: str, prompt: str = "") -> str:
    """A block may be unclosed, or opened by the model's template. A tag that is spoken of stays."""
    return _BLOCK.sub("", (opened_by_template(answer, prompt) or "") + answer)


def opened_by_template(text: str, prompt: str) -> str | None:
    """Some chat templates put the opening tag in the prompt, so the reply only closes it."""
    for opening, closing in MARKUP.items():
        before, closed, after = text.partition(closing)
        spoken_of = opening in before or opening in prompt or closing in prompt
        if closed and not spoken_of and not _is_mention(before, after):
            return opening
    return None


def _is_mention(before: str, after: str) -> bool:
    """Whether a tag between these stands in a block of code, in quotes or in a sentence."""
    if before.count("```") % 2 or _LEAD_IN.search(before[-80:]):
        return True
    if not after.strip() and before.rstrip().endswith(":"):
        return True
    if not before.strip():
        return bool(re.match(r" [a-z]+ \w", after))
    return bool(re.search(r"\S +\Z|[`'\"“‘(*]\Z", before[-80:])) and not after.startswith("\n")
