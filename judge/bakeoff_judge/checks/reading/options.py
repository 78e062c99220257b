"""The options of a choice, from the check and from its prompt."""

import re
import unicodedata
from functools import lru_cache
from string import ascii_uppercase

from bakeoff_judge.checks.reading import prose
from bakeoff_judge.checks.reading.lazy import lazy

YES = ("yes", "true", "ja", "wahr", "sí", "verdadero", "oui", "vrai", "はい", "是", "是的")
NO = ("no", "false", "nein", "falsch", "falso", "non", "faux", "いいえ", "否", "不是")

_LETTER = lazy(r"\(([A-Za-z])\)|([A-Z])[.)]?")
_LETTERED = lazy(r"(?:^|(?<=[\s:]))(?:\(([A-Za-z])\)|([A-Za-z])[.):](?= ))", re.M)
_JOINT = r"(?:,? (?:or|oder|o|ou) |, ?|; | ?[/|、] ?|または|或者?|还是)"


def fold(text: str) -> str:
    """Lower case, without Latin accents: the form in which labels are compared."""
    if text.isascii():
        return text.lower()
    return "".join(map(_fold_letter, text))


@lru_cache(maxsize=4096)
def _fold_letter(letter: str) -> str:
    """Always one letter, so that positions in folded text hold in the original."""
    plain = unicodedata.normalize("NFD", letter.lower())[0]
    return plain if plain.isascii() else letter.lower()[0]


def letter_of(label: str) -> str | None:
    match = _LETTER.fullmatch(label.strip())
    return (match[1] or match[2]).upper() if match else None


def truth_of(label: str) -> bool | None:
    word = label.strip(" .").casefold()
    return True if word in YES else False if word in NO else None


def lettered_options(question: str) -> dict[str, str]:
    """The last run of A, B, C... in a tidied prompt, with each one's text."""
    run: list[re.Match[str]] = []
    last_run = run
    for match in _LETTERED.finditer(question):
        letter = (match[1] or match[2]).upper()
        if letter == "A":
            run = [match]
        elif run and ascii_uppercase.find(letter) == len(run):
            run.append(match)
            last_run = run
    ends = [match.start() for match in last_run[1:]] + [len(question)]
    texts = (question[match.end() : end] for match, end in zip(last_run, ends, strict=False))
    return {
        letter: re.split(r"\n|[.?] [A-Z]", text.strip())[0].removesuffix(" or").strip(" ,;.?")
        for letter, text in zip(ascii_uppercase, texts, strict=False)
    }


def listed_with(label: str, question: str) -> list[str]:
    """The items of a list in the prompt that holds the label: "billing, shipping or returns"."""
    wanted = fold(label)
    if wanted not in fold(question):
        return []
    text = re.sub(r"[\"*]|(?<!\w)'|'(?!\w)", "", prose.tidy(question))
    marked = re.findall(r"^(?:[-•]|\d\d?[.)]) ([\w /&-]{1,40}?)(?::.*| - .*| \(.*)?$", text, re.M)
    if wanted in map(fold, marked):
        return marked[:50]
    # Each label may be explained where it stands: "billing (invoices, refunds) or shipping (...)".
    unexplained = re.sub(r" \([^()\n]{1,200}\)", "", text)
    for clause in re.split(r"[.!?:()\[\]\n。]", "\n".join(dict.fromkeys([text, unexplained]))):
        items = [item.strip() for item in re.split(_JOINT, clause)]
        if len(items) < 2 or len(items) > 50:
            continue
        # The first and last items run into the sentence: "classify it as billing".
        width = len(label.split())
        first, last = items[0].split(), items[-1].split()
        items[0] = " ".join(first if len(first) <= 2 and first[:1] != ["as"] else first[-1:])
        items[-1] = " ".join(last if len(last) <= 2 else last[:1])
        if fold(" ".join(first[-width:])) == wanted:
            items[0] = label
        if fold(" ".join(last[:width])) == wanted:
            items[-1] = label
        is_list = len(items) > 2 or not re.search(r"[,;]", clause) or " or " in clause
        if is_list and wanted in map(fold, items) and all(0 < len(i.split()) <= 4 for i in items):
            return items
    return []
