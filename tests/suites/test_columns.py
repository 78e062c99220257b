"""Columns by their names, by their contents and by the user's choice; rows from memory."""

import datetime
import json
import re

import numpy as np
import pytest

from bakeoff_judge.checks.grading import grade_answer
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


TICKETS = """Ticket #,Subject,Description,Team,Priority,Agent's summary
T1,Charged twice,My card shows two payments for one order.,Billing,high,Sent on to the billing desk
T2,Late parcel,It was due on Monday and is not here.,Shipping,low,Sent on to the shipping desk
T3,Wrong VAT,The invoice has the old rate on it.,Billing,low,Sent on to the billing desk
T4,Crushed box,The lamp came in two pieces today.,Shipping,high,Sent on to the shipping desk
"""


def passes(case, *replies):
    return [grade_answer(case, reply).passed for reply in replies]


def one(**row):
    return read(json.dumps([row]), "s.json").cases[0]


def test_a_ticket_sheet_is_asked_about_and_no_key_is_proposed_for_the_prompt():
    with pytest.raises(InputError, match="--prompt-column Description --expected-column") as error:
        read(TICKETS)
    assert re.findall(r"\{\{(.*?)\}\}", str(error.value)) == ["Description"]


def test_a_ticket_is_sent_with_its_subject_and_the_labels_to_choose_from():
    suite = read(TICKETS, prompt_column="Description", expected_column="Team", id_column="Ticket #")
    case = suite.cases[0]
    assert case.prompt == "Subject: Charged twice\n\nMy card shows two payments for one order."
    assert case.system.endswith("nothing else:\n- Billing\n- Shipping")
    assert (case.id, suite.ignored_columns) == ("T1", ("Priority", "Agent's summary"))
    assert passes(case, "billing", "Shipping", "Billing or Shipping") == [True, False, False]


def test_fields_are_one_json_key_and_the_model_is_told_their_names():
    text = (
        "Text;Vendor;Total;Due;Paid\n"
        "Acme: 1.250,50 by 25 March 2031, paid;Acme;1.250,50;25.03.2031;TRUE\n"
        "Bolt wants 7;Bolt;7;;false"
    )
    first, second = read(text, fields="vendor, Total,Due,Paid").cases
    assert first.expected == {"Vendor": "Acme", "Total": 1250.5, "Due": "2031-03-25", "Paid": True}
    assert second.expected == {"Vendor": "Bolt", "Total": 7, "Due": None, "Paid": False}
    assert second.prompt.endswith('- "Vendor"\n- "Total"\n- "Due"\n- "Paid"')
    assert passes(first, json.dumps(first.expected), json.dumps(second.expected)) == [True, False]


def test_the_only_text_beside_the_fields_is_the_prompt_and_a_code_stays_text():
    text = "scan,invoice_no,amount paid\nInvoice 2026.100 is for 2.50 in all,2026.100,2.50"
    (case,) = read(text, fields="invoice_no,amount paid").cases
    assert case.expected == {"invoice_no": "2026.100", "amount paid": 2.5}
    assert case.prompt.startswith("Invoice 2026.100")


@pytest.mark.parametrize(
    ("row", "message"), [("Pay in May,46135,5", "number for a date"), ("Total,,5", "row of totals")]
)
def test_what_a_spreadsheet_did_to_the_fields_is_refused(row, message):
    with pytest.raises(InputError, match=f"row 2: .*{message}"):
        read(f"text,due_date,sum\n{row}", fields="due_date,sum")


def test_a_field_that_is_a_label_lists_its_values():
    case = read(TICKETS, prompt_column="Description", fields="Team,Priority").cases[0]
    assert case.prompt.endswith('"Shipping"\n- "Priority": one of "high", "low"')


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"template": "{{Description}} {{Team}}", "expected_column": "team"}, "both in the prompt"),
        ({"prompt_column": "Team", "fields": "Team"}, "both in the prompt"),
        ({"prompt_column": "Subject", "template": "{{Subject}}"}, "give one"),
        ({"expected_column": "Team", "fields": "Team"}, "give one"),
    ],
)
def test_choices_that_contradict_each_other_are_refused(choice, message):
    with pytest.raises(InputError, match=message):
        read(TICKETS, **choice)


