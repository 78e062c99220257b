"""Which column of a user's file fills which field of a case."""

import difflib
import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.limits import MAX_COLUMNS
from bakeoff_judge.importers.source import quoted

# For each field, its names by rank. A lower rank counts only when no higher one is there.
NAMES = {
    "prompt": (
        "prompt question input query instruction problem userprompt usermessage userinput "
        "frage pregunta",
        "prompts questions text message task ticket user",
    ),
    "expected": (
        "expected expectedanswer expectedoutput expectedresult expectedresponse expectedvalue "
        "expectedlabel correctanswer groundtruth gold goldanswer answerkey",
        "answer target antwort respuesta reponse",
        "label solution ideal",
    ),
    "reference": ("reference referenceanswer idealanswer exampleanswer",),
    "id": ("id", "caseid taskid questionid testid"),
    "category": ("category", "topic subject kategorie categoria categorie"),
    "system": ("system systemprompt systemmessage",),
    "max_tokens": ("maxtokens",),
    "checks": ("checks check",),
    "follows": ("follows",),
}
RANKS = {
    name: (field, rank)
    for field, ranks in NAMES.items()
    for rank, names in enumerate(ranks)
    for name in names.split()
}
GRADING_FIELDS = ("expected", "reference", "checks")
GRADING_NAMES = [name for name, (field, _) in RANKS.items() if field in GRADING_FIELDS]
LIKE_A_KEY = re.compile(
    "expect|answer|correct|gold|truth|solution|label|output|result|respons|target|assert|^key$"
    "|reply|completion|erwart|losung|attendu|esperad"
)
PROMPTFOO = re.compile("__(expected|prefix|suffix|description|metadata|metric|threshold)", re.I)
PART_OF_A_PROMPT = {"context", "passage", "document", "article", "choices", "options", "optiona"}


@dataclass(frozen=True)
class Layout:
    columns: dict[str, str]
    ignored: tuple[str, ...]


def plain(name: object) -> str:
    """A column's name without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", str(name)[:200]).casefold()))


def field_of(name: object) -> str | None:
    return RANKS.get(plain(name), (None,))[0]


def is_promptfoo(name: object) -> bool:
    return PROMPTFOO.match(str(name)) is not None


def find_layout(
    names: Collection[str], variables: Collection[str] | None, named: dict[str, str]
) -> Layout:
    """`variables` are the plain names that a template uses; the key is never one of them."""
    free = [n for n in names if not is_promptfoo(n) and plain(n) not in (variables or ())]
    columns = {field: column_called(name, names) for field, name in named.items()}
    known = sorted((RANKS[plain(n)], n) for n in free if field_of(n) and n not in columns.values())
    for field in NAMES:
        found = [(rank, name) for (its_field, rank), name in known if its_field == field]
        if not found or field in columns or (field == "prompt" and variables is not None):
            continue
        if len(found) > 1 and found[0][0] == found[1][0]:
            raise _two_columns(field, found[0][1], found[1][1])
        columns[field] = found[0][1]
    ignored = tuple(name for name in free if name not in columns.values())
    if variables is None:
        _require_whole_prompt(columns, ignored)
    if not any(field in columns for field in GRADING_FIELDS) and not any(map(is_promptfoo, names)):
        _refuse_unused_key(ignored)
    return Layout(columns, ignored)


def column_called(name: str, names: Collection[str]) -> str:
    found = [name] if name in names else [other for other in names if plain(other) == plain(name)]
    if not found:
        raise InputError(f"there is no column {quoted(name)} among {listed(names)}; name one")
    return found[0]


def listed(names: Collection[str]) -> str:
    return ", ".join(map(quoted, list(names)[:8])) + ", …" * (len(names) > 8)


def _two_columns(field: str, first: str, second: str) -> InputError:
    remedy = _join_them(first, second) if field == "prompt" else "rename or remove one"
    return InputError(f"{quoted(first)} and {quoted(second)} could both be {field!r}; {remedy}")


def _join_them(*names: str) -> str:
    template = " ".join("{{" + " ".join(name.split())[:40] + "}}" for name in names)
    return f"give a template, such as --template '{template}'"


def _require_whole_prompt(columns: dict[str, str], ignored: tuple[str, ...]) -> None:
    if "prompt" not in columns:
        raise InputError(
            f"there is no prompt among {listed([*ignored, *columns.values()]) or 'the columns'}; "
            f"name a column 'prompt' in a header row, or {_join_them(*ignored[:2] or ['column'])}"
        )
    for name in ignored:
        if plain(name) in PART_OF_A_PROMPT:
            raise InputError(
                f"the model would not see the column {quoted(name)}; remove it, or "
                + _join_them(name, columns["prompt"])
            )


@lru_cache(MAX_COLUMNS)
def _is_like_a_key(name: str) -> bool:
    return bool(LIKE_A_KEY.search(name) or difflib.get_close_matches(name, GRADING_NAMES, 1, 0.82))


def _refuse_unused_key(ignored: tuple[str, ...]) -> None:
    for name in ignored:
        if _is_like_a_key(plain(name)):
            raise InputError(
                f"the column {quoted(name)} looks like the answer key but would be ignored; "
                "rename it 'expected' to check answers against it, or 'notes' to leave it out"
            )
