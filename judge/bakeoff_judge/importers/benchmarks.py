"""Rows of public benchmarks' own files, recognised by their fields and given ours."""

import re

from pydantic import JsonValue

from bakeoff_judge.checks.instructions import DEMANDS
from bakeoff_judge.checks.limits import MAX_CASES
from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.source import Fields, as_text

GSM8K_KEY = re.compile(r"(?:^|\s)#### (-?\d[\d,]{0,30}(?:\.\d{1,30})?)\s*\Z")
COMPLETE_THE_FUNCTION = "Complete this Python function. Reply with the whole function.\n\n"


def translate(fields: Fields) -> list[Fields]:
    """One entry for each case in the row. A row of no known benchmark comes back as it is."""
    if {"prompt", "instruction_id_list", "kwargs"} <= fields.keys():
        return [_ifeval(fields)]
    if {"prompt", "test", "entry_point"} <= fields.keys():
        return [_humaneval(fields)]
    if {"question_id", "turns"} <= fields.keys():
        return _mt_bench(fields)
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


def _fenced(code: str) -> str:
    return f"```python\n{code.strip()}\n```"
