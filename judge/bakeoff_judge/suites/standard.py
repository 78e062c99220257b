"""The larger suite: generated families at three levels, and written cases from the TOML files."""

import tomllib
from collections.abc import Callable, Iterable, Iterator
from importlib.resources import files
from itertools import chain
from typing import Any

from pydantic import TypeAdapter

from bakeoff_judge.checks.spec import Check
from bakeoff_judge.suite import Case
from bakeoff_judge.suites import (
    instructions,
    math_problems,
    puzzles,
    structures,
    traces,
    translated,
)
from bakeoff_judge.suites.dice import Dice
from bakeoff_judge.suites.tasks import LONG, Task, code_task, named

LEVELS = ("easy", "medium", "hard")
CHECKS = TypeAdapter(list[Check])


def cases() -> Iterator[Case]:
    programs = ((name, code_task(**entry, max_tokens=LONG)) for name, entry in _entries("coding"))
    yield from named("reasoning", _generated(puzzles.FAMILIES))
    yield from named("coding", chain(programs, _generated(traces.FAMILIES)))
    yield from named("instruction_following", _generated(instructions.FAMILIES))
    yield from named("structured_output", _generated(structures.FAMILIES))
    yield from named("math", _generated(math_problems.FAMILIES))
    yield from named("multilingual", chain(translated.tasks(), _written("multilingual")))
    yield from named("open", _written("open"))


def _generated(families: Iterable[Callable[[Dice, int], Task]]) -> Iterator[tuple[str, Task]]:
    # Each case is seeded by its name, so a change to one family moves no other.
    for family in families:
        for level, word in enumerate(LEVELS):
            name = f"{family.__name__.replace('_', '-')}-{word}"
            yield name, family(Dice(name), level)


def _written(file: str) -> Iterator[tuple[str, Task]]:
    for name, entry in _entries(file):
        checks = CHECKS.validate_python(entry.get("checks", []))
        yield name, Task(entry["prompt"], entry["reference"], checks)


def _entries(file: str) -> Iterable[tuple[str, dict[str, Any]]]:
    return tomllib.loads(files(__package__).joinpath(f"{file}.toml").read_text("utf-8")).items()
