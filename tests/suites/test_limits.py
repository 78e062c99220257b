"""Input past a limit gets a quick refusal, and no input raises anything but InputError."""

import io
import json
import subprocess
import sys
import zipfile
from contextlib import suppress

import openpyxl
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bakeoff_judge.checks.limits import MAX_CASES
from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.reading import (
    MAX_SUITE_BYTES,
    SUFFIXES,
    read_answers,
    read_document,
    read_suite,
)
from tests.support.caps import cap, needs_caps

CAPPED = """
import sys
from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.reading import read_suite
try:
    print(len(read_suite(sys.argv[1], sys.stdin.buffer.read(), *sys.argv[2:]).cases), "cases")
except InputError as error:
    print(error)
"""
SHEET = (
    '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">{}</worksheet>'
)


def workbook(rows, prologue=""):
    """A real workbook whose sheet is replaced."""
    blank, data = io.BytesIO(), io.BytesIO()
    openpyxl.Workbook().save(blank)
    sheet = prologue + SHEET.format(f"<sheetData>{rows}</sheetData>")
    with zipfile.ZipFile(blank) as old, zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, sheet if name.endswith("sheet1.xml") else old.read(name))
    return data.getvalue()


def aliases(first, form):
    levels = (f"a{n}: &a{n} " + form.format(f"*a{n - 1}, " * 9) for n in range(1, 12))
    return "\n".join([f"a0: &a0 {first}", *levels])


def checked(*checks):
    return json.dumps([{"prompt": "Do it.", "checks": checks}])


def pattern(text):
    return {"type": "regex", "value": text}


def parquet(**columns):
    data = io.BytesIO()
    pyarrow.parquet.write_table(
        pyarrow.table(columns), data, compression="zstd", store_schema=False
    )
    return data.getvalue()


def repeated(times):
    return pyarrow.DictionaryArray.from_arrays([0] * times, ["x" * 900_000])


ROLES, ABC = ["user", "assistant"], list("abcdefghijklm")
ENTITIES = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))
FILES = {
    "size.txt": (lambda: "x" * (MAX_SUITE_BYTES + 1), "larger than 20,000,000 bytes"),
    "most.csv": (lambda: "prompt,expected\n" + "What is 1 + 1?,2\n" * MAX_CASES, "20000 cases"),
    "cases.txt": (lambda: "x\n" * 9_000_000, "more than 20,000 cases"),
    "cells.csv": (lambda: "," * 19_000_000, "more than 1,000,000 values"),
    "columns.csv": (lambda: "prompt," + ",".join(map(str, range(100_000))), "200 columns"),
    "values.json": (lambda: "[" + "[]," * 6_000_000 + "1]", "more than 1,000,000 values"),
    "nesting.json": (lambda: "[" * 1_000_000, "50 levels"),
    "quotes.json": (lambda: '"' + '\\"' * 1_000_000, "not valid JSON"),
    "nesting.yaml": (lambda: "[" * 1_000_000, "flatten it"),
    "blocks.yaml": (lambda: "- " * 60, "50 levels"),
    "aliases.yaml": (lambda: aliases("x", "[{}]"), "expands to more than"),
    "merges.yaml": (lambda: aliases("{x: 1}", "{{<<: [{}]}}"), "expands to more than"),
    "cycle.yaml": (lambda: "&a [*a]", "names no earlier anchor"),
    "prompt.txt": (lambda: "x" * 1_000_001, "1000000"),
    "checks.json": (lambda: checked(*[{"type": "json"}] * 100_000), "50"),
    "pattern.json": (lambda: checked(pattern("a" * 2001)), "over 2,000 characters"),
    "repeats.json": (lambda: checked(pattern("((a{999}){999}){999}")), "repeats over"),
    "url.json": (
        lambda: checked({"type": "json", "schema": {"$ref": "http://127.0.0.1:9/schema"}}),
        "nothing is fetched",
    ),
    "zip.xlsx": (lambda: workbook(" " * 70_000_000), "unpacks to more than"),
    "tags.xlsx": (lambda: workbook(f"<row>{'<c/>' * 3_000_000}</row>"), "XML tags"),
    "sparse.xlsx": (lambda: workbook('<row r="999999999999"><c/></row>'), "1,000,000 values"),
    "rows.parquet": (lambda: parquet(prompt=["x"] * 1_000_000), "more than 20,000 cases"),
    "packed.parquet": (lambda: parquet(prompt=["x" * 70_000_000]), "unpacks to more than"),
    "repeated.parquet": (lambda: parquet(prompt=repeated(20_000)), "expands to more than"),
    "listed.parquet": (
        lambda: parquet(choices=pyarrow.ListArray.from_arrays([0, 900_000], repeated(900_000))),
        "expands to more than",
    ),
    "nulls.parquet": (
        lambda: parquet(prompt=pyarrow.ListArray.from_arrays([0, 10**7], pyarrow.nulls(10**7))),
        "1,000,000 values",
    ),
    "turns.json": (
        lambda: json.dumps({"messages": [{"role": r, "content": "x" * 999} for r in ROLES * 500]}),
        "expands to more than",
    ),
    "passages.json": (
        lambda: json.dumps({"context": "x" * 900_000, "questions": ["Why?"] * 20_000}),
        "expands to more than",
    ),
    "tools.json": (
        lambda: json.dumps({"tools": [{"function": {"name": "x" * 10**6}}], "cases": ABC * 999}),
        "expands to more than",
    ),
    "variables.json": (
        lambda: json.dumps({"prompts": ["{{a}}"], "tests": [{"vars": dict.fromkeys(ABC, ABC)}]}),
        "more than",
    ),
    "entities.xlsx": (
        lambda: workbook("&e9;", f'<!DOCTYPE w [<!ENTITY e0 "x">{ENTITIES}]>'),
        "not a readable",
    ),
}


