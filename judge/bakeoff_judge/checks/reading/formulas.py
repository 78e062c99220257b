"""Mathematics as text: whether a key is a formula, and the formula that a reply gives."""

import re
import unicodedata

from bakeoff_judge.checks.reading import prose
from bakeoff_judge.checks.reading.lazy import lazy

_FUNCTIONS = "sqrt|pi|sin|cos|tan|cot|sec|csc|log|ln|exp"
_LATEX = lazy(
    rf"\\(?:{_FUNCTIONS}|[dt]?frac|infty|cdot|times|div|circ|pm|cup|cap|in|[lg]eq?|neq|left|begin"
    r"|text\w*|math\w+|mbox|overline|binom|boxed|alpha|beta|gamma|theta|lambda|omega|emptyset)"
    r"(?![a-zA-Z])|\\[$%!{]|\{,\}|^\$[^$]+\$$"
)
_SYMBOLS = lazy(rf"(?:{_FUNCTIONS}|[a-z]{{1,2}}+(?![a-z])|[-\d\s+*/^=<>≤≥().,{{}}_√π∞²³])++")
_OPERATION = lazy(
    r"[\da-z)²³] ?[+^=<>≤≥] ?[-\d(a-z{]|\d[a-df-z] ?- ?\d|\b[nxyz] ?- ?\d|[√π]|sqrt ?\("
    r"|^\d+_\{?\d\d?\}?$"
)
_POINT = lazy(r"[(\[]\s*-?(?:[\d./]+|∞)(?:,\s*-?(?:[\d./]+|∞))+\s*[)\]]")
_BOX = lazy(r"\\(?:boxed|fbox) ?\{|\\[{}]|[{}]")
_BETWEEN_BOXES = lazy(r"(?:[\s$,]|\\[()]|\\q?quad|\\text\{|\}|and\b|or\b|[a-z](?:_\d)? ?=){1,30}")
_SPAN = lazy(r"\$\$?((?:[^$\\]|\\.){1,1000}+)\$\$?(?!\d)|\\[(\[](.{1,1000}?)\\[)\]]", re.S)
_WORD = lazy(
    r"\\(?:text\w*|mbox|begin|end) ?\{[^{}]{0,100}\}|\\[a-zA-Z]+"
    r"|(?<=[=+*/^(])[a-z]{2}\b|\b[a-z]{2}(?= ?[+^]|=)"
    r"|(?P<word>\ba(?= [\w$])"
    rf"|(?<![\d^])\b(?!(?:{_FUNCTIONS}|and|or)\b)[^\W\d_π⁰¹²³⁴-⁹]{{2,}}\b(?:'\w+)?"
    r"|\bI(?:'\w+)?\b|[:;!?\n]|\.(?!\d))"
)
_TO_LATEX = (
    ("[⁰¹²³⁴-⁹⁻]+", lambda m: "^{" + unicodedata.normalize("NFKC", m[0]) + "}"),
    ("[−–]", "-"),
    ("~", " "),
    (r"\*\*(?=[\d(])", "^"),
    (r"\^(-?\d\d+|-\d)", r"^{\1}"),
    (r"(?:√|(?<!\\)sqrt) ?(?:\(([^()]*)\)|([\d.]+|[a-z]))", r"\\sqrt{\1\2}"),
    (r"π|(?<![\\a-z])pi\b", r"\\pi "),
    ("±", r"\\pm "),
    ("∞", r"\\infty "),
    ("∪", r"\\cup "),
    ("≤|<=", r"\\le "),
    ("≥|>=", r"\\ge "),
    ("°", r"^\\circ"),
    (r"(?<=\S) ?(?:≈|\\approx) ?-?[\d.]+$", ""),
    (r",? (?:and|or) ", ", "),
    (r"\\[dt]frac", r"\\frac"),
    (r"\\left(?![a-z])|\\right(?![a-z])", ""),
)


def is_formula(key: str) -> bool:
    """LaTeX, algebra such as `2x + 1`, or a point or interval. Not A-1042, C++ or +44 20."""
    if _LATEX.search(key) or _POINT.fullmatch(key):
        return True
    return bool(_SYMBOLS.fullmatch(key) and re.search(r"[\dπ]", key) and _OPERATION.search(key))


def words_of(key: str) -> str | None:
    r"""The text of a key such as \text{even}, which is no formula."""
    match = re.fullmatch(r"\\(?:text\w*|mbox) ?\{\s*([^\d{}]+?)\s*\}|([^\W\d_]{3,})", key)
    return match and (match[1] or match[2])


def as_latex(formula: str) -> str:
    formula = re.sub(r"^\$+(.*?)\$+$", r"\1", " ".join(formula.split()), flags=re.S)
    for plain, latex in _TO_LATEX:
        formula = re.sub(plain, latex, formula)
    return formula.rstrip(" .").lstrip()


def boxed(text: str) -> str | None:
    """What the last box holds, with any in one list with it. None if a later answer corrects it."""
    boxes: list[tuple[int, int, int]] = []
    opened: list[re.Match[str]] = []
    for brace in _BOX.finditer(text):
        if brace[0] == "}" and opened:
            opening = opened.pop()
            if opening[0] != "{" and text[opening.end() : brace.start()].strip():
                boxes.append((opening.start(), opening.end(), brace.start()))
        elif brace[0] not in ("}", r"\{", r"\}"):
            opened.append(brace)
    later = prose.statements(text[boxes[-1][2] :] if boxes else "")
    if not boxes or any(each.firm and formulas_in(each.text) for each in later):
        return None
    listed = boxes[-1:]
    for box in reversed(boxes[-20:-1]):
        if not _BETWEEN_BOXES.fullmatch(text, box[2] + 1, listed[0][0]):
            break
        listed.insert(0, box)
    return ", ".join(dict.fromkeys(text[start:end].strip() for _, start, end in listed))


def stated(text: str) -> str | None:
    """The formula after "the answer is", or the like."""
    for statement in prose.statements(text):
        found = formulas_in(statement.text)
        if found and (statement.firm or len(found) == 1):
            return found[0]
    return None


def formulas_in(text: str) -> list[str]:
    """The runs of symbols between a text's words, but for those that it denies."""
    text = re.sub(r"(?<![\w)])\*\*|\*\*(?![\w(])|`", "", text)
    # Inside dollar signs, xy is no word.
    spans = [span.span() for span in _SPAN.finditer(text)]
    inside = {index for start, end in spans for index in range(start, end)}
    words = [w for w in _WORD.finditer(text) if w["word"] and w.start() not in inside]
    starts = [(0, ""), *((word.end(), word[0]) for word in words)]
    ends = [*(word.start() for word in words), len(text)]
    runs = (
        re.sub(r"(?<!\\)\$|\\[()\[\]]", " ", text[start:end])
        for (start, word), end in zip(starts, ends, strict=True)
        if word != "not" and not word.endswith("n't")
    )
    trimmed = (
        re.sub(r"^(?:and|or) | (?:and|or)$", "", run.strip(" ,")).strip(" ,") for run in runs
    )
    return [run for run in trimmed if re.search(r"[\dπ∞]|\\[a-z]|[a-z] ?[-+/^] ?[a-z]", run)]
