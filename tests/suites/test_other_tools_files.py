"""Benchmarks' own files, promptfoo's test CSVs, and answers made elsewhere."""

import json

import pytest

from bakeoff_judge.checks.grading import grade_answer
from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.reading import read_answers, read_document, read_suite


@pytest.fixture
def native(shared):
    def read(name, template=None):
        return read_suite(name, (shared / "data" / name).read_bytes(), template).cases

    return read


def promptfoo_case(assertion):
    text = f"body\t__expected\nHello\t{assertion}"
    return read_suite("tests.csv", text.encode(), "Say: {{ body }}").cases[0]


def test_gsm8k_keys_are_the_numbers_after_the_hashes(native):
    cases = native("gsm8k_test.jsonl")
    assert (len(cases), [case.expected for case in cases[:3]]) == (200, [18, 3, 70_000])
    assert {(case.category, case.checks[0].type) for case in cases} == {("math", "number")}
    assert not any("<<" in case.reference for case in cases)


@pytest.mark.parametrize("language", ["de", "es", "ja", "zh"])
def test_mgsm_has_no_header_and_the_keys_of_gsm8k(native, language):
    keys = [case.checks[0].value for case in native(f"mgsm_{language}.tsv")]
    assert keys == [case.expected for case in native("gsm8k_test.jsonl")[:20]]


def test_an_mgsm_key_with_a_thousands_comma_is_a_whole_number_in_any_language():
    text = "Wie viele Äpfel hat er jetzt noch übrig?\t18\nWie viel kostet das ganze Haus?\t2,125"
    assert [case.expected for case in read_suite("mgsm_de.tsv", text.encode()).cases] == [18, 2125]


def test_ifeval_gives_a_check_for_each_of_its_25_instruction_types(native):
    cases = native("ifeval_input_data.jsonl")
    assert (len(cases), cases[0].id) == (156, "1000")
    assert len({check.instruction for case in cases for check in case.checks}) == 25


def test_an_instruction_that_ifeval_lacks_is_named_and_never_passes():
    row = {"key": 1, "prompt": "Hi", "instruction_id_list": ["ja:letters:kanji"], "kwargs": [{}]}
    result = grade_answer(read_suite("s.jsonl", json.dumps(row).encode()).cases[0], "Hello")
    assert result.passed is None
    assert "ja:letters:kanji" in result.reason


def test_humaneval_cases_pass_their_own_solutions(native):
    cases = native("humaneval.jsonl")
    assert (len(cases), cases[0].id) == (80, "HumanEval/0")
    for case in cases[:5]:
        assert grade_answer(case, case.reference).passed
        assert grade_answer(case, "    return None").passed is False


def test_big_bench_hard_targets_are_choices(native):
    cases = native("bbh_logical_deduction_three_objects.json")
    assert len(cases) == 30
    assert [grade_answer(cases[0], f"So it is ({x}).").passed for x in "AB"] == [True, False]


def test_an_mt_bench_second_turn_follows_the_first(native):
    cases = {case.id: case for case in native("mt_bench_question.jsonl")}
    first, second = cases["103"], cases["103-2"]
    assert (len(cases), first.follows, second.follows) == (80, None, "103")
    assert (bool(first.reference), second.reference, second.checks) == (True, None, ())


def test_promptfoo_rows_fill_a_template_with_columns_and_json_fields(native):
    case = native("promptfoo_simple_csv.csv", "{{language}}, {{style_config.tone}}: {{body}}")[0]
    assert case.prompt == "French, formal: Hello world"
    assert [grade_answer(case, reply).passed for reply in ("Bonjour !", "Salut")] == [True, False]


def test_promptfoo_javascript_is_named_and_never_passes(native):
    script, _, is_json = native("promptfoo_simple_test.csv", "{{body}}")
    result = grade_answer(script, "Ahoy")
    assert result.passed is None
    assert "fn:output" in result.reason
    assert grade_answer(is_json, "{}").passed


def test_a_promptfoo_file_with_no_template_asks_for_one(native):
    with pytest.raises(InputError, match=r"--template '\{\{body\}\}'"):
        native("promptfoo_simple_test.csv")