def read_under_caps(name, content, *template):
    data = content if isinstance(content, bytes) else content.encode()
    command = [sys.executable, "-c", CAPPED, name, *template]
    # With openpyxl comes numpy, whose threads each reserve address space.
    environment = {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(
        command, input=data, capture_output=True, env=environment, preexec_fn=cap, check=False
    )
    assert done.returncode == 0, done.stderr.decode()[-500:]
    return done.stdout.decode()


@needs_caps
@pytest.mark.parametrize("name", FILES)
def test_a_file_at_or_past_a_limit_is_answered_within_caps_on_memory_and_time(name):
    make, message = FILES[name]
    assert message in read_under_caps(name, make())


@needs_caps
def test_a_template_cannot_multiply_a_file_past_the_limit():
    assert "expands to" in read_under_caps("s.txt", "x" * 900_000, "{{prompt}}" * 5_000)


WORDS = st.sampled_from(
    (
        *("prompt", "expected", "id", "checks", "type", "value", "cases", "answer", "question"),
        *("max_tokens", "follows", "turns", "question_id", "reference", "__expected", "a", "<<"),
        *("number", "json", "regex", "is-json:", "1,000", "1e99", "31/02/2031", "#### 1", "٣", "²"),
        *("messages", "role", "user", "assistant", "content", "tool_calls", "function", "text"),
        *("choices", "message", "body", "model", "input", "prompts", "tests", "vars", "assert"),
    )
)
MARKS = st.sampled_from([*',;\t\n\n"{}[]:-&*!#\\ \0', ": ", "\n- ", "sep="])
TEXT = st.lists(WORDS | MARKS | st.text(max_size=3), max_size=30).map("".join)
DATA = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=8,
)
SHAPES = (
    ("expected",),
    ("checks",),
    ("__expected",),
    ("question_id", "turns"),
    ("instruction_id_list", "kwargs"),
    ("test", "entry_point"),
    ("choices", "answer"),
    ("A", "B", "correct"),
    ("context", "answers"),
    ("messages", "tools", "response_format"),
    ("request", "response"),
    ("paragraphs",),
    ("test_list",),
)
ROWS = st.one_of(
    st.fixed_dictionaries({"prompt": WORDS} | dict.fromkeys(shape, DATA)) for shape in SHAPES
)


def read_every_way(name, data):
    for read in (read_suite, read_answers, read_document, lambda *f: read_suite(*f, "{{a.id}}")):
        try:
            read(name, data)
        except InputError as error:
            assert "\n" not in str(error)


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(st.binary(max_size=40) | TEXT.map(str.encode), st.booleans())
def test_any_bytes_are_read_or_refused_in_one_line(suffix, data, with_header):
    read_every_way(f"s{suffix}", b"prompt,expected\n" * with_header + data)


@given(DATA | st.lists(ROWS, min_size=1, max_size=2))
def test_any_data_is_read_or_refused_in_one_line(value):
    for name in ("s.json", "s.yaml"):
        read_every_way(name, json.dumps(value).encode())


INTACT = workbook(
    "".join(f'<row><c t="inlineStr"><is><t>{text}</t></is></c></row>' for text in ("prompt", "Hi"))
)


@given(st.integers(0, len(INTACT) - 1), st.binary(min_size=1, max_size=4))
def test_a_damaged_workbook_is_read_right_or_refused(position, damage):
    data = INTACT[:position] + damage + INTACT[position + len(damage) :]
    with suppress(InputError):
        assert [case.prompt for case in read_suite("s.xlsx", data).cases] == ["Hi"]
