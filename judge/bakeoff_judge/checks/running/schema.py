"""JSON Schema validation that fetches nothing and always ends."""

import json
import time
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

from bakeoff_judge.checks.base import shorten
from bakeoff_judge.checks.limits import MATCH_SECONDS, CannotGrade
from bakeoff_judge.checks.running.patterns import search


def schema_problem(schema: dict[str, Any], value: Any) -> str | None:
    from jsonschema import Draft202012Validator, _keywords, _legacy_keywords, _utils
    from jsonschema.exceptions import UnknownType
    from jsonschema.validators import extend, validator_for
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    # jsonschema matches patterns with `re`, which cannot be stopped, in these modules.
    for module in (_keywords, _legacy_keywords, _utils):
        vars(module)["re"] = SimpleNamespace(search=lambda *args: search(*args) is not None)
    base = validator_for(schema, Draft202012Validator)
    deadline = time.thread_time() + MATCH_SECONDS

    def timed(keyword: Callable[..., Any]) -> Callable[..., Any]:
        def run(*args: Any) -> Any:
            if time.thread_time() > deadline:
                raise CannotGrade(f"the schema ran for over {MATCH_SECONDS:g} s; simplify it")
            return keyword(*args)

        return run

    keywords = {**base.VALIDATORS, "uniqueItems": _unique_items}
    keywords = {name: timed(keyword) for name, keyword in keywords.items()}
    validator = extend(base, keywords)  # type: ignore[no-untyped-call]
    try:
        errors = validator(_without_dialect(schema), registry=Registry()).iter_errors(value)
        error = next(errors, None)
    except (Unresolvable, RecursionError, UnknownType, OverflowError) as failure:
        raise CannotGrade(f"the schema cannot be applied: {shorten(str(failure))}") from None
    return f"at {error.json_path}: {shorten(error.message, 160)}" if error else None


def _without_dialect(schema: Any) -> Any:
    """On meeting `$schema`, jsonschema goes back to its own validator, which has no time limit."""
    if isinstance(schema, list):
        return [_without_dialect(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: _without_dialect(item)
        for key, item in schema.items()
        if not (key == "$schema" and isinstance(item, str))
    }


def _unique_items(_: Any, unique: bool, instance: Any, __: Any) -> Iterator[Exception]:
    """jsonschema compares every pair of objects."""
    from jsonschema import ValidationError

    if unique and isinstance(instance, list):
        items = json.loads(json.dumps(instance), parse_int=float)
        if len({json.dumps(item, sort_keys=True) for item in items}) < len(items):
            yield ValidationError("its items are not unique")
