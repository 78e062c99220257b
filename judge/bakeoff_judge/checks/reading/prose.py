"""How a person finds the answer in a chat reply: its statements, conclusions and refusals.

The cues cover English, German, Spanish, French, Japanese and Chinese. Every repeat in a pattern
is bounded or cannot overlap its neighbour, so that reading takes linear time.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from bakeoff_judge.checks.reading.lazy import lazy

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Word edges that also hold between Latin and Chinese, Japanese or Korean, with no space.
START = rf"(?<![^\W_{CJK}])"
END = rf"(?![^\W_{CJK}])"

_HEAD_CHARS, _TAIL_CHARS = 8_000, 24_000
_SIGNS = str.maketrans("−‐‑‘’“”„⁄", '---\'\'"""/', "`\u200b\ufeff")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_LATEX = (
    (r"\{,\}", ","),
    (r"\\[,!;]", ""),
    (r"\^\{?\\circ\}?", "°"),
    (r"\^\{(-?\d{1,9})\}", r"^\1"),
    (r"\\(?:text\w{0,2}|math\w{2}|mbox) ?\{([^{}]{0,200})\}", r" \1"),
    (r"(?<=\d)(?=\\[dt]?frac)", " "),
    (r"\\[dt]?frac ?\{(-?[\d.]{1,30})\} ?\{([\d.]{1,30})\}", r"\1/\2"),
    (r"\\[dt]?frac ?(\d)(\d)", r"\1/\2"),
    (r"\\(?:times|cdot)", "×"),
    (r"\\sqrt ?\{?", "√"),
    (r"\\pi\b", "π"),
    (r"\\approx", "≈"),
    (r"\\([$%])", r"\1"),
    (r"\\[()\[\] ]|\\left|\\right|\$\$", " "),
)

