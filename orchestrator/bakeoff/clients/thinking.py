"""Tells thinking from answer where a server leaves the model's own markup in the text."""

from bakeoff_judge.checks.reading.thinking import MARKUP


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