@pytest.mark.parametrize(
    ("assertion", "right", "wrong"),
    [
        ("Paris", "Paris", "It is Paris"),
        ("note: none", "note: none", "none"),
        ("equals: 4", "4", "44"),
        ("not-equals:4", "5", "4"),
        ("contains:Paris", "In Paris", "in paris"),
        ("not-icontains:sorry", "Done", "SORRY"),
        ('contains-all:a1, "b, c"', "b, c and a1", "a1 b c"),
        ("not-icontains-any:cat,dog", "bird", "a Dog"),
        ("starts-with:Yes", "Yes, it is", "Oh Yes"),
        (r"regex:^\d{3}$", "123", "1234"),
        ("contains-json", "Here: {}", "nothing"),
        ('is-json:{"required": ["a"]}', '{"a": 1}', '{"b": 1}'),
    ],
)
def test_a_promptfoo_assertion_keeps_its_meaning(assertion, right, wrong):
    case = promptfoo_case(assertion)
    assert (grade_answer(case, right).passed, grade_answer(case, wrong).passed) == (True, False)


@pytest.mark.parametrize(
    "assertion",
    [
        "not-llm-rubric:rude",
        "similar(0.8):hi",
        "is-sql",
        "not-is-json",
        "file://a.py",
        "latency(9)",
    ],
)
def test_a_promptfoo_assertion_that_cannot_run_is_unsupported(assertion):
    (check,) = promptfoo_case(assertion).checks
    assert (check.type, assertion in check.name) == ("unsupported", True)


@pytest.mark.parametrize(
    ("template", "message"),
    [("Hi", "uses no column"), ("{{bdy}}", "not among the columns"), ("{{body|upper}}", "filter")],
)
def test_a_template_that_cannot_be_filled_is_refused(template, message):
    with pytest.raises(InputError, match=message):
        read_suite("s.csv", b"body\nHello", template)


def test_an_llm_rubric_is_a_rubric_in_a_table_and_in_a_configuration():
    config = """
    prompts: ["Greet {{who}}."]
    tests: [{vars: {who: Ana}, assert: [{type: llm-rubric, value: "Names {{who}}"}]}]
    """
    for case in (
        promptfoo_case("llm-rubric: Names Ana"),
        *read_suite("c.yaml", config.encode()).cases,
    ):
        assert [(check.type, check.value) for check in case.checks] == [("rubric", "Names Ana")]


def test_a_value_that_looks_like_a_variable_stays_text():
    (case,) = read_suite("s.csv", b"a,b\n{{b}} \\1,x", "{{a}}").cases
    assert case.prompt == "{{b}} \\1"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", '{"id": 1, "answer": "x, y"}\n{"ID": "b", "Answer": null}'),
        ("a.json", '[{"id": 1, "response": "x, y"}, {"task_id": "b", "completion": ""}]'),
        ("a.csv", "id;answer\n1;x, y\nb;"),
    ],
)
def test_answers_are_read_by_case_id(name, text):
    assert read_answers(name, text.encode("utf-16")) == {"1": "x, y", "b": ""}


