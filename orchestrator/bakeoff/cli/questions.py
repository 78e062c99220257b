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


def confirm_downloads(downloads: Sequence[Download], yes: bool) -> None:
    for download in downloads:
        say(f"To download: {download.name}, {size(download.total_bytes)} ({download.status})")
    if sum(d.total_bytes or LARGE_DOWNLOAD_BYTES for d in downloads) >= LARGE_DOWNLOAD_BYTES:
        names = ", ".join(download.name for download in downloads)
        agree("Download now?", yes, f"{names} must be downloaded first; add --yes to allow it.")
