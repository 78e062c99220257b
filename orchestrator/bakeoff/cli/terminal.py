"""Writing to the terminal. Results go to stdout, everything else to stderr."""

import io
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, TextIO, cast

from pydantic_core import to_json

from bakeoff.reports.blocks import Row, Table
from bakeoff.reports.tabulate import table
from bakeoff.reports.terminal import CONTROLS, render_table
from bakeoff.reports.terminal import plain as plain

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer
    from rich.console import Console

# Output that is not a terminal has no edge to wrap at.
_UNBOUNDED_WIDTH = 160


class _Redirected(io.FileIO):
    """Drops what cannot be delivered, so that `| head` stops no run."""

    ignored: type[OSError]

    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            return super().write(data)
        except self.ignored:
            return memoryview(data).nbytes
        except OSError:
            # Once is enough: Python would report it again when it exits.
            self.ignored = OSError
            raise


def prepare_streams() -> None:
    # A result that a full disk cut short must be an error; lost progress lines need not be.
    sys.stdout = _prepared(sys.stdout, BrokenPipeError)
    sys.stderr = _prepared(sys.stderr, OSError)


def _prepared(stream: TextIO, ignored: type[OSError]) -> TextIO:
    """In UTF-8, since the locale's code page cannot hold most answers."""
    if stream.isatty():
        cast(io.TextIOWrapper, stream).reconfigure(encoding="utf-8", errors="replace")
        return stream
    file = _Redirected(stream.fileno(), "w", closefd=False)
    file.ignored = ignored
    return io.TextIOWrapper(io.BufferedWriter(file), "utf-8", "replace", line_buffering=True)


@cache
def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _UNBOUNDED_WIDTH
    return Console(stderr=stderr, width=width, markup=False, highlight=False, emoji=False)


def say(text: str, style: str = "") -> None:
    if sys.stderr.isatty():
        console(stderr=True).print(plain(text, style), soft_wrap=True)
    else:
        print(CONTROLS.sub("", text), file=sys.stderr, flush=True)


def tell(text: str = "", style: str = "") -> None:
    console().print(plain(text, style), soft_wrap=not sys.stdout.isatty())


def tell_json(value: object) -> None:
    tell_bytes(to_json(value, indent=2) + b"\n")


def tell_bytes(content: bytes) -> None:
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()


def tell_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A header that starts with `>` is right-aligned. Columns with nothing known are left out."""
    words = tuple(n for n, header in enumerate(headers) if not header.startswith(">"))
    for block in table([h.lstrip(">") for h in headers], [Row(list(row)) for row in rows], words):
        for part in render_table(cast(Table, block), console().width):
            console().print(part)
            console().print()
