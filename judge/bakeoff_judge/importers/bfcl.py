"""The Berkeley Function Calling Leaderboard's files, whose keys lie in a file of their own."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from pydantic import JsonValue

from bakeoff_judge.checks.limits import require_bounded
from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.source import Fields, Row, as_text, at, mapping, mappings, quoted

KEYS_FOLDER = "possible_answer"
_JSON_TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}
_JSON_TYPES |= {
    name: name for name in ("object", "number", "array", "string", "integer", "boolean")
}
_SINGLE_TURN = "use its simple_python, multiple, parallel, irrelevance or live files"
# These run BFCL's own programs, or have keys in another language's notation.
_UNREAD = re.compile(r"multi_turn|memory|web_search|(simple_)?java|live_relevance")


def with_keys(rows: Iterable[Row]) -> Iterator[Row]:
    """Rows of questions and of keys become cases. Any other row passes as it is."""
    questions: list[Row] = []
    keys: dict[str, JsonValue] = {}
    for row in rows:
        if row.fields.keys() == {"id", "ground_truth"}:
            keys[as_text(row.fields["id"])] = row.fields["ground_truth"]
        elif _is_question(row.fields):
            questions.append(row)
        else:
            yield row
    if keys and not questions:
        raise InputError(f"it holds keys but no questions; give the file above {KEYS_FOLDER}/")
    for row in questions:
        with at(row.place):
            case = _case(row.fields, keys)
        yield replace(row, fields=case)


def _is_question(fields: Fields) -> bool:
    turns = fields.get("question")
    is_nested = isinstance(turns, list) and all(isinstance(turn, list) for turn in turns)
    return is_nested and "id" in fields and ("function" in fields or "involved_classes" in fields)


def _case(fields: Fields, keys: dict[str, JsonValue]) -> Fields:
    case_id, turns = as_text(fields["id"]), fields["question"]
    category = re.sub(r"_\d[\d-]*\Z", "", case_id)
    if _UNREAD.match(category):
        raise InputError(f"BFCL's {category} cases cannot be graded here; {_SINGLE_TURN}")
    if not (isinstance(turns, list) and len(turns) == 1):
        raise InputError("its question must be one list of messages, inside a list")
    key = fields.get("ground_truth") or keys.get(case_id)
    try:
        require_bounded([fields, key])
    except ValueError as error:
        raise InputError(str(error)) from None
    checks: list[JsonValue] = [
        {
            "type": "tool_call",
            "name": _name(name),
            "arguments": _expected(mapping(arguments)),
            "ignore_punctuation": True,
        }
        for call in mappings(key)
        for name, arguments in call.items()
    ]
    if not checks and "irrelevance" not in category:
        raise InputError(
            f"BFCL keeps its key in {KEYS_FOLDER}/, in a file of the same name; put that folder "
            "beside this file, or for an upload put the lines of both in one file"
        )
    return {
        "id": case_id,
        "category": category,
        "messages": turns[0],
        "tools": [_tool(function) for function in mappings(fields.get("function"))],
        "checks": checks or [{"type": "no_tool_call"}],
    }


def _name(name: JsonValue) -> str:
    """OpenAI's API allows no dot in a name, and BFCL makes the same change for it."""
    return as_text(name).replace(".", "_")


def _tool(function: Fields) -> Fields:
    schema = _schema(mapping(function.get("parameters")))
    return {"function": function | {"name": _name(function.get("name")), "parameters": schema}}


def _schema(stated: Fields) -> Fields:
    """BFCL names types as Python does."""
    schema = dict(stated)
    if isinstance(kind := stated.get("type"), str):
        if kind not in _JSON_TYPES:
            raise InputError(f"{quoted(kind)} is not a type; use {', '.join(_JSON_TYPES)}")
        schema["type"] = _JSON_TYPES[kind]
    if "items" in stated:
        schema["items"] = _schema(mapping(stated["items"]))
    if "properties" in stated:
        properties = mapping(stated["properties"]).items()
        schema["properties"] = {name: _schema(mapping(part)) for name, part in properties}
    return schema


def _expected(value: JsonValue) -> JsonValue:
    """Each name in an object has a list of accepted values."""
    if isinstance(value, dict):
        return {name: _accepted(options) for name, options in value.items()}
    return [_expected(item) for item in value] if isinstance(value, list) else value


def _accepted(options: JsonValue) -> JsonValue:
    """Among them, "" means that it may be left out."""
    if not isinstance(options, list):
        return options
    values = [_expected(option) for option in options if option != ""]
    if len(values) < len(options):
        return {"$one_of": values or [""], "$optional": True}
    return values[0] if len(values) == 1 else {"$one_of": values}