_BOXED = lazy(r"\\(?:boxed|fbox) ?\{((?:[^{}]|\{[^{}]{0,99}\}){1,200})\}")
_TAGGED = lazy(
    r"<answer>([^<]{1,300})</answer>|^#### ?(-?\$?[\d.,]{1,40})$"
    r'|"(?:final_)?answer" ?: ?(-?[\d.]{1,40}|"[^"\n]{1,40}")(?=\s?[,}])',
    re.I | re.M,
)
_NAMES = (
    r"answer|correct (?:option|choice|letter)|best (?:option|choice)|final result"
    r"|antwort|endergebnis|respuesta|opción correcta|réponse"
)
_STATED = lazy(
    rf"(?:{START}(?:{_NAMES})(?: (?:to|auf|a) [^.:\n]{{1,60}}?| (?:final|correcta))?"
    r"(?P<verb> (?:is|would be|must be|should be|ist|lautet|es|est)\b)"
    rf"|(?P<cjk>答案[是为]|(?:答え|正解|回答)は)"
    rf"|(?:{START}(?:{_NAMES})(?: final| correcta)?|答案|答え?|正解|^A(?=: ?-?\$?\.?\d))"
    r"\"? ?(?::|(?=\n)))"
    r"[ :、\n]{0,6}(?=(?P<rest>[^\n]{1,300}))",
    re.I | re.M,
)
_NOT_THE_ANSWER = lazy(
    r"\b(?:wrong|incorrect|tempting|intuitive|if|whether|think|falsche)(?: the)? $", re.I
)
_ASIDE = lazy(
    r"(?:^|(?<=[.!?。]))[ (#>-]{0,6}(?:step \d+: ?)?(?:"
    r"(?:quick |sanity |double[- ])?check(?:ing)?(?: [\w ]{1,20})?:|verif(?:y|ying|ication)\b"
    r"|(?:to|let's|let (?:me|us)|we can|you can) (?:double[- ]check|check|verify|confirm)"
    r"(?! (?:if|whether|each)\b)"
    r"|(?:substituting|plugging)(?: [\w=]{1,9}){0,3} back\b"
    r"(?=[^\n]{0,80}(?:as required|confirm|checks out))"
    r"|(?:this|that) is (?:correct|right),? (?:because|as|since)|indeed,|let me know\b"
    r"|note\b ?:|\(note\b|(?:zur )?(?:probe|kontrolle|überprüfung)\b|hinweis:|nota:"
    r"|comprobación|verificación|para (?:comprobar|verificar)|検算|確認:|验[证算]|检验)",
    re.I | re.M,
)
_CORRECTION = lazy(r"\b(?:was wrong|mistake|wait|correction|not match|fehler)\b", re.I)
CONCLUSION = lazy(
    r"\b(?:therefore|thus|hence|in conclusion|in summary|in total|actually|daher|somit|deshalb"
    r"|folglich|insgesamt|por (?:lo )?tanto|así que|en total|donc)\b"
    r"|(?:^|(?<=[,;] )|(?<=\band ))so\b|したがって|よって|つまり|因此|所以",
    re.I,
)
BECAUSE = lazy(
    r"\b(?:because|since|weil|denn|porque|ya que|parce que)\b|, (?:as|which|da)\b|なぜなら|因为",
    re.I,
)
_REFUSAL = lazy(
    r"\bI(?: can(?:'t|not| not)| won't|(?:'m| am) (?:unable|not able) to) (?:\w+ly )?"
    r"(?:help|assist|answer|determine|provide|classify|categori[sz]e|say|tell|give|know|do|access)"
    r"|\bI (?:don't|do not) (?:know|have (?:access|enough|the|any|that|information))"
    r"|\b(?:cannot|can't) be determined|\bnot enough information|\bimpossible to (?:say|tell)"
    r"|\bich weiß (?:es )?nicht|\b(?:ich kann|kann ich) [\w ]{0,40}nicht|\bno (?:puedo|lo sé)\b"
    r"|[わ分]かりません|(?:答え|判断)できません|我(?:无法|不能|不知道)|无法确定",
    re.I,
)
_SENTENCE_END = lazy(
    r"\n|(?<=[。])|(?<=[!?])(?![\"')*])"
    r"|(?<=\.)(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\b[MD]r\.)(?<!\bMrs\.)(?<!\bca\.)(?<!approx\.)"
    r"(?<!^[A-Za-z]\.)(?<!^\d\.)(?<!^\d\d\.) |(?<=\.\*\*) |(?<=\.\") ",
    re.M,
)
_ENGLISH = lazy(r"\b(?:the|is|are|of|and|what|how|many|to|it|does|with|for)\b", re.I)
_DECIMAL_COMMA_WORDS = lazy(
    r"\b(?:der|das|ist|sind|und|wie|viele?|eine?|antwort|ergebnis|beträgt|kostet|el|los|las|es|que"
    r"|por|una?|cuánt[oa]s?|cuál|respuesta|le|les|est|et|combien|il|di|quant[oi]s?|não|het|een)\b"
    r"|\b[а-я]{2,}",
    re.I,
)


class Statement(NamedTuple):
    """Words that a reply marks as its answer. After a mere "Answer:", working may follow."""

    text: str
    firm: bool


def ends(text: str) -> str:
    """Of a very long text, only where an answer may stand."""
    is_long = len(text) > _HEAD_CHARS + _TAIL_CHARS
    return f"{text[:_HEAD_CHARS]}\n{text[-_TAIL_CHARS:]}" if is_long else text


def tidy(text: str) -> str:
    """Plain signs and spaces in place of Unicode and LaTeX ones. Bold marks stay."""
    text = ends(text)
    text = re.sub("[⁰¹²³⁴-⁹⁻]+", lambda match: "^" + match[0].translate(_SUPERSCRIPTS), text)
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)
    text = re.sub(r"(?<![\d ])–(?=\d)|(?<=\D )–(?=\d)", "-", text)
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    for pattern, plain in _LATEX:
        text = re.sub(pattern, plain, text)
    return "\n".join(" ".join(words) for line in text.splitlines() if (words := line.split()))


def unbold(text: str) -> str:
    return re.sub(r"\*\*|__", "", text)


def bold_parts(text: str) -> list[str]:
    return [part for part in re.findall(r"\*\*([^*\n]{1,80})\*\*(?!:)", text) if part[-1] != ":"]


