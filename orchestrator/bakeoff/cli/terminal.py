"""Writing to the terminal. Results go to stdout, everything else to stderr."""

import io
import re
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, TextIO, cast

from pydantic_core import to_json

from bakeoff.records.figures import UNKNOWN

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer
    from rich.console import Console
    from rich.text import Text

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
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


def plain(text: str, style: str = "") -> "Text":
    """Text from a user or a model cannot steer the terminal."""
    from rich.text import Text

    return Text(_CONTROLS.sub("", text), style)


def say(text: str, style: str = "") -> None:
    if sys.stderr.isatty():
        console(stderr=True).print(plain(text, style), soft_wrap=True)
    else:
        print(_CONTROLS.sub("", text), file=sys.stderr, flush=True)


def tell(text: str = "", style: str = "") -> None:
    console().print(plain(text, style), soft_wrap=not sys.stdout.isatty())


def tell_json(value: object) -> None:
    tell_bytes(to_json(value, indent=2) + b"\n")


def tell_bytes(content: bytes) -> None:
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()


def tell_table(headers: Sequence[str], rows: Iterable[Sequence["str | Text"]]) -> list[str]:
    """A header that starts with `>` is right-aligned. Columns with nothing known are left out.

    Returns the names of those that were shown.
    """
    from rich import box
    from rich.table import Table

    cells = [[plain(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    kept = [i for i in range(len(headers)) if any(r[i].plain not in ("", UNKNOWN) for r in cells)]
    if len(kept) < 2:
        return []
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for header in (headers[i] for i in kept):
        figure = header.startswith(">")
        width = max(len(row[headers.index(header)]) for row in cells) if figure else None
        table.add_column(
            plain(header.lstrip(">")),
            justify="right" if figure else "left",
            overflow="fold",
            min_width=width,
        )
    for row in cells:
        table.add_row(*(row[i] for i in kept))
    console().print(table)
    console().print()
    return [headers[i].lstrip(">") for i in kept]
