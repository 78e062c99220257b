"""Columns that the user names, and rows that come from memory."""

import datetime
import json

import numpy as np
import pytest

from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.reading import ColumnChoice, read_suite, suite_from_rows


def read(text, name="s.csv", **choice):
    return read_suite(name, text.encode(), ColumnChoice(**choice))


def test_named_columns_are_found_under_a_title_and_beat_the_usual_names():
    text = "Export of March\nRef;Asked;answer;Right one\nT-1;Is ice hot?;yes;no"
    suite = read(text, prompt_column="asked", expected_column="Right one", id_column="Ref")
    (case,) = suite.cases
    assert (case.id, case.prompt, case.expected) == ("T-1", "Is ice hot?", "no")
    assert suite.ignored_columns == ("answer",)


def test_a_named_column_that_is_missing_is_refused_with_those_that_there_are():
    with pytest.raises(InputError, match="no column 'teem' among 'prompt', 'team'"):
        read("prompt,team\nHi,billing", expected_column="teem")


def test_rows_from_a_data_frame_give_the_suite_of_the_same_file():
    rows = [
        {"id": 1.0, "question": np.str_("2 + 2?"), "answer": np.int64(4)},
        {"id": float("nan"), "question": None, "answer": np.nan},
        {"id": 2.0, "question": "Say hello.", "answer": np.float32("nan")},
        {"id": 3.0, "question": "When?", "answer": datetime.datetime(2031, 12, 25)},
    ]
    text = "id,question,answer\n1,2 + 2?,4\n,,\n2,Say hello.,\n3,When?,2031-12-25"
    assert suite_from_rows(rows).cases == read(text).cases


def test_a_row_that_no_file_could_hold_is_refused_with_its_number():
    cycle = []
    cycle.append(cycle)
    for value, message in [(json, "type module"), (cycle, "50 levels"), ("\ud83d", "half of")]:
        with pytest.raises(InputError, match=f"row 2: .*{message}"):
            suite_from_rows(["Hello", {"prompt": "Hi", "expected": value}])
