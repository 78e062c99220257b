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
from bakeoff.records.run import EntrantState, Run
from bakeoff.scoring.probes import known_median

JUDGE = None
_RATE_WINDOW_S = 0.25
_SILENCE_S = 5
# A lane that is silent for as long as this many of its answers take has no pace to go by.
_OVERDUE_ANSWERS = 3


@dataclass
class _Track:
    stage: Stage = "waiting"
    detail: str | None = None
    done: int = 0
    total: int | None = None
    tps: float | None = None
    probed_tps: float | None = None
    shown: str | None = None
    writing: int = 0
    # Finished in this process, and how long they took: reused work says nothing of the pace.
    paced: int = 0
    busy_s: float = 0
    since: float = 0
    heard: float = 0

    @property
    def pace(self) -> float:
        return self.busy_s / self.paced if self.paced else 0

    @property
    def silent_s(self) -> float:
        return monotonic() - self.heard if self.writing or self.stage == "judging" else 0

    @property
    def is_overdue(self) -> bool:
        return self.silent_s > max(_SILENCE_S, _OVERDUE_ANSWERS * self.pace)

    def lane(self, label: str | None) -> Lane:
        tps, detail = self.tps, self.detail
        # Only the reply that is shown tells of its tokens; the others are heard when they end.
        if self.is_overdue or (self.shown and self.silent_s > _SILENCE_S):
            silence = f"no {'token' if self.shown else 'answer'} for {self.silent_s:.0f} s"
            tps, detail = None, ", ".join(filter(None, [detail, silence]))
        return Lane(
            entrant=label,
            stage=self.stage,
            done=self.done,
            total=self.total,
            tps=tps,
            detail=detail,
        )


class Live:
    def __init__(self, labels: list[str | None]) -> None:
        self._tracks = {label: _Track() for label in labels}
        self._chunks: list[tuple[str, str, bool, str]] = []
        self._requests = count()
        self._last: object = None
        self.download: Download | None = None
        self.parallel = False
        self.deadline: float | None = None

    def show_totals(self, run: Run, state: EntrantState) -> None:
        """Its count and speed as the events have them."""
        self.expect(state.label, sum(map(state.has_answer, run.cases)), len(run.cases))
        track = self._tracks[state.label]
        track.tps = track.probed_tps = known_median(sample.tps for sample in state.probes)

    def stage(self, label: str | None, stage: Stage, detail: str | None = None) -> None:
        track = self._tracks.setdefault(label, _Track())
        track.stage, track.detail = stage, detail
        track.since = track.heard = monotonic()

    def expect(self, label: str | None, done: int, total: int) -> None:
        track = self._tracks.setdefault(label, _Track())
        track.done, track.total = done, total or None

    def advance(self, label: str | None, *, reused: bool = False) -> None:
        track, now = self._tracks[label], monotonic()
        track.done += 1
        if not reused:
            track.paced += 1
            track.busy_s += now - track.since
            track.since = track.heard = now

    @contextmanager
    def stream(self, label: str) -> Iterator[OnText | None]:
        """A lane shows one reply at a time, however many are being written."""
        track = self._tracks[label]
        request = f"{monotonic():.0f}-{next(self._requests)}"
        if not track.shown:
            track.shown, track.heard = request, monotonic()
        track.writing += 1
        first, chunks = 0.0, 0

        def on_text(text: str, thinking: bool, ms: float) -> None:
            nonlocal first, chunks
            track.heard, now = monotonic(), ms / 1000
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
        lanes = tuple(track.lane(label) for label, track in self._tracks.items())
        state = (lanes, self.download, self._seconds_left())
        if state != self._last:
            self._last = state
            events.append(Progress(lanes=lanes, download=self.download, seconds_left=state[2]))
        return events

    def _seconds_left(self) -> int | None:
        left = self._work_left()
        if left is not None and self.deadline:
            left = min(left, max(self.deadline - monotonic(), 0))
        return None if left is None else round(left)

    def _work_left(self) -> float | None:
        """A lane that has finished nothing yet is taken to write as much as the others."""
        paces = {label: t.pace for label, t in self._tracks.items() if t.paced}
        # The pace of answers says nothing of how long a load or the probes take.
        if not paces or any(
            t.stage in ("loading", "probing") or t.is_overdue for t in self._tracks.values()
        ):
            return None
        typical = fmean(paces.values())
        probed = {label: t.probed_tps for label, t in self._tracks.items() if t.probed_tps}
        if tokens := [pace * probed[label] for label, pace in paces.items() if label in probed]:
            paces = {label: fmean(tokens) / tps for label, tps in probed.items()} | paces
        left = {
            label: max(track.total - track.done, 0) * paces.get(label, typical)
            for label, track in self._tracks.items()
            if track.total and track.stage not in ("done", "failed")
        }
        judging = left.pop(JUDGE, 0)
        answering = max(left.values(), default=0) if self.parallel else sum(left.values())
        return answering + judging
