"""The JSON in a reply."""

import json
import re
from collections.abc import Iterator
from typing import Any, NoReturn

from bakeoff_judge.checks.limits import (
    require_bounded,
)
from bakeoff_judge.checks.reading.lazy import lazy
from bakeoff_judge.checks.reading.prose import fenced_blocks, unfence

_OPENING = lazy(r"\{|\[(?! ?(?!true|false|null)[A-Za-z])")
_JSON_TOKEN = lazy(r'"(?:[^"\\\n]|\\.)*+"?|[{}\[\]]')
_PROGRAM = lazy(r"^ {0,8}(?:def |import |function |print\(|console\.log\()", re.M)


def parse_json(text: str) -> Any:
    """Raises ValueError for all that is not strict JSON within the limits."""

    def refuse(constant: str) -> NoReturn:
        raise ValueError(f"{constant} is not JSON")

    try:
        return require_bounded(json.loads(text, parse_constant=refuse))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def json_texts(answer: str, alone: bool) -> list[str]:
    whole = unfence(answer)
    if alone or re.fullmatch(r'"[^\n]*"|[-\d.]+|true|false|null', whole):
        return [whole]
    blocks = [
        block
        for language, block in fenced_blocks(answer)
        if language == "json" or (not language and block.lstrip().startswith(("{", "[")))
    ]
    return blocks or list(_bracketed(answer))


def follows_a_program(answer: str, text: str) -> bool:
    before = answer[: max(answer.rfind(text.strip()), 0)]
    return any(_PROGRAM.search(block) for _, block in fenced_blocks(before))


def _bracketed(text: str) -> Iterator[str]:
    """Outermost brackets only, so that a valid part cannot stand in for a broken whole."""
    position = 0
    while opening := _OPENING.search(text, position):
        depth, position = 0, len(text)
        for token in _JSON_TOKEN.finditer(text, opening.start()):
            depth += (token[0] in "{[") - (token[0] in "}]")
            if not depth:
                position = token.end()
                break
        yield text[opening.start() : position]
