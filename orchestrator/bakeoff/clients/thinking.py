"""Tells thinking from answer where a server leaves `<think>` tags in the text."""

OPEN, CLOSE = "<think>", "</think>"


class ThinkSplitter:
    """Fed a reply piece by piece; holds back only what may be the start of a tag."""

    def __init__(self) -> None:
        self._held = ""
        self._inside: bool | None = None  # None until the reply's start has shown which.

    def feed(self, piece: str) -> tuple[str, str]:
        """The thinking and the answer that are now certain."""
        text, self._held = self._held + piece, ""
        if self._inside is None:
            start = text.lstrip()
            if start.startswith(OPEN):
                self._inside, text = True, start.removeprefix(OPEN)
            elif OPEN.startswith(start) and len(text) < 64:
                self._held = text
                return "", ""
            else:
                self._inside = False
        if not self._inside:
            return "", text
        thinking, closed, answer = text.partition(CLOSE)
        if closed:
            self._inside = False
        elif (at := text.rfind("<")) >= 0 and CLOSE.startswith(text[at:]):
            thinking, self._held = text[:at], text[at:]
        return thinking, answer

    def flush(self) -> tuple[str, str]:
        return (self._held, "") if self._inside else ("", self._held)
