"""Showing a run on stderr while it goes on."""

import sys
from time import monotonic
from typing import TYPE_CHECKING

from bakeoff.cli.terminal import console, plain, say
from bakeoff.records import figures
from bakeoff.records.events import EntrantFailed, Event, JudgeFailed, Lane, Progress, Started, Text
from bakeoff.records.models import Download

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.live import Live

_REDRAW_SECONDS = 0.45
_LOG_SECONDS = 15
_STYLES = {"done": "green", "failed": "red", "waiting": "dim"}


class ProgressView:
    """Redraws in a terminal; writes plain lines to a log."""

    def __init__(self) -> None:
        self._live: Live | None = None
        self._started = False
        self._text = ("", "")
        self._stages: dict[str | None, str] = {}
        self._created = self._shown = monotonic()

    def __call__(self, event: Event) -> None:
        match event:
            case Started():
                self._started = True
                if sys.stderr.isatty():
                    # The first drawing imports much, which must not fall inside a probe.
                    self._draw(Progress(lanes=()))
            case EntrantFailed():
                self._warn(f"{event.entrant} failed: {event.reason}")
            case JudgeFailed():
                self._warn(f"No judge: {event.reason}")
            case Text():
                earlier = self._text[1] if self._text[0] == event.request else ""
                self._text = event.request, (earlier + event.text)[-300:]
            case Progress() if self._started:
                self._show(event)

    def close(self) -> None:
        if self._live:
            self._live.stop()

    def _warn(self, text: str) -> None:
        say(text, "yellow")

    def _show(self, progress: Progress) -> None:
        changed = [lane for lane in progress.lanes if self._stages.get(lane.entrant) != lane.stage]
        self._stages = {lane.entrant: lane.stage for lane in progress.lanes}
        on_screen = sys.stderr.isatty()
        if not changed and monotonic() - self._shown < (
            _REDRAW_SECONDS if on_screen else _LOG_SECONDS
        ):
            return
        self._shown = monotonic()
        if on_screen:
            self._draw(progress)
            return
        for lane in changed or progress.lanes:
            if lane.stage not in _STYLES:
                parts = [f"{_name(lane)}: {lane.stage}", _detail(lane, progress), _left(progress)]
                say(", ".join(filter(None, parts)))

    def _draw(self, progress: Progress) -> None:
        from rich.console import Group
        from rich.live import Live

        if self._live is None:
            # Drawn only when told to: a drawing thread could hold up the stopwatch.
            self._live = Live(console=console(stderr=True), auto_refresh=False, transient=True)
            self._live.start()
        width = console(stderr=True).width
        names = min(max((len(_name(lane)) for lane in progress.lanes), default=0), width // 3)
        lines: list[RenderableType] = []
        for lane in progress.lanes:
            line = plain(f"{_name(lane)[:names]:<{names}}  ", "bold")
            line.append(f"{lane.stage:<12}", f"not bold {_STYLES.get(lane.stage, 'cyan')}")
            line.append(plain(f"{_bar(lane, progress)} {_detail(lane, progress)}", "not bold"))
            line.truncate(width, overflow="ellipsis")
            lines.append(line)
        elapsed = f"{_clock(monotonic() - self._created)} so far"
        lines.append(plain(", ".join(filter(None, [elapsed, _left(progress)])), "dim"))
        if any(lane.stage in ("probing", "answering") for lane in progress.lanes):
            writing = plain(" ".join(self._text[1].split())[-width + 1 :], "dim italic")
            writing.truncate(width)
            lines.append(writing)
        self._live.update(Group(*lines), refresh=True)


def bar(done: int | None, total: int | None) -> str:
    filled = min(round(16 * (done or 0) / total), 16) if total else 0
    return "━" * filled + "·" * (16 - filled)


def _name(lane: Lane) -> str:
    return lane.entrant or "judge"


def _bar(lane: Lane, progress: Progress) -> str:
    if lane.stage == "downloading" and progress.download:
        return bar(progress.download.completed_bytes, progress.download.total_bytes)
    return bar(1, 1) if lane.stage == "done" else bar(lane.done, lane.total)


def _detail(lane: Lane, progress: Progress) -> str:
    if lane.stage == "downloading" and progress.download:
        return download_line(progress.download)
    count = f"{lane.done}/{lane.total}" if lane.total and lane.done else None
    return ", ".join(
        filter(None, [count, figures.rate(lane.tps) if lane.tps else None, lane.detail])
    )


def download_line(download: Download) -> str:
    if not download.total_bytes:
        return download.status
    amounts = (
        f"{figures.size(download.completed_bytes or 0)} of {figures.size(download.total_bytes)}"
    )
    return f"{amounts}, {download.status}"


def _left(progress: Progress) -> str:
    return f"about {_clock(progress.seconds_left)} left" if progress.seconds_left else ""


def _clock(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 60 else figures.seconds(seconds)
