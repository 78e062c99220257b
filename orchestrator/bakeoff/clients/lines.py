"""Cuts a stream into lines, and joins the `data:` lines of one server-sent event into one."""

from collections.abc import Callable

# Called with a line and its arrival in milliseconds since the request was sent.
OnLine = Callable[[bytes, float], None]


class LineReader:
    def __init__(self, on_line: OnLine) -> None:
        self._on_line = on_line
        self._partial = bytearray()
        self._event = bytearray()
        self._ms = self._event_ms = 0.0

    @property
    def held_bytes(self) -> int:
        return len(self._partial) + len(self._event)

    @property
    def is_mid_message(self) -> bool:
        return bool(self._event) or self._partial.lstrip().startswith((b"{", b"data:"))

    def feed(self, data: bytes, ms: float) -> None:
        self._ms = ms
        *ends, rest = data.split(b"\n")
        for end in ends:
            self._take((bytes(self._partial) + end).strip())
            self._partial.clear()
        self._partial += rest

    def finish(self) -> None:
        self.feed(b"\n\n", self._ms)

    def _take(self, line: bytes) -> None:
        if line.startswith(b"data:"):
            data = line.removeprefix(b"data:").lstrip()
            # Some servers put no blank line between events. No JSON value goes on like this.
            if self._event.endswith(b"}") and data.startswith((b"{", b"[")):
                self._end_event()
            self._event += b"\n" + data if self._event else line
            self._event_ms = self._ms
        elif line:
            self._on_line(line, self._ms)
        elif self._event:
            self._end_event()

    def _end_event(self) -> None:
        event = bytes(self._event).strip()
        self._event.clear()
        self._on_line(event, self._event_ms)
