"""A file as people really save it gives the clean file's cases, or a message with cause and row."""

import csv
import datetime
import io
import json
import unicodedata
from pathlib import Path

import openpyxl
import pytest
import yaml

from bakeoff_judge.checks.grading import grade_answer
from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.reading import read_suite

HEADER = ["id", "prompt", "expected", "category"]
ROWS = [
    ["a", "Où est le café, s’il vous plaît ?", "Paris", "geo"],
    ["b", 'Halve 2501; say "done".\nThen stop.', 1250.5, "math"],
    ["c", "What is 10 * 100?", 1000, "math"],
    ["d", "Is ice hot?", "no", "facts"],
    ["e", "Is 7 odd, true or false?", True, "facts"],
    ["f", "Give Ana as JSON.", {"name": "Ana", "tags": [1, 2]}, "json"],
    ["g", "When is Christmas 2031?", "2031-12-25", "facts"],
    ["h", "What share is 3 of 20?", "15%", "math"],
    ["007", "What is the postcode?", "02134", "geo"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def cells(**expected):
    """The table, with some rows' expected values spelled another way."""
    spelled = {"f": json.dumps(ROWS[5][2])} | expected
    return [HEADER, *([i, prompt, spelled.get(i, key), group] for i, prompt, key, group in ROWS)]


def delimited(rows=None, **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **dialect).writerows(rows or cells())
    return text.getvalue()


def workbook(*sheets, formats=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    for cell, number_format in (formats or {}).items():
        book.worksheets[0][cell].number_format = number_format
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def read(name, content, template=None):
    return read_suite(name, content.encode() if isinstance(content, str) else content, template)


def keys(name, content):
    return [case.expected for case in read(name, content).cases]


CLEAN = read("clean.json", json.dumps(RECORDS)).cases
TEXTS = {
    "s.csv": delimited(),
    "s.tsv": delimited(delimiter="\t"),
    "s.txt": delimited(delimiter="\t"),
    "s.json": json.dumps({"cases": RECORDS}, indent=2, ensure_ascii=False),
    "s.jsonl": "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS),
    "s.yaml": yaml.safe_dump(RECORDS, allow_unicode=True),
}
SAVINGS = {
    "utf-8": str.encode,
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text).encode(),
    "blank lines around": lambda text: f"\n{text}\n  \n".encode(),
}
TABLES = {
    "plain": cells(),
    "title": [["Help desk, March"], [], *cells()],
    "title that is a column name": [["Questions"], *cells()],
    "group names": [["", "Input", "Key"], *cells()],
    "empty rows": [*cells()[:3], [], ["", "", "", ""], *cells()[3:], ["", ""]],
    "empty first column": [["", *row] for row in cells()],
    "other names": [["ID", " Question ", "Expected Answer", "CATEGORY"], *cells()[1:]],
    "reversed columns": [row[::-1] for row in cells()],
    "repeated header": [*cells()[:4], HEADER, *cells()[4:]],
    "decimal commas": cells(b="1.250,5", c="1.000"),
    "thousands commas": cells(b="1,250.50", c="1,000"),
    "thousands spaces": cells(b="1\u202f250,5", c="1\u00a0000"),
    "exponents": cells(b="1.2505E+03", c="1000.00"),
    "full-width digits": cells(c="１０００"),
    "capital boolean": cells(e="TRUE"),
    "day first": cells(g="25/12/2031"),
    "month first": cells(g="12/25/2031"),
    "month name": cells(g="25 Dec 2031"),
}


def test_the_clean_file_gives_the_checks_that_suit_its_keys():
    assert [(case.id, case.checks[0].type, case.checks[0].value) for case in CLEAN] == [
        ("a", "choice", "Paris"),
        ("b", "number", 1250.5),
        ("c", "number", 1000),
        ("d", "choice", "no"),
        ("e", "choice", "true"),
        ("f", "json", {"name": "Ana", "tags": [1, 2]}),
        ("g", "choice", "2031-12-25"),
        ("h", "number", 15),
        ("007", "choice", "02134"),
    ]


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", TEXTS)
def test_every_text_format_survives_every_way_of_saving(name, saving):
    assert read(name.upper(), SAVINGS[saving](TEXTS[name])).cases == CLEAN


@pytest.mark.parametrize("table", TABLES)
def test_every_layout_reads_the_same_under_every_separator_and_in_excel(table):
    for separator in ",;\t|":
        assert read("s.csv", delimited(TABLES[table], delimiter=separator)).cases == CLEAN
    assert read("s.xlsx", workbook(TABLES[table])).cases == CLEAN


def test_a_sep_line_and_quoted_fields_are_understood():
    text = "sep=;\n" + delimited(delimiter=";", quoting=csv.QUOTE_ALL)
    assert read("s.csv", text).cases == CLEAN


def test_excel_cells_are_read_as_they_are_shown():
    rows = cells(b=1250.5000000000002, g=datetime.date(2031, 12, 25), h=0.15, **{"007": 2134})
    data = workbook(rows, formats={"C9": "0%", "C10": "00000", "C4": "#,##0"})
    assert read("s.xlsx", data).cases == CLEAN


def test_every_sheet_with_a_header_is_read():
    data = workbook([["Read me first"]], cells()[:4], [HEADER, *cells()[4:]])
    assert read("s.xlsx", data).cases == CLEAN


def test_json_and_json_lines_are_told_apart_by_content():
    assert read("s.json", TEXTS["s.jsonl"]).cases == read("s.jsonl", TEXTS["s.json"]).cases == CLEAN


def test_yaml_words_and_codes_stay_text():
    values = ["no", "NO", "on", "007", "1:30", "0x1F", "2031-12-25"]
    text = "".join(f"- prompt: no\n  expected: {value}\n" for value in values)
    assert keys("s.yaml", text) == values


def test_a_file_of_one_column_keeps_its_commas_and_quotes():
    prompts = ["Hello, how are you?", '"Hi" is a word; spell it, please']
    for name, text in [("s.csv", "Prompt\n"), ("s.txt", "")]:
        assert [c.prompt for c in read(name, text + "\n\n".join(prompts)).cases] == prompts


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('prompt,expected\nHow many?,"1,000"', [1000]),
        ("prompt,expected\nWhat is pi?,3.142", [3.142]),
        ("prompt;expected\nA;1,250\nB;3,5", [1.25, 3.5]),
        ("prompt;expected\nA;1,250\nB;3.5", [1250, 3.5]),
        ("prompt;expected\nA;-12,50 €\nB;7,5%", ["-12.50 €", "7.5%"]),
        ("prompt;expected\nA;192.168.100.200\nB;2,3,5", ["192.168.100.200", "2,3,5"]),
        ("prompt,expected\nA,03/04/2031\nB,25/04/2031", ["2031-04-03", "2031-04-25"]),
        ("prompt,expected\nGive it as MM/DD/YYYY,03/04/2031", ["2031-03-04"]),
    ],
)
def test_a_spelling_with_two_meanings_is_settled_by_the_rest_of_the_file(text, expected):
    assert keys("s.csv", text) == expected


