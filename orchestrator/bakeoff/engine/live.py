"""What is happening right now: a lane per entrant, the text being written and the time left."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, groupby
from statistics import fmean
from time import monotonic

from bakeoff.clients.protocol import OnText
from bakeoff.records.events import Event, Lane, Progress, Stage, Text
from bakeoff.records.models import Download

JUDGE = None
_RATE_WINDOW_S = 0.25


@dataclass
class _Track:
    stage: Stage = "waiting"
    detail: str | None = None
    done: int = 0
    total: int | None = None
    tps: float | None = None
    shown: str | None = None
    writing: int = 0
    # Finished in this process, and how long they took: reused work says nothing of the pace.
    paced: int = 0
    busy_s: float = 0
    since: float = 0


class Live:
    def __init__(self, labels: list[str | None]) -> None:
        self._tracks = {label: _Track() for label in labels}
        self._chunks: list[tuple[str, str, bool, str]] = []
        self._requests = count()
        self._last: object = None
        self.download: Download | None = None
        self.parallel = False

    def stage(self, label: str | None, stage: Stage, detail: str | None = None) -> None:
        track = self._tracks.setdefault(label, _Track())
        track.stage, track.detail, track.since = stage, detail, monotonic()

    def expect(self, label: str | None, done: int, total: int) -> None:
        track = self._tracks.setdefault(label, _Track())
        track.done, track.total = done, total or None

    def advance(self, label: str | None, *, reused: bool = False) -> None:
        track, now = self._tracks[label], monotonic()
        track.done += 1
        if not reused:
            track.paced += 1
            track.busy_s += now - track.since
            track.since = now

    def measured(self, label: str, tps: float | None) -> None:
        self._tracks[label].tps = tps

    @contextmanager
    def stream(self, label: str) -> Iterator[OnText | None]:
        """A lane shows one reply at a time, however many are being written."""
        track = self._tracks[label]
        request = f"{monotonic():.0f}-{next(self._requests)}"
        track.shown = track.shown or request
        track.writing += 1
        first, chunks = 0.0, 0

        def on_text(text: str, thinking: bool, ms: float) -> None:
            nonlocal first, chunks
            now = ms / 1000
            first = first or now
            if now - first > _RATE_WINDOW_S:
                # The others are written in step with the one that is shown.
                track.tps = round(track.writing * chunks / (now - first), 1)
            chunks += 1
            self._chunks.append((label, request, thinking, text))

        try:
            yield on_text if track.shown == request else None
        finally:
            track.writing -= 1
            if track.shown == request:
                track.shown = None

    def drain(self) -> list[Event]:
        """What has changed since the last call."""
        chunks, self._chunks = sorted(self._chunks, key=lambda chunk: chunk[0]), []
        events: list[Event] = [
            Text(entrant=label, request=request, thinking=thinking, text="".join(c[3] for c in run))
            for (label, request, thinking), run in groupby(chunks, key=lambda chunk: chunk[:3])
        ]
        lanes = tuple(
            Lane(
                entrant=label, stage=t.stage, done=t.done, total=t.total, tps=t.tps, detail=t.detail
            )
            for label, t in self._tracks.items()
        )
        state = (lanes, self.download, self._seconds_left())
        if state != self._last:
            self._last = state
            events.append(Progress(lanes=lanes, download=self.download, seconds_left=state[2]))
        return events

    def _seconds_left(self) -> int | None:
        """A lane that has finished nothing yet is taken to go at the others' pace."""
        paces = {label: t.busy_s / t.paced for label, t in self._tracks.items() if t.paced}
        # The pace of answers says nothing of how long a load or the probes take.
        if not paces or any(t.stage in ("loading", "probing") for t in self._tracks.values()):
            return None
        typical = fmean(paces.values())
        left = {
            label: max(track.total - track.done, 0) * paces.get(label, typical)
            for label, track in self._tracks.items()
            if track.total and track.stage not in ("done", "failed")
        }
        judging = left.pop(JUDGE, 0)
        answering = max(left.values(), default=0) if self.parallel else sum(left.values())
        return round(answering + judging)
