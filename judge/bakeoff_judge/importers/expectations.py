"""Keys that need more than the `expected` shorthand: several answers, queries and labels."""

import re
from collections.abc import Sequence
from contextlib import suppress

from pydantic import JsonValue

from bakeoff_judge.across_cases import MAX_LABELS
from bakeoff_judge.checks.reading.options import fold
from bakeoff_judge.checks.reading.queries import is_query
from bakeoff_judge.checks.shorthand import MAX_LABEL_CHARS, MAX_LABEL_WORDS, check_for
from bakeoff_judge.checks.spec import AbstainsCheck, Check
from bakeoff_judge.importers.columns import field_of, plain
from bakeoff_judge.importers.contents import separated, unpacked
from bakeoff_judge.importers.source import Fields, as_text

MAX_ACCEPTED = 200
MAX_ACCEPTED_CHARS = 300
MAKES_TABLES = re.compile(r"\bcreate\s+(?:temp\w*\s+)?(?:table|view)\b[^;]*;?", re.I)
_FILLS_TABLES = re.compile(r"\binsert\s+into\b", re.I)
_OPENS_QUERY = re.compile(r"(?:select|with)\s", re.I)


def accepted_answers(key: JsonValue, column: str, question: str) -> list[JsonValue] | None:
    """None where the column's name leaves it to the `expected` shorthand what a list means."""
    is_plural = field_of(column) == "accepted" or plain(column).endswith("answers")
    is_plural |= plain(column) in ("ideal", "target", "targets") and isinstance(key, list)
    value = unpacked(key)
    if isinstance(value, dict) and isinstance(aliases := value.get("aliases"), list):
        value = [value.get("value"), *aliases]
    elif isinstance(value, dict) and is_plural:
        value = value.get("text")
    elif isinstance(value, str) and is_plural:
        items = separated(value)
        value = [*items] if all(map(is_short, items)) else [value]
    elif not is_plural or "json" in question.lower():
        return None
    if not isinstance(value, list):
        return None
    answers = [
        answer.get("text", answer) if isinstance(answer, dict) else answer for answer in value
    ]
    return None if any(isinstance(answer, list | dict) for answer in answers) else answers


def one_of(answers: Sequence[JsonValue]) -> Fields:
    distinct: dict[str, JsonValue] = {}
    for answer in answers:
        if text := as_text(answer).strip():
            distinct.setdefault(fold(text).rstrip("."), answer)
    texts = [as_text(answer).strip() for answer in distinct.values()]
    if len(texts) < 2:
        return {"expected": next(iter(distinct.values()), None)}
    if len(texts) > MAX_ACCEPTED or not any(map(is_short, texts)):
        return {"reference": "Any one of these is right:\n" + "\n".join(f"- {t}" for t in texts)}
    value, *also = (text for text in texts if len(text) <= MAX_ACCEPTED_CHARS)
    return {"checks": [{"type": "choice", "value": value, "also": [*also]}]}


def is_short(text: str) -> bool:
    return len(text) <= MAX_LABEL_CHARS and len(text.split()) <= MAX_LABEL_WORDS


def says_no_answer(key: JsonValue) -> bool:
    return isinstance(_check_alone(key), AbstainsCheck)


def _check_alone(key: JsonValue) -> Check | None:
    """A key that is at fault is refused later, with its row."""
    with suppress(ValueError):
        return check_for(key, "") if isinstance(key, str) and key.strip() else None
    return None


def citing(cited: JsonValue, key: Fields) -> list[JsonValue]:
    """A case with a check is not judged, so a key in prose needs one of its own."""
    sources = accepted_answers(cited, "answers", "") or ([cited] if cited else [])
    checks: list[JsonValue] = [{"type": "cites", "value": sources}] if sources else []
    answer = key.get("reference") or key.get("expected")
    if checks and answer and isinstance(answer, str) and not _check_alone(answer):
        checks.append({"type": "rubric", "value": f"The reply agrees with this: {answer}"})
    return checks


def query_key(key: JsonValue, column: str, setup: str) -> Fields | None:
    """With no rows, every query gives the same result, so the judge compares long ones."""
    query = as_text(key).strip()
    is_likely = setup or "sql" in plain(column) or plain(column).endswith("query")
    if not (is_query(query) or (is_likely and _OPENS_QUERY.match(query))):
        return None
    if not _FILLS_TABLES.search(setup):
        return {"expected" if is_short(query) and is_query(query) else "reference": query}
    return {"reference": query, "checks": [{"type": "sql", "value": query, "setup": setup}]}


def label_set(keys: Sequence[JsonValue], texts: Sequence[JsonValue]) -> list[str]:
    """The few labels that a column sorts texts into, unless the texts state them already."""
    labels: dict[str, str] = {}
    for key in keys:
        label = " ".join(as_text(key).split())
        labels.setdefault(fold(label), label)
        if len(labels) > MAX_LABELS or not is_short(label) or not re.match(r"[^\W\d]", label):
            return []
    if not 2 <= len(labels) <= len(keys) / 2:
        return []
    sample = [fold(as_text(text)) for text in texts[:50]]
    named = sum(all(label in text for label in labels) for text in sample)
    return [] if 2 * named > len(sample) else [labels[name] for name in sorted(labels)]
