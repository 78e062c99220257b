"""Parquet gives what the same rows give in JSON."""

import io
import json
from contextlib import suppress

import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.reading import read_suite

ROWS = [
    {
        "question": "Grass?",
        "choices": {"text": ["red", "green"], "label": ["A", "B"]},
        "answer": "B",
    },
    {"question": "2 + 2?", "choices": None, "answer": "4"},
]


def saved(rows, **options):
    data = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), data, **options)
    return data.getvalue()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"use_dictionary": False, "compression": "gzip"},
        {"row_group_size": 1},
        {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"},
    ],
    ids=str,
)
def test_nested_and_empty_cells_read_as_in_json(options):
    as_json = read_suite("s.json", json.dumps(ROWS).encode())
    assert read_suite("s.parquet", saved(ROWS, **options)) == as_json


def test_pictures_are_refused_and_not_dropped():
    with pytest.raises(InputError, match="'image' holds images"):
        read_suite("s.parquet", saved([{"question": "What is it?", "image": {"bytes": b"\xff"}}]))


INTACT = saved(ROWS)


@given(st.integers(0, len(INTACT) - 1), st.binary(min_size=1, max_size=4))
def test_a_damaged_file_is_read_or_refused(position, damage):
    with suppress(InputError):
        assert read_suite("s.parquet", INTACT[:position] + damage + INTACT[position + 4 :]).cases
