"""Every check that a case can carry."""

from typing import Annotated

from pydantic import Field

from bakeoff_judge.checks.base import Json, quote, shorten
from bakeoff_judge.checks.kinds.abstains import AbstainsCheck
from bakeoff_judge.checks.kinds.choice import ChoiceCheck
from bakeoff_judge.checks.kinds.cites import CitesCheck
from bakeoff_judge.checks.kinds.contains import ContainsCheck
from bakeoff_judge.checks.kinds.count import CountCheck
from bakeoff_judge.checks.kinds.csv import CsvCheck
from bakeoff_judge.checks.kinds.equals import EqualsCheck
from bakeoff_judge.checks.kinds.function import FunctionCheck
from bakeoff_judge.checks.kinds.ifeval import IfevalCheck
from bakeoff_judge.checks.kinds.json import JsonCheck
from bakeoff_judge.checks.kinds.language import LanguageCheck
from bakeoff_judge.checks.kinds.letter_case import LetterCaseCheck
from bakeoff_judge.checks.kinds.math import MathCheck
from bakeoff_judge.checks.kinds.number import NumberCheck
from bakeoff_judge.checks.kinds.python import PythonCheck
from bakeoff_judge.checks.kinds.regex import RegexCheck
from bakeoff_judge.checks.kinds.rubric import RubricCheck
from bakeoff_judge.checks.kinds.sql import SqlCheck
from bakeoff_judge.checks.kinds.tool_call import NoToolCallCheck, ToolCallCheck
from bakeoff_judge.checks.kinds.unsupported import UnsupportedCheck

__all__ = [
    "NOT_SHARED",
    "AbstainsCheck",
    "Check",
    "ChoiceCheck",
    "CitesCheck",
    "ContainsCheck",
    "CountCheck",
    "CsvCheck",
    "EqualsCheck",
    "FunctionCheck",
    "IfevalCheck",
    "Json",
    "JsonCheck",
    "LanguageCheck",
    "LetterCaseCheck",
    "MathCheck",
    "NoToolCallCheck",
    "NumberCheck",
    "PythonCheck",
    "RegexCheck",
    "RubricCheck",
    "SqlCheck",
    "ToolCallCheck",
    "UnsupportedCheck",
    "describe_check",
    "quote",
    "shorten",
]

# What a shared run has in place of private text, a check included.
NOT_SHARED = "(not shared)"

Check = Annotated[
    NumberCheck
    | ChoiceCheck
    | EqualsCheck
    | ContainsCheck
    | RegexCheck
    | JsonCheck
    | CsvCheck
    | PythonCheck
    | LanguageCheck
    | IfevalCheck
    | CountCheck
    | LetterCaseCheck
    | ToolCallCheck
    | NoToolCallCheck
    | SqlCheck
    | MathCheck
    | AbstainsCheck
    | CitesCheck
    | RubricCheck
    | FunctionCheck
    | UnsupportedCheck,
    Field(discriminator="type"),
]


def describe_check(check: Check) -> str:
    if isinstance(check, UnsupportedCheck):
        if check.name == NOT_SHARED:
            return "a check that was not shared"
        return f"ungraded: {check.demand} cannot be run"
    return f"expects {check.demand}"