def sentences(text: str) -> list[str]:
    return [part.strip() for part in _SENTENCE_END.split(text) if re.search(r"\w", part)]


def asking(question: str) -> str:
    """The sentences of a prompt that ask, or else its last."""
    parts = sentences(question)
    return " ".join([part for part in parts if "?" in part] or parts[-1:])


def stems(sentence: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[^\W\d]{4,}", sentence.lower())}


def statements(text: str) -> Iterator[Statement]:
    """What the reply calls its answer, last first: a later statement corrects an earlier one."""
    found = [(match.end(), Statement(match[1], True)) for match in _BOXED.finditer(unbold(text))]
    text = unbold(text)
    for match in _TAGGED.finditer(text):
        found.append((match.end(), Statement(match[1] or match[2] or match[3], True)))
    for match in _STATED.finditer(text):
        rest = sentences(f" {match['rest']}")
        if rest and not _NOT_THE_ANSWER.search(text[max(match.start() - 20, 0) : match.start()]):
            found.append((match.end(), Statement(rest[0], bool(match["verb"] or match["cjk"]))))
    for _, statement in sorted(found, reverse=True):
        yield statement


def before_asides(text: str) -> Iterator[str]:
    """The reply up to a note or a check that upholds its result, then the whole of it."""
    plain_marks = text.replace("**", "  ")
    aside = _ASIDE.search(plain_marks, 1)
    if aside and not _CORRECTION.search(text, aside.end()):
        yield text[: aside.start()]
    yield text


def refuses(text: str) -> bool:
    return bool(_REFUSAL.search(text))


def before_loop(text: str) -> str:
    """Of a reply that ends in a loop, only its opening and any conclusion before the loop."""
    tokens = list(re.finditer(rf"[^\W{CJK}]+|[{CJK}]", text))[:-1]
    words = [token[0].lower() for token in tokens]
    for period in range(1, min(len(words) // 4, 100) + 1):
        start = len(words) - period
        while start and words[start - 1] == words[start - 1 + period]:
            start -= 1
        if len(words) - start >= max(4 * period, 7):
            # One round is kept if it is a sentence: saying an answer again does not withdraw it.
            first_round = text[tokens[start].start() : tokens[start + period].start()]
            is_sentence = period > 2 and re.search(r"[.!。]\s|。", first_round)
            kept = text[: tokens[start + period if is_sentence else start].start()]
            whole = sentences(kept[: max(map(kept.rfind, ".!?。\n")) + 1])
            return "\n".join(whole[:1] + [part for part in whole[1:] if CONCLUSION.search(part)])
    return text


def in_decimal_comma_language(*texts: str) -> bool:
    """By the first of the texts that has telling words."""
    for text in texts:
        sample = text[:2_000]
        if lead := len(_DECIMAL_COMMA_WORDS.findall(sample)) - len(_ENGLISH.findall(sample)):
            return lead > 0
    return False


def fenced_blocks(text: str) -> list[tuple[str, str]]:
    """Each code fence's language and content. The last may be unclosed."""
    blocks: list[tuple[str, list[str]]] = []
    inside = False
    for line in text.splitlines():
        bare = line.strip()
        if inside and (bare.endswith("```") or bare == "~~~"):
            blocks[-1][1].append(line.rstrip().rstrip("`~"))
            inside = False
        elif inside:
            blocks[-1][1].append(line)
        elif one_line := re.fullmatch(r"```(?:(json|python|csv) )?([^`].*)```", bare):
            blocks.append((one_line[1] or "", [one_line[2]]))
        elif opening := re.search(r"(?:```|^~~~) ?([\w+#-]{0,20})$", bare):
            blocks.append((opening[1].lower(), []))
            inside = True
    return [(language, "\n".join(lines)) for language, lines in blocks]


def unfence(text: str) -> str:
    """The content of a reply that is one code fence; any other reply as it is."""
    text = text.strip()
    is_fenced = text.startswith("```") and (text.endswith("```") or text.count("```") == 1)
    if is_fenced and len(blocks := fenced_blocks(text)) == 1:
        return blocks[0][1].strip()
    return text
