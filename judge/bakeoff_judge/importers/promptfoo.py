"""The columns of promptfoo's test CSVs that start with two underscores."""

import re

from pydantic import JsonValue

from bakeoff_judge.importers.columns import is_promptfoo
from bakeoff_judge.importers.documents import parse_yaml
from bakeoff_judge.importers.source import Fields, as_text

ASSERTION = re.compile(r"(not-)?([a-z][a-z0-9-]*)(\([\d.]+\))?(?::(.*))?", re.DOTALL)
CONTAINS = re.compile("(i?)contains(?:-(all|any))?")
# Any other text, such as "note: none", is what promptfoo compares the whole reply with.
OTHER_TYPES = re.compile(
    "fn|eval|javascript|python|ruby|file|webhook|grade|llm-rubric|g-eval|factuality|similar"
    "|answer-relevance|classifier|moderation|guardrails|levenshtein|bleu|gleu|meteor|rouge-n"
    "|cost|latency|perplexity|perplexity-score|finish-reason|word-count|pi|select-best|max-score"
    "|(is|contains)-(json|html|xml|sql|refusal)|is-valid-.+|(model-graded|context|trace|tool)-.+"
    "|conversation-relevance|search-rubric|starts-with"
)


def surround(prompt: str, fields: Fields) -> str:
    return as_text(fields.get("__prefix")) + prompt + as_text(fields.get("__suffix"))


def checks(fields: Fields) -> list[JsonValue]:
    found = [
        _check(text)
        for name, value in fields.items()
        if name.lower().startswith("__expected") and (text := as_text(value).strip())
    ]
    if found and as_text(fields.get("__threshold")):
        found.append(unsupported("__threshold"))
    return found


def ignored(fields: Fields) -> list[str]:
    used = ("__expected", "__prefix", "__suffix", "__threshold")
    return [name for name in fields if is_promptfoo(name) and not name.lower().startswith(used)]


def _check(text: str) -> JsonValue:
    parts = ASSERTION.fullmatch(text)
    kind, value = (parts[2], (parts[4] or "").strip()) if parts else ("", "")
    if "{{" in text:
        return unsupported(text)
    if check := assertion_check(kind, value, negate=bool(parts and parts[1])):
        return check
    # A bare word, such as "python", is more likely an answer than an assertion with no value.
    if value.startswith("file://") or (OTHER_TYPES.fullmatch(kind) and not text.isalpha()):
        return unsupported(text)
    return {"type": "equals", "value": text, "case_sensitive": True}


def assertion_check(kind: str, value: JsonValue, negate: bool) -> Fields | None:
    """None where there is no check of that meaning."""
    text = as_text(value)
    if text.startswith("file://"):
        return None
    if kind in ("is-json", "contains-json") and not negate:
        schema = parse_yaml(value) if value and isinstance(value, str) else value or None
        return {"type": "json", "json_schema": schema, "alone": kind == "is-json"}
    if not text:
        return None
    exact: Fields = {"value": text, "case_sensitive": True, "negate": negate}
    if contains := CONTAINS.fullmatch(kind):
        if contains[2]:
            items = re.findall(r'\s*(?:"([^"]*)"|([^,]+))', text)
            texts: list[JsonValue] = [t for item in items if (t := "".join(item).strip())]
            exact |= {"value": value if isinstance(value, list) else texts, "mode": contains[2]}
        return exact | {"type": "contains", "case_sensitive": not contains[1]}
    if kind == "starts-with":
        return exact | {"type": "contains", "where": "start"}
    if kind == "equals" and isinstance(value, dict | list):
        return None if negate else {"type": "json", "value": value, "alone": True}
    if kind == "equals":
        return exact | {"type": "equals"}
    if kind in ("llm-rubric", "grade") and not negate:
        return {"type": "rubric", "value": text}
    if kind == "regex":
        return {"type": "regex", "value": text, "negate": negate}
    return None


def unsupported(name: str) -> Fields:
    return {"type": "unsupported", "name": f"promptfoo's {name[:200]}"}
