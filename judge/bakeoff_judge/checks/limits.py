"""Stated limits on cases and checks, and the guards that refuse a bad check when it is loaded."""

import math
import re
from collections.abc import Iterator
from typing import Any

MAX_CASES = 20_000
MAX_PROMPT_CHARS = 1_000_000
MAX_CHECKS = 50
MAX_FIELDS = 200
MAX_NESTING = 32
MAX_JSON_VALUES = 100_000
MAX_PATTERN_CHARS = 2_000
MAX_REPEATS = 100_000
MAX_ANSWER_CHARS = 1_000_000
MATCH_SECONDS = 1.0
SQL_SECONDS = 4.0
SQL_MEMORY_BYTES = 128 * 2**20
SQL_ROWS = 100_000
MAX_FORMULA_CHARS = 1_000
MATH_SECONDS = 5.0


class CannotGrade(Exception):
    """The check could not be run, through no fault of the answer."""


class Unsure(CannotGrade):
    """The rules cannot tell what the reply commits to, though a reader could."""


class NeedsJudge(CannotGrade):
    """The check is a question for the judge."""


def walk(value: object) -> Iterator[object]:
    """Every value inside JSON data. Raises ValueError past the limits, so cycles end too."""
    pending, seen = [(value, 0)], 0
    while pending:
        item, depth = pending.pop()
        seen += 1
        if depth > MAX_NESTING:
            raise ValueError(f"it is nested more than {MAX_NESTING} levels deep; flatten it")
        if seen > MAX_JSON_VALUES:
            raise ValueError(f"it holds more than {MAX_JSON_VALUES:,} values; shorten it")
        yield item
        if isinstance(item, dict | list | tuple):
            children = item.values() if isinstance(item, dict) else item
            pending.extend((child, depth + 1) for child in children)


def require_bounded(value: object) -> object:
    for item in walk(value):
        if isinstance(item, float) and not math.isfinite(item):
            raise ValueError(f"{item} is not a JSON number; put it in quotes")
    return value


def require_pattern(pattern: str) -> str:
    import regex

    if len(pattern) > MAX_PATTERN_CHARS:
        raise ValueError(f"the pattern is over {MAX_PATTERN_CHARS:,} characters; shorten it")
    # The engine unrolls counted repeats when it compiles, and nested ones multiply.
    counts = re.findall(r"(\)?)\s*\{(\d+)", pattern)
    of_groups = math.prod(max(int(count), 1) for group, count in counts if group)
    of_atoms = sum(int(count) for group, count in counts if not group)
    if of_groups * max(of_atoms, 1) > MAX_REPEATS:
        raise ValueError(f"the pattern repeats over {MAX_REPEATS:,} times; use * or +")
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(f"the pattern {pattern!r} is not valid: {error}") from None
    return pattern


def require_schema(schema: dict[str, Any]) -> dict[str, Any]:
    from jsonschema import Draft202012Validator, SchemaError
    from jsonschema.validators import validator_for

    for node in walk(schema):
        if not isinstance(node, dict):
            continue
        for keyword in ("$ref", "$dynamicRef", "$recursiveRef"):
            if isinstance(target := node.get(keyword), str) and not target.startswith("#"):
                raise ValueError(
                    f"the schema refers to {target!r}, and nothing is fetched; "
                    "put that schema under $defs"
                )
        if isinstance(pattern := node.get("pattern"), str):
            require_pattern(pattern)
        if isinstance(patterns := node.get("patternProperties"), dict):
            for pattern in patterns:
                require_pattern(pattern)
    if not isinstance(schema.get("$schema", ""), str):
        raise ValueError("the schema's $schema must be text")
    try:
        validator: Any = validator_for(schema, Draft202012Validator)
        validator.check_schema(schema, format_checker=None)
    except SchemaError as error:
        raise ValueError(f"the schema is not valid at {error.json_path}: {error.message}") from None
    return schema
