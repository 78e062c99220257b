"""From a case's `expected` value to the check that suits it."""

import json
import re

from pydantic import JsonValue

from bakeoff_judge.checks.spec import Check, ChoiceCheck, JsonCheck, NumberCheck

MAX_LABEL_WORDS = 6
MAX_LABELS = 100


def check_for(expected: JsonValue, prompt: str) -> Check | None:
    """None for prose, which only a judge can compare."""
    if isinstance(expected, bool):
        return ChoiceCheck(value="yes" if expected else "no")
    if isinstance(expected, int | float):
        return NumberCheck(value=expected)
    if not isinstance(expected, str):
        return JsonCheck(value=expected)
    text = expected.strip()
    if re.fullmatch(r"-?\d{1,15}(\.\d{1,2})?", text):
        return NumberCheck(value=float(text) if "." in text else int(text))
    if text.startswith(("{", "[")):
        return JsonCheck(value=json.loads(text))
    if len(text.split()) > MAX_LABEL_WORDS or len(text) > 80:
        return None
    return ChoiceCheck(value=text)
