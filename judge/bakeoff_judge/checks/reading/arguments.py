"""Expected arguments of a tool call: plain JSON, in which any value may be a rule instead.

{"city": "Paris", "unit": {"$one_of": ["c", "celsius"], "$optional": true}}
"""

import json
import re
from typing import Any

from bakeoff_judge.checks.limits import walk

RULES = {"$one_of": list, "$contains": str, "$any": bool, "$optional": bool}
_PUNCTUATION = re.compile(r"[\s,./_*^-]")


def _is_rule(expected: object) -> bool:
    return isinstance(expected, dict) and not RULES.keys().isdisjoint(expected)


def require_rules(arguments: dict[str, Any]) -> dict[str, Any]:
    if _is_rule(arguments):
        raise ValueError("a rule such as $one_of stands for a value; put it under an argument")
    for node in walk(arguments):
        if isinstance(node, dict) and _is_rule(node):
            for name, value in node.items():
                if not isinstance(value, RULES.get(name, ())):
                    raise ValueError(
                        f"{name!r} is not a rule as written; use $one_of with a list, "
                        "$contains with text, or $any or $optional with true"
                    )
    return arguments


def describe(expected: Any) -> str:
    """As JSON, with its rules in words."""
    if _is_rule(expected):
        words = " or ".join(map(describe, expected.get("$one_of", ())))
        if "$contains" in expected:
            words = f"text with {describe(expected['$contains'])}"
        words = words or ("null" if "$one_of" in expected else "anything")
        return words + " or left out" * _is_optional(expected)
    if isinstance(expected, dict):
        return "{" + ", ".join(f"{key}: {describe(each)}" for key, each in expected.items()) + "}"
    if isinstance(expected, list):
        return f"[{', '.join(map(describe, expected))}]"
    return json.dumps(expected, ensure_ascii=False)


def difference(expected: Any, found: Any, loose: bool = False, path: str = "") -> str | None:
    """The first way in which `found` is not what was expected; None if there is none."""
    if _is_rule(expected):
        fits = _obeys(expected, found, loose)
    elif isinstance(expected, dict) and isinstance(found, dict):
        return _key_difference(expected, found, loose, path and f"{path}.")
    elif isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        pairs = enumerate(zip(expected, found, strict=True))
        differences = (difference(a, b, loose, f"{path}[{index}]") for index, (a, b) in pairs)
        return next(filter(None, differences), None)
    elif isinstance(expected, str) and isinstance(found, str):
        fits = _folded(expected, loose) == _folded(found, loose)
    else:
        fits = expected == found and isinstance(expected, bool) == isinstance(found, bool)
    if fits:
        return None
    return f"{path} = {json.dumps(found, ensure_ascii=False)} in place of {describe(expected)}"


def _key_difference(
    expected: dict[str, Any], found: dict[str, Any], loose: bool, prefix: str
) -> str | None:
    for key, value in expected.items():
        # A strict schema has no optional arguments, so a model leaves one out by writing null.
        if found.get(key) is None and _is_optional(value):
            continue
        if key not in found:
            return f"no {prefix}{key}"
        if problem := difference(value, found[key], loose, prefix + key):
            return problem
    extra = (key for key, value in found.items() if key not in expected and value is not None)
    return next((f"the extra argument {prefix}{key}" for key in extra), None)


def _obeys(rule: dict[str, Any], found: Any, loose: bool) -> bool:
    if "$contains" in rule and not (
        isinstance(found, str) and _folded(rule["$contains"], loose) in _folded(found, loose)
    ):
        return False
    return "$one_of" not in rule or any(
        difference(option, found, loose) is None for option in rule["$one_of"]
    )


def _is_optional(expected: Any) -> bool:
    return _is_rule(expected) and expected.get("$optional") is True


def _folded(text: str, loose: bool) -> str:
    text = text.casefold()
    return _PUNCTUATION.sub("", text).replace("'", '"') if loose else " ".join(text.split())
