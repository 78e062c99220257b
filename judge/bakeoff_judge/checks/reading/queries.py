"""SQL as text: the query in a reply, and the clauses of a query."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from bakeoff_judge.checks.reading.lazy import lazy
from bakeoff_judge.checks.reading.prose import fenced_blocks

_TOKEN = lazy(r"""--[^\n]*|/\*.*?(?:\*/|\Z)|'(?:[^']|'')*+'?|"[^"]*"?|`[^`]*`?|\w+|\S""", re.S)
_OPENINGS = (
    (
        r"select\b|with (?:recursive )?\w+ ?(?:\([^()]{0,200}\) ?)?as\b|insert (?:or \w+ )?into\b"
        r"|update \S+ set\b|delete from\b|(?:create|drop|alter) (?:\w+ ){0,2}(?:table|view|index)\b"
    )
    .replace(" ", r"\s+")
    .replace(r"\s+?", r"\s*")
)
_OPENING = lazy(rf"\b(?:{_OPENINGS})", re.I)
_NEXT_SENTENCE = lazy(r"\n\s*(?:\*\*|#|(?:This|The|Here|It|Note|Explanation|Make|You)\b)")
_VERBS = {"select", "insert", "update", "delete", "replace", "create", "drop", "alter"}


class Token(NamedTuple):
    """`word` is in lower case unless it is a string; `depth` counts open brackets."""

    word: str
    start: int
    end: int
    depth: int


def tokens(query: str) -> Iterator[Token]:
    depth = 0
    for match in _TOKEN.finditer(query):
        word = match[0]
        if not word.startswith(("--", "/*")):
            depth -= word == ")"
            yield Token(word if word[0] == "'" else word.lower().strip('"`'), *match.span(), depth)
            depth += word == "("


def statements(script: str) -> list[str]:
    found, start, end = [], None, 0
    for token in tokens(script):
        if token.word != ";":
            start, end = token.start if start is None else start, token.end
        elif start is not None:
            found.append(script[start:end])
            start = None
    return found if start is None else [*found, script[start:end]]


def verb(statement: str) -> str | None:
    """What it does, past any WITH."""
    return next((t.word for t in tokens(statement) if not t.depth and t.word in _VERBS), None)


def is_query(text: str) -> bool:
    """Whether a key is SQL, and not a phrase such as "Select from menu"."""
    if not _OPENING.match(text):
        return False
    first, words = text.split()[0], [token.word for token in tokens(text)]
    has_source = "from" in words[2:] or not first.lower().startswith("select")
    return has_source and (first.isupper() or bool({"*", "=", "(", ";"} & set(words)))


def script_in(reply: str) -> str | None:
    """The last of the large pieces of SQL: a clause that is explained afterwards is not it."""
    pieces = [
        block
        for language, block in fenced_blocks(reply)
        if "sql" in language or (not language and _OPENING.search(block))
    ] or [span for span in re.findall(r"`([^`]{1,5000})`", reply) if _OPENING.match(span)]
    if not pieces or _OPENING.match(reply.lstrip()):
        pieces = pieces or _unmarked(reply)
    # Tables of made-up rows often come with an answer, and are larger than it.
    pieces = [p for p in pieces if not re.match(r"\s*create\s+table", p, re.I)] or pieces
    largest = max(map(len, pieces), default=0)
    return next((piece for piece in reversed(pieces) if 2 * len(piece) >= largest), None)


def _unmarked(reply: str) -> list[str]:
    # "To select the users" is prose; SQL is in capitals, or starts a line, or follows a colon.
    for opening in _OPENING.finditer(reply):
        before = reply[max(opening.start() - 20, 0) : opening.start()].rstrip(" \"'")
        if opening[0].split()[0].isupper() or not before or before.endswith(("\n", ":")):
            script = _NEXT_SENTENCE.split(reply[opening.start() :], maxsplit=1)[0]
            whole = [token.end for token in tokens(script) if token.word == ";"]
            return [script[: whole[-1]] if whole else script.rstrip().removesuffix(".")]
    return []


def with_ties_broken(query: str, columns: int, direction: str) -> str | None:
    """The query, ordered further by every column. None if it has no order of its own."""
    outer = [token for token in tokens(query) if not token.depth]
    words = [token.word for token in outer]
    if ("order", "by") not in pairwise(words):
        return None
    end = outer[words.index("limit") - 1 if "limit" in words else -1].end
    further = "".join(f", {column} {direction}" for column in range(1, columns + 1))
    return f"{query[:end]}{further} {query[end:]}"
