"""What a column's name says about it."""

import difflib
import re
import unicodedata
from collections.abc import Collection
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
        "expectedlabel correctanswer groundtruth gold goldanswer answerkey "
        "expectedsql goldsql expectedquery goldquery",
        "answer target antwort respuesta reponse",
        "label solution ideal",
        "answers targets expectedanswers correctanswers goldanswers goldenanswers",
        "sql sqlquery",
    ),
    "accepted": ("acceptedanswers acceptableanswers validanswers alsoaccept aliases",),
    "cites": ("cites mustcite expectedsource expectedsources expectedcitation expectedcitations",),
    "reference": ("reference referenceanswer idealanswer exampleanswer",),
    "id": ("id", "caseid taskid questionid testid"),
    "category": ("category", "topic subject kategorie categoria categorie"),
    "system": ("system systemprompt systemmessage",),
    "max_tokens": ("maxtokens",),
    "rubric": ("rubric",),
    "checks": ("checks check",),
    "follows": ("follows",),
    "setup": ("setup setupsql",),
    "messages": ("messages",),
    "tools": ("tools",),
    "tool_results": ("toolresults",),
    "response_format": ("responseformat",),
    "logged": ("logged",),
}
RANKS = {
    name: (field, rank)
    for field, ranks in NAMES.items()
    for rank, names in enumerate(ranks)
    for name in names.split()
}
GRADING_FIELDS = ("expected", "accepted", "cites", "reference", "rubric", "checks")
REQUEST_FIELDS = ("messages", "tools", "tool_results", "response_format", "logged")
GRADING_NAMES = [name for name, (field, _) in RANKS.items() if field in GRADING_FIELDS]
LIKE_A_KEY = re.compile(
    "expect|answer|correct|gold|truth|solution|label|output|result|respons|target|assert|^key$"
    "|reply|completion|erwart|losung|attendu|esperad"
)
PROMPTFOO = re.compile("__(expected|prefix|suffix|description|metadata|metric|threshold)", re.I)
PASSAGE = re.compile(
    r"(?:(?:retrieved|retrieval|source|policy|db|sql)?"
    r"(?:context|passage|document|article|paragraph|excerpt|schema)s?(?:text)?"
    r"|body|story|background|premise|scenario|policy|policytext|sourcetext|ddl|kontext|contexto)\d?"
)
HEADINGS = ("subject", "title", "betreff", "asunto")
ABOUT_THE_CASE = re.compile(
    "^(?:my|internal|author|reviewer|grading)?(?:notes?|comments?|remarks?)$|explan|rationale"
    "|reason(?:ing)?$|equation|^cot|meta|^tags?$|author|url|canary|^why$|^noname$"
    "|^notiz|^kommentar|^bemerkung"
)
LIKE_A_QUESTION = re.compile("(?<!system)(?:question|prompt)(?:text)?$")
# Among fields, these hold codes: invoice 2026.100 is not 2026.1.
IDENTIFIER = re.compile(
    r"(?:(?<![a-z])(?i:no|nr|num|id|ref)|No|Id|ID|#|(?i:number|code|zip|phone|iban|sku|version))\.?$"
)


@lru_cache(4 * MAX_COLUMNS)
def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def plain(name: object) -> str:
    """A column's name without case, accents, spaces or punctuation."""
    return _plain(str(name)[:200])


def field_of(name: object) -> str | None:
    return RANKS.get(plain(name), (None,))[0]


def is_promptfoo(name: object) -> bool:
    return PROMPTFOO.match(str(name)) is not None


@lru_cache(MAX_COLUMNS)
def is_like_a_key(name: str) -> bool:
    name = plain(name)
    return bool(LIKE_A_KEY.search(name) or difflib.get_close_matches(name, GRADING_NAMES, 1, 0.82))


def column_called(name: str, names: Collection[str]) -> str:
    found = [name] if name in names else [other for other in names if plain(other) == plain(name)]
    if not found:
        raise InputError(f"there is no column {quoted(name)} among {listed(names)}; name one")
    return found[0]


def listed(names: Collection[str]) -> str:
    return ", ".join(map(quoted, list(names)[:8])) + ", …" * (len(names) > 8)
