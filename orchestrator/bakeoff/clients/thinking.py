"""Tells thinking from answer where a server leaves the model's own markup in the text."""

import re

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
_LEAD_IN = re.compile(r"(?::|\b(?:is|the|tag|token|with|by|[Uu]se|[Ww]rite|and|or)) +\Z")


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


class ThinkSplitter:
    """Fed a reply piece by piece; holds back only what may be the start of a tag."""

    def __init__(self) -> None:
        self._held = ""
        self._begun = False
        self._closing: str | None = None

    def feed(self, piece: str) -> tuple[str, str]:
        """The thinking and the answer that are now certain."""
        text, self._held = self._held + piece, ""
        if not self._begun:
            start = text.lstrip()
            if opening := next((tag for tag in MARKUP if start.startswith(tag)), None):
                self._closing, text = MARKUP[opening], start.removeprefix(opening)
            elif len(text) < 64 and any(tag.startswith(start) for tag in MARKUP):
                self._held = text
                return "", ""
            self._begun = True
        if not (closing := self._closing):
            return "", text
        thinking, closed, answer = text.partition(closing)
        if closed:
            self._closing = None
        elif held := max(n for n in range(len(closing)) if text.endswith(closing[:n])):
            thinking, self._held = text[:-held], text[-held:]
        return thinking, answer

    def flush(self) -> tuple[str, str]:
        return (self._held, "") if self._closing else ("", self._held)