def test_a_date_key_takes_each_spelling_of_that_day_and_no_other_day():
    (case,) = read("s.csv", "prompt,expected\nWhen does it arrive?,2031-04-02").cases
    for right in ("2031-04-02", "It arrives on April 2, 2031.", "2 April 2031", "Apr 2nd, 2031"):
        assert grade_answer(case, right).passed, right
    for wrong in ("2031-04-03", "It arrives on April 12, 2031.", "12 April 2031", "4 Feb 2031"):
        assert grade_answer(case, wrong).passed is False, wrong


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("s.csv", "Title\n\nprompt;expected\nA;1,000", "row 4: .*1,000 can mean 1000 or 1.000"),
        ("s.csv", "prompt,expected\nA,03/04/2031", "row 2: .*day first or month first"),
        ("s.csv", "prompt,expected\nOn what date?,47940", "row 2: .*number for a date"),
        ("s.csv", "prompt,expected\nA,1.23457E+11", "row 2: the spreadsheet shortened"),
        ("s.csv", "prompt,expected\nA,(3.25)", "row 2: .*negative"),
        ("s.csv", "prompt,expected\nA,3\nB,NaN", "row 3: .*missing number"),
        ("s.csv", "prompt,expected\nA,3\nTotal,3", "row 3: .*totals"),
        ("s.csv", "prompt,expected\nA,#DIV/0!", "row 2: .*spreadsheet error"),
        ("s.csv", "prompt,expected\nA,1\nHello, you,2", "row 3 has 3 cells but the header has 2"),
        ("s.csv", 'prompt,expected\nA,1\n"B,2\nC,3', 'row 3: a cell starts with "'),
        ("s.csv", "prompt,expected\nA,1\n,2", "row 3: the prompt is empty"),
        ("s.csv", "id,prompt\nx,A\nx,B", "row 3: row 2 has the id 'x' too"),
        ("s.csv", "prompt,max_tokens\nA,many", "row 2: max_tokens"),
        ("s.csv", "prompt,prompt\nA,B", "row 1: two columns are named"),
        ("s.csv", "prompt,expected\n", "no prompts"),
        ("s.csv", "Hello,there\nGood,bye", "no prompt among 'Hello', 'there'.*header row"),
        ("s.csv", "prompt\nКакая столица Франции?".encode("cp1251"), "save it as UTF-8"),
        ("s.csv", b"", "empty"),
        ("s.xlsx", workbook([HEADER, ["a", "B", "=1+1"]]), "row 2: .*formula with no saved result"),
        (
            "s.xlsx",
            workbook([HEADER, ["a", "B", datetime.date(2031, 1, 2)]], formats={"C2": "d-mmm"}),
            "row 2: .*makes of 1/2",
        ),
        ("s.xlsx", b"prompt\nA", "not a readable Excel workbook"),
        ("s.xls", b"prompt\nA", r"save it as \.csv"),
        ("s.json", '[\n{"prompt": "A"},\n]', "line [23]: .*trailing comma"),
        ("s.json", '[{"prompt": "A"}, {"prompt": ["B"]}]', "case 2: prompt must be text"),
        ("s.jsonl", '{"prompt": "A"}\n\n{"prompt": "B"', "line 3: not valid JSON"),
        ("s.jsonl", '{"prompt": "A"}\n{"prompt": "\\ud83d"}', "line 2: .*half of a character"),
        ("s.yaml", "- prompt: A\n  prompt: B", "line 1: the key 'prompt' appears twice"),
        ("s.yaml", "- prompt: A\n- prompt: Note: B", "line 2: not valid YAML.*in quotes"),
        ("s.yaml", "- prompt: !!python/name:os.getcwd", "line 1: the YAML tag"),
        ("s.yaml", "- prompt: A\n  checks: [{value: 1}]", "case 1: .*needs a type"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_for_sure_is_refused_with_cause_and_row(name, content, message):
    with pytest.raises(InputError, match=f"^{name}: .*{message}"):
        read(name, content)


@pytest.mark.parametrize("column", ["Expcted", "Right answer", "model_output", "Lösung", "assert"])
def test_a_column_that_looks_like_the_key_is_never_dropped(column):
    with pytest.raises(InputError, match=f"'{column}' looks like the answer key"):
        read("s.csv", f"prompt,{column}\nA,B")


def test_other_unused_columns_are_named_on_the_suite():
    suite = read("s.csv", "prompt,,Expected,answer,notes\nA,x,1,2,B")
    assert suite.cases[0].expected == 1
    assert set(suite.ignored_columns) == {"(no name)", "answer", "notes"}


@pytest.mark.parametrize("header", ["context,question", "instruction,input"])
def test_a_prompt_in_two_columns_is_joined_unless_a_template_says_how(header):
    text = f"{header},answer\nIt is red.,What colour?,red"
    template = "{{" + header.replace(",", "}} {{") + "}}"
    assert read("s.csv", text).cases[0].prompt == "It is red.\n\nWhat colour?"
    (case,) = read("s.csv", text, template).cases
    assert (case.prompt, case.expected) == ("It is red. What colour?", "red")


def test_a_document_can_name_its_suite_and_share_fields_among_its_cases():
    text = """
    name: Desk
    system: Be brief.
    cases:
      - Say hello.
      - &sum {prompt: 2 + 2?, checks: [{type: number, value: 4}], system: Be exact.}
      - {<<: *sum, prompt: 1 + 3?}
    """
    suite = read("s.yml", text)
    assert suite.name == "Desk"
    assert [(case.id, case.system, len(case.checks)) for case in suite.cases] == [
        ("1", "Be brief.", 0),
        ("2", "Be exact.", 1),
        ("3", "Be exact.", 1),
    ]


def test_the_example_suite_has_checked_and_judged_cases():
    path = Path(__file__).parents[2] / "examples" / "helpdesk.csv"
    suite = read(str(path), path.read_bytes())
    checked = [case for case in suite.cases if case.checks]
    assert (suite.name, len(suite.cases), len(checked)) == ("helpdesk", 16, 13)
    for case in checked:
        key = case.expected
        assert grade_answer(case, key if isinstance(key, str) else json.dumps(key)).passed


def test_a_cell_merged_down_over_rows_holds_for_each_of_them():
    rows = [["prompt", "expected"], ["2 + 2?", 4], ["1 + 3?", None], ["Name a colour.", None]]
    book = openpyxl.load_workbook(io.BytesIO(workbook(rows)))
    book.active.merge_cells("B2:B3")
    book.save(merged := io.BytesIO())
    cases = read_suite("s.xlsx", merged.getvalue()).cases
    assert [case.expected for case in cases] == [4, 4, None]


def test_a_date_saved_as_a_number_is_refused_only_where_a_date_is_asked_for():
    with pytest.raises(InputError, match=r"row 2: .* number for a date"):
        read_suite("s.csv", b"prompt,expected\nWhen is it due?,48207\n")
    sums = read_suite("s.csv", b"prompt,expected\nWhat is left when 3 go from 48210?,48207\n")
    assert sums.cases[0].expected == 48207
