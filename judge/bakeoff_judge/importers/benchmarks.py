"""Rows of public benchmarks' own files, recognised by their fields and given ours."""

import re
from collections.abc import Iterator
from itertools import islice

from pydantic import JsonValue

from bakeoff_judge.checks.limits import MAX_CASES
from bakeoff_judge.checks.reading.instructions import DEMANDS
from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.columns import GRADING_FIELDS, field_of, plain
from bakeoff_judge.importers.source import Fields, as_text, mapping, mappings

GSM8K_KEY = re.compile(r"(?:^|\s)#### (-?\d[\d,]{0,30}(?:\.\d{1,30})?)\s*\Z")
BOXED = r"\\boxed(\{(?:[^{}]++|(?1))*+\})"
EXAMPLE_PAIRS = (("instruction", "output"), ("instruction", "response"), ("prompt", "completion"))
COMPLETE_THE_FUNCTION = "Complete this Python function. Reply with the whole function.\n\n"


def translate(fields: Fields) -> list[Fields]:
    """One entry for each case in the row. A row of no known benchmark comes back as it is."""
    if {"prompt", "instruction_id_list", "kwargs"} <= fields.keys():
        return [_ifeval(fields)]
    if {"prompt", "test", "entry_point"} <= fields.keys():
        return [_humaneval(fields)]
    if {"question_id", "turns"} <= fields.keys():
        return _mt_bench(fields)
    if "test_list" in fields and ("text" in fields or "prompt" in fields):
        return [_mbpp(fields)]
    if isinstance(fields.get("paragraphs"), list) and "question" not in fields:
        return list(islice(_squad_article(fields), MAX_CASES + 1))
    if {"context", "question"} <= fields.keys() and "text" in mapping(fields.get("answers")):
        return [_squad(fields, fields["context"])]
    if "stem" in (question := mapping(fields.get("question"))):
        return [fields | {"question": question["stem"], "choices": question.get("choices")}]
    if {"problem", "solution"} <= fields.keys() and (math := _math(fields)):
        return [math]
    if example := _example(fields):
        return [example]
    if "question" in fields and (key := GSM8K_KEY.search(as_text(fields.get("answer")))):
        solution = re.sub("<<[^<>]*>>", "", as_text(fields["answer"]))
        number = float(key[1].replace(",", ""))
        return [{"category": "math", "reference": solution} | fields | {"answer": number}]
    return [fields]


def _ifeval(fields: Fields) -> Fields:
    names, arguments = fields["instruction_id_list"], fields["kwargs"]
    if not (isinstance(names, list) and isinstance(arguments, list)):
        raise InputError("IFEval's instruction_id_list and kwargs must be lists")
    if len(names) != len(arguments):
        raise InputError("IFEval's kwargs must have one entry for each instruction")
    checks: list[JsonValue] = []
    for name, args in zip(map(as_text, names), arguments, strict=True):
        instruction = name.removeprefix("en:")
        checks.append(
            {"type": "ifeval", "instruction": instruction, "args": args or {}}
            if instruction in DEMANDS
            else {"type": "unsupported", "name": name}
        )
    return {
        "id": fields.get("key"),
        "category": "instruction_following",
        "prompt": fields["prompt"],
        "checks": checks,
    }


def _humaneval(fields: Fields) -> Fields:
    code, body = as_text(fields["prompt"]), as_text(fields.get("canonical_solution"))
    return {
        "id": fields.get("task_id"),
        "category": "coding",
        "prompt": COMPLETE_THE_FUNCTION + _fenced(code),
        "reference": body and _fenced(code + body),
        "checks": {
            "type": "python",
            "tests": fields["test"],
            "entry_point": fields["entry_point"],
            "prelude": code,
        },
    }


def _mt_bench(fields: Fields) -> list[Fields]:
    turns, references = fields["turns"], fields.get("reference") or []
    if not (isinstance(turns, list) and isinstance(references, list) and turns):
        raise InputError("MT-Bench's turns and reference must be lists of text")
    first = as_text(fields["question_id"])

    def case_id(turn: int) -> str:
        return f"{first}-{turn + 1}" if turn else first

    return [
        {
            "id": case_id(turn),
            "category": fields.get("category"),
            "prompt": prompt,
            "reference": references[turn] if turn < len(references) else None,
            "follows": case_id(turn - 1) if turn else None,
        }
        for turn, prompt in enumerate(turns[: MAX_CASES + 1])
    ]


def _mbpp(fields: Fields) -> Fields:
    tests, imports = fields["test_list"], fields.get("test_imports") or []
    if not (isinstance(tests, list) and tests and isinstance(imports, list)):
        raise InputError("MBPP's test_list must be a list of assertions")
    task, code = as_text(fields.get("text") or fields.get("prompt")), as_text(fields.get("code"))
    lines = map(as_text, [*imports, fields.get("test_setup_code"), *tests])
    return {
        "id": fields.get("task_id"),
        "category": "coding",
        # Only the tests say what the function is called and what it takes.
        "prompt": f"{task}\n\nIt must pass tests such as:\n{_fenced(as_text(tests[0]))}",
        "reference": code and _fenced(code.replace("\r\n", "\n")),
        "checks": {"type": "python", "tests": "\n".join(lines).replace("\r\n", "\n").strip()},
    }


def _squad_article(fields: Fields) -> Iterator[Fields]:
    for paragraph in mappings(fields["paragraphs"]):
        for entry in mappings(paragraph.get("qas")):
            yield _squad(entry, paragraph.get("context"))


def _squad(entry: Fields, context: JsonValue) -> Fields:
    answers = entry.get("answers")
    is_answerable = bool(answers.get("text") if isinstance(answers, dict) else answers)
    return {
        "id": entry.get("id"),
        "context": context,
        "question": entry.get("question"),
        "answers": answers if is_answerable else "unanswerable",
    }


def _math(fields: Fields) -> Fields | None:
    """MATH, whose keys are LaTeX: 1,-2 is two roots and 5.5 equals 11/2."""
    import regex

    solution = as_text(fields["solution"])
    if not (boxes := regex.findall(BOXED, solution[-2000:])):
        return None
    key = as_text(fields.get("answer")).strip() or boxes[-1][1:-1]
    return {
        "id": fields.get("unique_id") or fields.get("id"),
        "category": fields.get("subject") or fields.get("type") or "math",
        "prompt": fields["problem"],
        "reference": solution,
        "checks": {"type": "math", "value": key},
    }


def _example(fields: Fields) -> Fields | None:
    """Alpaca and the like, whose output is one good answer among many."""
    names = {plain(name): name for name in fields}
    output = next((names[b] for a, b in EXAMPLE_PAIRS if {a, b} <= names.keys()), None)
    if output is None or any(field_of(name) in GRADING_FIELDS for name in fields):
        return None
    return {"reference" if name == output else name: value for name, value in fields.items()}


def _fenced(code: str) -> str:
    return f"```python\n{code.strip()}\n```"
