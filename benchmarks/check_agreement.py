"""How often the checks agree with published labels, through the importers that users go through.

python benchmarks/check_agreement.py DATA_FOLDER
"""

import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from bakeoff_judge.checks.grading import grade_answer
from bakeoff_judge.importers.reading import read_suite
from bakeoff_judge.suite import Case


class Labelled(NamedTuple):
    name: str
    case: Case
    answer: str
    label: bool


def rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def cases(path: Path) -> tuple[Case, ...]:
    return read_suite(path.name, path.read_bytes()).cases


def gsm8k(data: Path) -> Iterator[Labelled]:
    solutions = rows(data / "gsm8k_model_solutions.jsonl")
    for case, row in zip(cases(data / "gsm8k_test.jsonl"), solutions, strict=False):
        for model, given in row.items():
            if isinstance(given, dict):
                yield Labelled(f"{case.id} {model}", case, given["solution"], given["is_correct"])


def bbh(data: Path) -> Iterator[Labelled]:
    for row in rows(data / "bbh_outputs.jsonl"):
        native = json.dumps({"examples": [{"input": row["question"], "target": row["target"]}]})
        (case,) = read_suite("bbh.json", native.encode()).cases
        yield Labelled(f"{row['task']} {row['row']}", case, row["prediction"], row["is_correct"])


def ifeval_prompts(data: Path) -> Iterator[Labelled]:
    results = rows(data / "ifeval_qwen2.5-7b_strict_results.jsonl")
    for case, row in zip(cases(data / "ifeval_input_data.jsonl"), results, strict=True):
        yield Labelled(case.id, case, row["response"], row["follow_all_instructions"])


def ifeval_instructions(data: Path) -> Iterator[Labelled]:
    results = rows(data / "ifeval_qwen2.5-7b_strict_results.jsonl")
    for case, row in zip(cases(data / "ifeval_input_data.jsonl"), results, strict=True):
        for check, label in zip(case.checks, row["follow_instruction_list"], strict=True):
            alone = case.model_copy(update={"checks": (check,)})
            yield Labelled(case.id, alone, row["response"], label)


def humaneval_gpt4(data: Path) -> Iterator[Labelled]:
    solutions = rows(data / "humaneval_gpt4_solutions.jsonl")
    for case, row in zip(cases(data / "humaneval.jsonl"), solutions, strict=True):
        yield Labelled(row["task_id"], case, row["solution"], row["is_solved"])


def humaneval_references(data: Path) -> Iterator[Labelled]:
    path = data / "humaneval.jsonl"
    for case, row in zip(cases(path), rows(path), strict=True):
        yield Labelled(row["task_id"], case, row["canonical_solution"], True)


def math500_solutions(data: Path) -> Iterator[Labelled]:
    path = data / "formats" / "math500.json"
    for case, row in zip(cases(path), json.loads(path.read_bytes()), strict=True):
        yield Labelled(row["unique_id"], case, row["solution"], True)


def math500_qwen3(data: Path) -> Iterator[Labelled]:
    answers = rows(data / "math500_qwen3.jsonl")
    for case, row in zip(cases(data / "formats" / "math500.json"), answers, strict=True):
        yield Labelled(case.id, case, row["answer"], row["is_correct"])


def math500_keys_alone(data: Path) -> Iterator[Labelled]:
    """With no problem to say how each key is meant."""
    for row in rows(data / "math500_qwen3.jsonl"):
        case = case_from_file({"prompt": "Solve it.", "expected": row["expected"]})
        yield Labelled(f"{row['row']} {row['expected']}", case, row["answer"], row["is_correct"])


def misgrades(data: Path) -> Iterator[Labelled]:
    """Replies that other graders are known to misgrade."""
    for number, row in enumerate(rows(data / "misgrades.jsonl"), 1):
        fields = {"prompt": row["prompt"], "expected": row.get("expected")}
        case = case_from_file(fields | {"checks": row.get("check")}, *row.get("other_rows", ()))
        yield Labelled(f"{number} {row['kind']}", case, row["answer"], row["should_pass"])


def case_from_file(*fields: dict[str, Any]) -> Case:
    """The first row's."""
    return read_suite("rows.jsonl", "\n".join(map(json.dumps, fields)).encode()).cases[0]


SETS: tuple[Callable[[Path], Iterator[Labelled]], ...] = (
    gsm8k,
    bbh,
    ifeval_prompts,
    ifeval_instructions,
    humaneval_gpt4,
    humaneval_references,
    math500_solutions,
    math500_qwen3,
    math500_keys_alone,
    misgrades,
)


def disagreements(answers: list[Labelled]) -> dict[str, str]:
    """Each answer whose grade is not its label, ungraded ones included, with the reason."""
    graded = ((item, grade_answer(item.case, item.answer)) for item in answers)
    return {
        item.name: f"labelled {item.label}, graded {result.passed}: {result.reason}"
        for item, result in graded
        if result.passed is not item.label
    }


def main() -> None:
    for read in SETS:
        answers = list(read(Path(sys.argv[1])))
        different = disagreements(answers)
        print(f"{read.__name__}: {len(answers) - len(different)} of {len(answers)} agree")
        for name, why in different.items():
            print(f"  {name}: {why}")


if __name__ == "__main__":
    main()
