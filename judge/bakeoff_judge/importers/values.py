"""Python's, numpy's and pandas' values as the plain data that a file would give."""

import datetime
import math
from collections.abc import Mapping
from decimal import Decimal
from uuid import UUID

from pydantic import JsonValue

from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.limits import Budget, check_nesting


def plain_value(value: object, budget: Budget, depth: int = 0) -> JsonValue:
    """NaN, NaT and NA are empty cells."""
    check_nesting(depth)
    budget.spend(1, len(value) if isinstance(value, str) else 0)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, bool | int):
        return value
    if isinstance(value, float | Decimal):
        return _number(float(value))
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "minutes").removesuffix(" 00:00")
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta | UUID):
        return str(value)
    if isinstance(value, Mapping):
        return {_text(str(k)): plain_value(v, budget, depth + 1) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [plain_value(item, budget, depth + 1) for item in value]
    if hasattr(value, "tolist"):
        return plain_value(value.tolist(), budget, depth + 1)
    raise InputError(f"it holds a value of the type {type(value).__name__}; make it text")


def _text(text: str) -> str:
    try:
        return text.encode().decode()
    except UnicodeError:
        raise InputError("its text holds half of a character; remove it") from None


def _number(number: float) -> JsonValue:
    if math.isinf(number):
        raise InputError("a number is infinite; make it text, or empty the cell")
    if math.isnan(number):
        return None
    # One empty cell turns a data frame's column of whole numbers into floats.
    return int(number) if number.is_integer() and abs(number) < 1e15 else number