@pytest.mark.parametrize(
    "text",
    [
        "question,facts,answer\nHow old is Ana?,Ana was born ten years ago,10",
        "question,first,second,answer\nWhich is red?,Blood,Grass,A",
        "question,country,answer\nName the capital.,Peru,Lima\nName the capital.,Cuba,Havana",
    ],
)
def test_a_column_that_may_belong_to_the_question_is_asked_about(text):
    name = text.split(",")[1]
    with pytest.raises(InputError, match=rf"--template '\{{\{{{name}\}}\}} \{{\{{question"):
        read(text)
    assert read(text, prompt_column="question").ignored_columns[0] == name


@pytest.mark.parametrize("key", ["expected", "verdict"])
def test_no_template_is_proposed_with_a_column_that_may_give_the_key_away(key):
    with pytest.raises(InputError, match="would not see") as error:
        read(f"question,{key},working\nWho won?,Ana,Ana had the most points")
    assert "{{" not in str(error.value)


def test_a_passage_is_shown_and_every_row_may_say_that_it_holds_no_answer():
    text = (
        "question,policy,answer,explanation\n"
        "How many days?,Staff get 25 days.,25,It says so in the first line\n"
        "May I bring a dog?,Staff get 25 days.,Not covered,"
    )
    days, dog = read(text).cases
    assert days.prompt.startswith("Staff get 25 days.\n\nHow many days?\n\nIf the text does not")
    assert dog.prompt.endswith("say so.")
    assert passes(dog, "The policy does not say.", "Yes, you may.") == [True, False]


def test_a_column_of_sources_asks_for_a_citation_and_checks_it():
    passages = ["Leave is 25 days.", "Notice is 30 days."]
    case = one(question="How long is notice?", context=passages, answer=30, **{"Must cite": 2})
    assert "[2] Notice is 30 days.\n\nHow long is notice?\n\nCite the source" in case.prompt
    assert passes(case, "30 days [2]", "It is 30 [1].", "It is 30.") == [True, False, False]


def test_a_right_citation_alone_does_not_pass_a_key_in_prose():
    key = "You must give notice a month before you go."
    case = one(question="Notice?", context="[HR-2] A month.", answer=key, cites="HR-2")
    assert passes(case, "None is needed [HR-2].", "A month.") == [None, False]


def test_a_rubric_column_is_a_check():
    (check,) = one(prompt="Say sorry.", rubric="It offers a refund.").checks
    assert (check.type, check.value) == ("rubric", "It offers a refund.")


COLOURS = ["red", "green", "blue"]


@pytest.mark.parametrize(
    "row",
    [
        {"choices": COLOURS, "answer": 1},
        {"choices": COLOURS, "answer": 1.0},
        {"choices": COLOURS, "answer": "ｂ"},
        {"options": COLOURS, "answer": "Green."},
        {"options": COLOURS, "answer": "B. green"},
        {"answers": COLOURS, "correct": 1},
        {"options": ["A)red", "B)green", "C)blue"], "correct": "B"},
        {"options": dict(zip("abc", COLOURS, strict=True)), "target": "(B)"},
        {"options": "red | green | blue", "answer": "green"},
        {"choices": "['red' 'green'\n 'blue']", "answer": "1"},
        {"choices": {"text": COLOURS, "label": ["1", "2", "3"]}, "answerKey": "2"},
        {
            "Option 1": "red",
            "Option 2": "green",
            "Option 3": "blue",
            "Option 4": "",
            "answer": "2.0",
        },
        {"C": "blue", "A": "red", "B": "green", "Correct option": "Option B"},
        {
            "question": {
                "stem": "Grass?",
                "choices": [{"text": t, "label": n} for n, t in zip("ABC", COLOURS, strict=True)],
            },
            "answerKey": "B",
        },
    ],
)
def test_options_and_their_key_read_the_same_in_every_spelling(row):
    case = one(**{"question": "Grass?"} | row)
    assert case.prompt.startswith("Grass?\n\nA. red\nB. green\nC. blue\n\nAnswer with the letter")
    assert passes(case, "B", "The answer is green.", "C") == [True, True, False]


