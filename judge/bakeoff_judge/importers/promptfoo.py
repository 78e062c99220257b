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
        found.append({"type": "unsupported", "name": "promptfoo's __threshold"})
    return found


def ignored(fields: Fields) -> list[str]:
    used = ("__expected", "__prefix", "__suffix", "__threshold")
    return [name for name in fields if is_promptfoo(name) and not name.lower().startswith(used)]


def _check(text: str) -> JsonValue:
    parts = ASSERTION.fullmatch(text)
    kind, value = (parts[2], (parts[4] or "").strip()) if parts else ("", "")
    negate = bool(parts and parts[1])
    unsupported: JsonValue = {"type": "unsupported", "name": f"promptfoo's {text[:200]}"}
    if "{{" in text or value.startswith("file://"):
        return unsupported
    exact: Fields = {"value": value, "case_sensitive": True, "negate": negate}
    if value and (contains := CONTAINS.fullmatch(kind)):
        if contains[2]:
            items = re.findall(r'\s*(?:"([^"]*)"|([^,]+))', value)
            texts: list[JsonValue] = [t for item in items if (t := "".join(item).strip())]
            exact |= {"value": texts, "mode": contains[2]}
        return exact | {"type": "contains", "case_sensitive": not contains[1]}
    if value and kind == "starts-with":
        return exact | {"type": "contains", "where": "start"}
    if value and kind == "equals":
        return exact | {"type": "equals"}
    if value and kind == "regex":
        return {"type": "regex", "value": value, "negate": negate}
    if kind in ("is-json", "contains-json") and not negate:
        schema = parse_yaml(value) if value else None
        return {"type": "json", "json_schema": schema, "alone": kind == "is-json"}
    # A bare word, such as "python", is more likely an answer than an assertion with no value.
    if OTHER_TYPES.fullmatch(kind) and not text.isalpha():
        return unsupported
    return {"type": "equals", "value": text, "case_sensitive": True}
