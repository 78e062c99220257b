"""Asking the user before something large happens."""

import asyncio
import signal
import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

import typer

from bakeoff.cli.terminal import say
from bakeoff.records.errors import InputError
from bakeoff.records.figures import size
from bakeoff.records.models import Download

T = TypeVar("T")

LARGE_DOWNLOAD_BYTES = 10**9


def ask(question: Callable[[], T]) -> T:
    """Ctrl-C has to interrupt a question, though elsewhere it only asks tasks to stop."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return question()
    except typer.Abort:
        raise asyncio.CancelledError from None
    finally:
        signal.signal(signal.SIGINT, previous)


def agree(question: str, yes: bool, refusal: str) -> None:
    if not (yes or (sys.stdin.isatty() and ask(lambda: typer.confirm(question, err=True)))):
        raise InputError(refusal)


class DownloadQuestion:
    """Asks once about each download."""

    def __init__(self, yes: bool) -> None:
        self._yes = yes
        self._agreed: set[str] = set()

    def __call__(self, downloads: Sequence[Download]) -> None:
        new = [download for download in downloads if download.name not in self._agreed]
        for download in new:
            say(f"To download: {download.name}, {size(download.total_bytes)} ({download.status})")
        if sum(d.total_bytes or LARGE_DOWNLOAD_BYTES for d in new) >= LARGE_DOWNLOAD_BYTES:
            refusal = "must be downloaded first; add --yes to allow it."
            agree("Download now?", self._yes, f"{', '.join(d.name for d in new)} {refusal}")
        self._agreed.update(download.name for download in new)