def test_among_numbers_a_number_is_an_index_and_text_is_an_option():
    keys = [one(question="Sum?", choices=["2", "4", "6"], answer=key).expected for key in (2, "2")]
    assert keys == ["C", "A"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("question,A,B,C,answer\nQ,x,y,z,2", "row 2: .*could mean 'y' or 'z'"),
        ("question,choices,answer\nQ,x|y|z,2\nR,x|y|z,3", "row 2: .*could mean 'y' or 'z'"),
        ("question,A,B,answer\nQ,x,y,D", "row 2: .*none of its 2 options"),
    ],
)
def test_a_key_that_names_no_option_for_sure_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_template_keeps_the_options_wherever_it_puts_them():
    text = "question,choices,answer\nGrass?,red|green,1"
    for template in ("Quiz: {{question}}", "Quiz: {{question}}\n\n{{choices}}"):
        (case,) = read(text, template=template).cases
        assert (case.prompt[:31], case.expected) == ("Quiz: Grass?\n\nA. red\nB. green\n\n", "B")


@pytest.mark.parametrize(
    "key",
    [
        {"answer": ["New York", "NYC"]},
        {"Accepted answers": "New York; NYC"},
        {"expected": "New York", "aliases": ["NYC"]},
        {"answer": {"value": "New York", "aliases": ["NYC"]}},
        {"context": "It is big.", "answers": {"text": ["New York", "NYC"], "answer_start": [0, 1]}},
    ],
)
def test_any_of_the_accepted_answers_passes(key):
    assert passes(one(question="Where?", **key), "NYC", "In New York.", "Oslo") == [
        True,
        True,
        False,
    ]


def test_a_list_stays_json_where_a_list_is_asked_for():
    for row in (
        {"prompt": "Sort b, a.", "expected": ["a"]},
        {"prompt": "Give it as JSON.", "ideal": ["a"]},
    ):
        assert one(**row).checks[0].type == "json"


SETUP = "CREATE TABLE pets (name TEXT, age INT); INSERT INTO pets VALUES ('Rex', 3), ('Tom', 9);"


@pytest.mark.parametrize("column", ["expected", "sql", "query"])
def test_a_query_is_checked_by_its_result_and_the_model_sees_the_tables_only(column):
    case = one(
        question="Who is over 5?", setup=SETUP, **{column: "select name from pets where age>5"}
    )
    assert case.prompt.startswith("CREATE TABLE pets (name TEXT, age INT);\n\nWho is over 5?")
    replies = ("SELECT p.name FROM pets p WHERE 5 < age", "SELECT name FROM pets")
    assert passes(case, *replies) == [True, False]


def test_a_long_query_with_no_rows_to_run_on_goes_to_the_judge():
    query = "SELECT COUNT(*) FROM pets WHERE age > 5"
    case = one(question="How many pets are over 5?", expected=query)
    assert (case.checks, case.reference) == ((), query)


@pytest.mark.parametrize("other", ["2,4", "-2,1", "3.5", "many"])
def test_no_row_changes_how_another_rows_key_is_read(other):
    text = f'prompt,expected\nHow many?,"18,500"\nWhich?,"{other}"'
    assert read(text).cases[0].expected == 18_500


def test_a_column_that_surely_has_decimal_commas_puts_a_key_in_doubt():
    with pytest.raises(InputError, match=r"row 2: .*can mean 18500 or 18\.500"):
        read('prompt,expected\nHow much?,"18,500"\nAnd?,"1.234,5"')
