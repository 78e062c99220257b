"""The shapes that built-in cases take, and their room to answer."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from bakeoff_judge.checks.spec import Check, ChoiceCheck, NumberCheck, PythonCheck
from bakeoff_judge.suite import Case

# Token caps. A cap costs time only when a model rambles or loops, while one that cuts a right
# answer gives a wrong figure, so each is several times what a plain right answer needs.
BRIEF = 384
WORKED = 1024
LONG = 2048
ROOM = (WORKED, LONG, LONG)  # for each level of a generated case


@dataclass(frozen=True)
class Task:
    prompt: str
    reference: str
    checks: Sequence[Check] = ()
    max_tokens: int = BRIEF

    def as_case(self, case_id: str, category: str) -> Case:
        return Case(
            id=case_id,
            category=category,
            prompt=self.prompt,
            reference=self.reference,
            checks=tuple(self.checks),
            max_tokens=self.max_tokens,
        )


def named(category: str, tasks: Iterable[tuple[str, Task]]) -> Iterator[Case]:
    return (task.as_case(f"{category.partition('_')[0]}-{name}", category) for name, task in tasks)


def number_task(question: str, key: int, max_tokens: int = WORKED) -> Task:
    return Task(
        f"{question}\n\nKeep any working short, and end with 'Answer:' and the number.",
        f"Answer: {key}",
        [NumberCheck(value=key)],
        max_tokens,
    )


def choice_task(question: str, key: str, options: Sequence[str], max_tokens: int = WORKED) -> Task:
    return Task(
        f"{question}\n\nKeep any reasoning short, and end with 'Answer:' and your answer.",
        f"Answer: {key}",
        [ChoiceCheck(value=key, options=tuple(options))],
        max_tokens,
    )


def code_task(demand: str, solution: str, tests: str, max_tokens: int = WORKED) -> Task:
    """`demand` continues "a function that"; the solution's first line gives the signature."""
    solution = solution.strip()
    signature = solution.partition("\n")[0].removeprefix("def ").removesuffix(":")
    return Task(
        f"Write a Python function `{signature}` that {demand}\n\n"
        "Use no imports. Reply with the code only, in one code block.",
        f"```python\n{solution}\n```",
        [PythonCheck(tests=tests.strip(), entry_point=signature.partition("(")[0])],
        max_tokens,
    )
