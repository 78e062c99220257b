"""What a column's cells say about it."""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from pydantic import JsonValue

from bakeoff_judge.checks.reading.prose import CJK
from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.documents import parse_json
from bakeoff_judge.importers.source import Row, as_text

_SAMPLE = 50
_WORD = re.compile(r"[^\W\d_]\S*")
_UNSPACED_PROSE = re.compile(f"[{CJK}]{{8}}")
_QUOTED = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
# pandas writes a list with commas, and numpy writes an array without.
_PRINTED_LIST = re.compile(rf"\[\s*+(?:(?:{_QUOTED})[\s,]*+){{1,1000}}+\]")


class Contents:
    def __init__(self, rows: Iterable[Row]) -> None:
        self._cells: defaultdict[str, list[JsonValue]] = defaultdict(list)
        for row in rows:
            for name, value in row.fields.items():
                if value not in (None, "", []):
                    self._cells[name].append(value)
        self._samples = {
            name: [as_text(cell)[:300].strip() for cell in cells[:_SAMPLE]]
            for name, cells in self._cells.items()
        }
        self._prose = {
            name
            for name, sample in self._samples.items()
            if 2 * sum(map(_is_prose, sample)) >= len(sample)
        }

    @property
    def names(self) -> list[str]:
        """Of the columns that hold something."""
        return list(self._samples)

    def cells(self, name: str) -> list[JsonValue]:
        """Those that are not empty."""
        return self._cells[name]

    def sample(self, name: str) -> list[str]:
        """How its first cells begin."""
        return self._samples.get(name, [])

    def is_prose(self, name: str) -> bool:
        return name in self._prose

    def recurs(self, name: str) -> bool:
        sample = self.sample(name)
        return 2 * len(set(sample)) <= len(sample)


def _is_prose(text: str) -> bool:
    is_spaced = len(text.split()) > 3 and len(_WORD.findall(text)) > 2
    return is_spaced or _UNSPACED_PROSE.search(text) is not None


def unpacked(cell: JsonValue) -> JsonValue:
    """The list or mapping that a table's cell spells, or else the cell."""
    if not isinstance(cell, str) or not (text := cell.strip()).startswith(("[", "{")):
        return cell
    with suppress(InputError):
        return parse_json(text)
    if _PRINTED_LIST.fullmatch(text):
        with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
            return [ast.literal_eval(item).encode().decode() for item in re.findall(_QUOTED, text)]
    return cell


def separated(text: str) -> list[str]:
    """The items that someone typed into one cell."""
    separator = next((mark for mark in "\n|;" if mark in text), "\n")
    return [item.strip() for item in text.split(separator) if item.strip()]
