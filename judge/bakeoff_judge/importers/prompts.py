"""What the model is sent for a row: its prompt, with the passages and options that go with it."""

import json
import re

from pydantic import JsonValue

from bakeoff_judge.importers.columns import HEADINGS, field_of, plain
from bakeoff_judge.importers.contents import unpacked
from bakeoff_judge.importers.layout import Layout
from bakeoff_judge.importers.source import Fields, as_text

ASK_TO_CITE = "Cite the source of your answer, in square brackets."
MAY_ABSTAIN = "If the text does not give the answer, say so."


def with_passages(prompt: str, fields: Fields, layout: Layout) -> str:
    shown = {name: text for name in layout.before if (text := _passage(fields[name]))}
    if len(shown) > 1 or any(plain(name) in HEADINGS for name in shown):
        # Several need their names to be told apart.
        before = [_headed(name, text) for name, text in shown.items()]
    else:
        before = list(shown.values())
    return joined(*before, prompt, *(_passage(fields[name]) for name in layout.after))


def joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def ask_for_label(column: str, labels: list[str]) -> str:
    what = "" if field_of(column) else f"Give the {' '.join(column.split())} for the user's text. "
    return f"{what}Reply with one of these and nothing else:\n- " + "\n- ".join(labels)


def ask_for_fields(labels_by_field: dict[str, list[str]], question: str) -> str:
    """Nothing, where the user has asked already."""
    if re.search("json", question, re.I) and all(name in question for name in labels_by_field):
        return ""
    lines = (
        f"- {_json(name)}" + (f": one of {', '.join(map(_json, labels))}" if labels else "")
        for name, labels in labels_by_field.items()
    )
    ask = "Reply with one JSON object that has exactly these keys, with null for a missing value:"
    return "\n".join([ask, *lines])


def _passage(cell: JsonValue) -> str:
    value = unpacked(cell)
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return joined(*(f"[{n}] {as_text(item).strip()}" for n, item in enumerate(value, 1)))
    return as_text(cell).strip()


def _headed(name: str, text: str) -> str:
    heading = " ".join(name.replace("_", " ").split())
    return heading[:1].upper() + heading[1:] + (":\n" if "\n" in text else ": ") + text


def _json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
