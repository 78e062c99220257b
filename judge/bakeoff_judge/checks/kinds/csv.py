"""`csv`: a table, by its shape and its cells."""

import csv
import re
from typing import Literal

from pydantic import (
    Field,
)

from bakeoff_judge.checks.base import BaseCheck, Reply, quote, shorten
from bakeoff_judge.checks.reading.prose import fenced_blocks


class CsvCheck(BaseCheck):
    """A table whose rows all have the same number of cells."""

    type: Literal["csv"] = "csv"
    header: tuple[str, ...] | None = Field(None, min_length=1)
    columns: int | None = Field(None, ge=1)
    rows: int | None = Field(None, ge=0, description="Not counting the header, if one is named.")
    value: tuple[tuple[str, ...], ...] | None = Field(None, description="The rows' cells.")
    delimiter: Literal[",", ";", "\t", "|"] = ","

    @property
    def demand(self) -> str:
        parts = [
            self.header and f"the header {quote(self.delimiter.join(self.header))}",
            self.columns and f"{self.columns} columns",
            self.rows is not None and f"{self.rows} rows",
            self.value and f"the rows {shorten(quote(*map(self.delimiter.join, self.value)), 160)}",
        ]
        return "CSV with " + (" and ".join(part for part in parts if part) or "even rows")

    def problem(self, reply: Reply) -> str | None:
        try:
            table = _table(reply.text, self.delimiter)
        except csv.Error as error:
            return f"invalid CSV ({error})"
        if not table or (len(table[0]) == 1 and not (self.header or self.columns or self.value)):
            return f"no CSV in {quote(reply.text.strip())}"
        width = self.columns or len(self.header or table[0])
        if self.header:
            if [cell.casefold() for cell in table[0]] != [cell.casefold() for cell in self.header]:
                return f"the header {quote(self.delimiter.join(table[0]))}"
            table = table[1:]
        for row in table:
            if len(row) != width:
                return f"{len(row)} cells, not {width}, in {quote(self.delimiter.join(row))}"
        rows = self.rows if self.value is None else len(self.value)
        if rows is not None and len(table) != rows:
            return f"{len(table)} rows"
        for row, expected in zip(table, self.value or (), strict=False):
            if list(map(_cell, row)) != list(map(_cell, expected)):
                return f"the row {quote(self.delimiter.join(row))}"
        return None


def _cell(text: str) -> str:
    """2.50 and 2.5 are the same cell."""
    return text.rstrip("0").rstrip(".") if re.fullmatch(r"-?\d+\.\d+", text) else text


def _table(answer: str, delimiter: str) -> list[list[str]]:
    blocks = [
        block
        for language, block in fenced_blocks(answer)
        if language in ("", "csv", "tsv", "text", "plaintext")
    ]
    if blocks:
        lines = blocks[-1].splitlines()
    else:
        paragraphs = [part.splitlines() for part in re.split(r"\n[ \r]{0,9}\n", answer)]
        lines = max(paragraphs, key=lambda part: sum(delimiter in line for line in part))
        lines = lines[1:] if lines and lines[0].rstrip().endswith(":") else lines
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    table = [[cell.strip() for cell in row] for row in reader if any(map(str.strip, row))]
    is_prose = len(table) == 1 and not blocks and lines[-1].rstrip().endswith((".", "!", "?"))
    return [] if is_prose else table
