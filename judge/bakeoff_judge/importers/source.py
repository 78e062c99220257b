"""What every reader shares: text from bytes, rows, and errors that say where."""

import json
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pydantic import JsonValue

from bakeoff_judge.errors import InputError

# Left to choose among all code pages, the library reads short Western files as Polish or Korean.
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]

Fields = dict[str, JsonValue]


@dataclass(frozen=True, slots=True)
class Row:
    place: str
    fields: Fields
    # Spreadsheets separate by semicolons where the comma is the decimal mark.
    semicolons: bool = False


class LeftOut(Exception):
    """A row of a log that cannot be a case. Its text says why."""


def mapping(value: JsonValue) -> Fields:
    return value if isinstance(value, dict) else {}


def mappings(value: JsonValue) -> list[Fields]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def decode(data: bytes) -> str:
    from charset_normalizer import from_bytes

    text = from_bytes(data, cp_isolation=ENCODINGS, preemptive_behaviour=False).best()
    if text is None:
        raise InputError("it is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return str(text).replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def quoted(value: object) -> str:
    """The user's text, short and on one line, for a message."""
    text = str(value)
    return repr(text if len(text) <= 40 else text[:40] + "…")


def as_text(value: JsonValue) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return unicodedata.normalize("NFC", text)