def test_an_answer_is_kept_exactly():
    answer = "    return e\u0301\u2028\r\n"
    line = json.dumps({"id": "a", "answer": answer}, ensure_ascii=False)
    assert read_answers("a.jsonl", line.encode()) == {"a": answer}


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ('{"id": 1, "answer": "y"}', "answered twice"),
        ('{"id": 2}', "needs an 'id' and an 'answer'"),
    ],
)
def test_unclear_answers_are_refused_with_their_line(second, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        read_answers("a.jsonl", f'{{"id": 1, "answer": "x"}}\n{second}'.encode())


def test_a_document_is_plain_data():
    text = "models: [llama3:8b]\nthink: no\ncache: False\nheat: 0.5\njudge:\n1: '2'"
    assert read_document("plan.yaml", text.encode()) == {
        "models": ["llama3:8b"],
        "think": "no",
        "cache": False,
        "heat": 0.5,
        "judge": None,
        "1": "2",
    }
    assert read_document("pairs.jsonl", b'{"a": 1}\n{"a": 2}') == [{"a": 1}, {"a": 2}]


@pytest.mark.parametrize(
    ("name", "count", "sent", "right", "wrong"),
    [
        ("evalscope_mcq.csv", 12, "\nB. y = ax^2 + bx + c\n", "B", "A"),
        ("gsm8k.parquet", 1319, "ducks lay 16 eggs", "18", "9"),
        ("inspect_tom.jsonl", 10, "Jackson entered the hall.", "In the bathtub.", "The pantry"),
        ("math500.json", 250, "polar coordinates", r"\boxed{(3, \pi/2)}", r"\boxed{(3, \pi)}"),
        ("mmlu.jsonl", 10, "\nD. increase the mortality rate", "C", "B"),
        ("mmlu_pro.json", 10, "\nJ. cTdd", "The answer is (A).", "G"),
        ("oai_evals.jsonl", 5, "Follow the given examples", "David Seville", "Alvin"),
        ("promptfooconfig.yaml", 4, "to French: Hello world", "Bonjour le monde", "Salut"),
        ("simpleqa.csv", 19, "Rosenblatt Award", "Michio Sugeno", "Lotfi Zadeh"),
        ("svamp.jsonl", 10, "290 bananas", "145", "290"),
    ],
)
def test_a_public_file_is_read_with_no_flags(native, name, count, sent, right, wrong):
    first, *_ = cases = native(f"formats/{name}")
    assert (len(cases), all(case.checks for case in cases)) == (count, True)
    assert sent in first.question
    assert [grade_answer(first, reply).passed for reply in (right, wrong)] == [True, False]


def test_mbpp_shows_one_test_and_runs_them_all(native):
    case = native("formats/mbpp.jsonl")[2]
    assert case.prompt.count("assert is_not_prime") == 1
    assert grade_answer(case, case.reference).passed
    assert grade_answer(case, "def is_not_prime(n): return False").passed is False


def test_simpleqa_keys_keep_their_thousands(native):
    keys = [case.expected for case in native("formats/simpleqa.csv")[-4:]]
    assert keys == [10_990_502, 97_686, 26_208, 279_087]


def test_squad_gives_each_question_its_paragraph():
    questions = [
        {
            "id": "q1",
            "question": "Who built it?",
            "answers": [{"text": "Ana"}, {"text": "Ana Ruiz"}],
        },
        {"id": "q2", "question": "When?", "answers": [], "is_impossible": True},
    ]
    article = {"title": "Mill", "paragraphs": [{"context": "Ana Ruiz built it.", "qas": questions}]}
    who, when = read_suite("dev.json", json.dumps({"data": [article]}).encode()).cases
    assert (who.id, who.prompt[:33]) == ("q1", "Ana Ruiz built it.\n\nWho built it?")
    assert grade_answer(who, "Ana Ruiz").passed
    assert [grade_answer(when, r).passed for r in ("It does not say.", "In 1850.")] == [True, False]


def test_an_alpaca_output_is_a_reference_and_is_never_sent():
    row = {"instruction": "Name this pet for me.", "input": "a dog", "output": "Rex"}
    row["text"] = "Below is a task. Name this pet for me. a dog ### Response: Rex"
    (case,) = read_suite("alpaca.json", json.dumps([row]).encode()).cases
    assert (case.prompt, case.reference) == ("Name this pet for me.\n\na dog", "Rex")
    assert case.checks == ()


def test_a_promptfoo_configuration_applies_its_defaults_and_names_what_cannot_run():
    text = """
    prompts: ['[{"role": "system", "content": "Be brief."}, {"role": "user", "content": "{{x}}?"}]']
    defaultTest: {assert: [{type: not-icontains, value: "{{x}}"}]}
    tests:
      - vars: {x: [cat, dog]}
      - {vars: {x: hen}, assert: [{type: javascript, value: output.length}]}
    """
    cat, dog, hen = read_suite("promptfooconfig.yaml", text.encode()).cases
    assert (dog.system, dog.prompt) == ("Be brief.", "dog?")
    assert [grade_answer(case, "A Cat").passed for case in (cat, dog, hen)] == [False, True, None]
    with pytest.raises(InputError, match="no other file is read"):
        read_suite("c.yaml", text.replace("hen", "'file://hen.txt'").encode())
