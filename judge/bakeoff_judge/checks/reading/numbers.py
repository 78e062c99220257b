"""Which of a reply's numbers is its answer."""

import re
from collections import Counter
from fractions import Fraction
from itertools import pairwise

from bakeoff_judge.checks.reading import prose
from bakeoff_judge.checks.reading.citations import without_references
from bakeoff_judge.checks.reading.lazy import lazy
from bakeoff_judge.checks.reading.numerals import Numeral, has_decimal_comma, numerals
from bakeoff_judge.checks.reading.units import unit_named, unit_of, with_parts_joined

_OPERATOR = lazy(r" ?[a-z]{0,12} ?[-+×*/÷x] ?\(?[$€£]?\d", re.I)
_HEDGE = lazy(
    r"(?: \w{1,12})?,? (?:or|oder|o|ou|to|bis) (?:maybe |perhaps )?"
    r"| ?[-–~] ?|.?(?:または|か|或者?)",
    re.I,
)
_PLAN = lazy(r"\b(?:we|I) (?:need to|can use|will|must)\b|^to (?:find|solve)", re.I)
_DENIED = lazy(
    r"(?:\bnot|n't|\bnicht|\bno es|instead of|rather than|unlike|statt|不是"
    r"|\w, not(?: (?:in|on|at|from))? [a-z]{1,9}) ?$",
    re.I,
)
_SETTING = lazy(
    r"\b(?:in|for|after|over|per|out of|than|from|with|on|at|by|if|when|für|nach|en|por"
    r"|as of|since|until"
    r"|\w{2,12}(?:ing|ndo))"
    r"(?: the| all| a)? $",
    re.I,
)
_THRESHOLDS = (" over ", " under ", " above ", " below ", " than ")
_ASSERTED = lazy(r"(?:\b(?:is|are|be|was|were|equals|ist|sind|beträgt|es|son)|[:是为は]) ?$")
_EXPLANATION = lazy(
    r"\b(?:here's|here is) (?:how|why|the (?:breakdown|reasoning|calculation))|\bexplanation\b"
    r"|\b(?:this|that)(?: is|'s) because|^because|erklärung|begründung|explicación|解説|理由|解释",
    re.I,
)
_WORKING = lazy(
    r"=|\d ?[+×*/x] ?\$?\d|\b(?:first|then|next|now|total|left|but|however"
    r"|dann|bleib\w+|zusammen|luego|queda\w*)\b|残り|合計|剩|一共",
    re.I,
)
_MONEY = lazy(r"[$€£¥円元]|doll|dóla|euro|ドル", re.I)
_GOES_ON = lazy(r"\b(?:then|leav\w+|dann|bleib\w+|queda\w*)\b|剩|残り", re.I)
_NOTHING = lazy(
    r"(?:none|nothing|free"
    r"|[\w' ]{1,40}?(?:'s| is| are) (?:\w+ly )?(?:free|none|no (?:fee|charge|cost|\w+ left)))"
    r"(?: of charge| left)?(?: ?[^\w ]|$)",
    re.I,
)
_ASKED_UNIT = lazy(r"\b(?:how many|in) ((?:second|minute|hour|day|week|month|year)s)\b", re.I)


Found = tuple[str, list[Numeral]]


def _value(found: Found) -> Fraction:
    return found[1][0].readings[0]


def _is_minor(found: Found) -> bool:
    before = found[0][: found[1][0].start]
    return found[1][0].spelled or before.count("(") > before.count(")")


class NumberReader:
    """Never sees the expected value, so a reply cannot pass by listing many numbers."""

    def __init__(self, text: str, question: str, unit: str | None) -> None:
        self.decimal_comma = has_decimal_comma(text) or (
            prose.in_decimal_comma_language(text, question)
            and not re.search(r"\d\.\d\d?(?![\d.])", text)
        )
        parts = prose.sentences(question)
        self.rows = {part for part, times in Counter(parts).items() if times > 1}
        self.asking = asking = prose.asking(question)
        self.text = without_references(text, asking)
        # Where only its place made a number the answer: others that fit the question better.
        self.doubts: list[Found] = []
        self.asked = prose.stems(asking)
        units = [unit] if unit else _ASKED_UNIT.findall(asking)
        self.unit = units[0].lower().removesuffix("s") if len(units) == 1 else None
        self.known_unit = unit_named(units[0]) if len(units) == 1 else None
        self.asks_for_year = bool(re.search(r"\b(?:which|what) year\b|^when\b", asking, re.I))
        self.asks_for_money = bool(_MONEY.search(question)) and "many" not in self.asked
        unknown = re.search(r"\b(?:what is|find|for|value of) \$?([b-z])\b", question, re.I)
        self.unknown = unknown and unknown[1]
        self.given = {value for numeral in self._numerals(question) for value in numeral.readings}

    def answer(self) -> Found | None:
        for statement in prose.statements(self.text):
            found = self._in_sentence(statement.text, stated=True)
            if found and (statement.firm or self._is_bare(statement.text)):
                return found
        for part in prose.before_asides(prose.before_loop(self.text)):
            if found := self._unmarked(part):
                return found
        return None

    def _numerals(self, text: str) -> list[Numeral]:
        found = numerals(text, decimal_comma=self.decimal_comma)
        return with_parts_joined(text, found, self.known_unit.kind) if self.known_unit else found

    def _is_bare(self, sentence: str) -> bool:
        """A number with at most a few words, such as its unit."""
        found = self._numerals(sentence)
        return (
            len(found) == 1
            and not sentence[: found[0].start].strip('$€£ "')
            and len(sentence[found[0].end :].split()) < 4
        )

    def _unmarked(self, text: str) -> Found | None:
        sentences = prose.sentences(text)
        plain = [prose.unbold(sentence) for sentence in sentences]
        readings = [
            (index, found)
            for index, sentence in enumerate(sentences)
            if not sentence.endswith("?") and (found := self._in_sentence(sentence))
            if not (_PLAN.search(sentence) and "=" not in sentence and _value(found) in self.given)
        ]
        # A row that the prompt lists many times is copied out, not given as the answer.
        readings = [(i, f) for i, f in readings if sentences[i] not in self.rows] or readings
        # Past the opening, words and bracketed remarks count only if there is nothing else.
        readings = [(i, f) for i, f in readings if not (i and _is_minor(f))] or readings
        results = [(i, f) for i, f in readings if not self._is_threshold(f)]
        if not results and (nothing := _NOTHING.match(text)):
            return text, [Numeral(*nothing.span(), (Fraction(0),), spelled=True)]
        if not _WORKING.search(text):
            readings = results or readings
            readings = [(i, f) for i, f in readings if self._is_of_kind(f[0], f[1][-1])] or readings
        if not readings:
            return None
        (first_at, first), (last_at, last) = readings[0], readings[-1]
        if prose.CONCLUSION.search(plain[last_at]):
            return last
        if prose.refuses(text):
            return None
        if self._is_bare(plain[last_at]) and last_at == len(plain) - 1:
            return last
        explained = len(plain) > 1 and _EXPLANATION.search(plain[1])
        if first_at == 0 and (explained or self._is_bare(plain[0])):
            return first
        stressed = [index for index, _ in readings if self._in_bold(sentences[index])]
        if stressed == [0] and "=" not in plain[last_at]:
            return first
        values = [_value(found) for _, found in readings]
        for position, (index, found) in reversed(list(enumerate(readings))[-10:]):
            if index in stressed or prose.CONCLUSION.search(plain[index]):
                return found
            # With a new result, the working went on past whatever was stressed before it.
            if values[position] not in self.given and values[position] not in values[:position]:
                break
        if first_at == 0 and not _WORKING.search(text) and self._answers_first(first, last, values):
            return first
        self.doubts = [
            found
            for _, found in readings
            if self._fit(found[0]) > self._fit(last[0]) + 1 and _value(found) not in self.given
        ]
        return last

    def _fit(self, sentence: str) -> int:
        return len(self.asked & prose.stems(sentence))

    def _answers_first(self, first: Found, last: Found, values: list[Fraction]) -> bool:
        """Whether a reply with no visible working answers at once, then turns to other things."""
        *earlier, final = values
        known = {*earlier[-20:], *sorted(self.given)[:50], Fraction(2)}
        is_new = final not in self.given
        if is_new and any(
            {final - a, a - final, a and final / a, final and a / final} & known
            for a in earlier[-20:]
        ):
            return False
        lead = self._fit(first[0]) - self._fit(last[0])
        return lead >= (2 if is_new and values[0] in self.given else 0)

    def _is_threshold(self, found: Found) -> bool:
        """A figure from the prompt that only says when the rest holds: "on orders over $50"."""
        before = found[0][: found[1][0].start]
        return _value(found) in self.given and before.endswith(_THRESHOLDS)

    def _is_of_kind(self, clause: str, numeral: Numeral) -> bool:
        unit = self.known_unit and unit_of(clause, numeral)
        return bool(unit and self.known_unit and unit.kind == self.known_unit.kind)

    def _is_of_other_kind(self, clause: str, numeral: Numeral) -> bool:
        unit = self.known_unit and unit_of(clause, numeral)
        return bool(unit) and not self._is_of_kind(clause, numeral)

    def _has_unit(self, clause: str, numeral: Numeral) -> bool:
        """Whether it is a number of what was asked for."""
        after = clause[numeral.end : numeral.end + 15].lower().lstrip(" -")
        if self.known_unit:
            return unit_of(clause, numeral) == self.known_unit
        if self.unit:
            return after.startswith(self.unit)
        if self.asks_for_year:
            return bool(re.fullmatch(r"[12]\d{3}", clause[numeral.start : numeral.end]))
        if self.asks_for_money:
            return bool(_MONEY.search(clause[numeral.start : numeral.end] + after[:4]))
        return after[:4] in {stem[:4] for stem in self.asked}

    def _in_bold(self, sentence: str) -> Found | None:
        parts = [part for part in prose.bold_parts(sentence) if self._numerals(part)]
        return self._in_sentence(parts[-1]) if parts else None

    def _in_sentence(self, sentence: str, *, stated: bool = False) -> Found | None:
        if (
            not stated
            and len(prose.bold_parts(sentence)) == 1
            and (bold := self._in_bold(sentence))
        ):
            return bold
        sentence = prose.unbold(sentence)
        first, *other = re.split(r", (?:while|whereas) ", sentence, maxsplit=1)
        if other and self._fit(first) > self._fit(other[0]):
            sentence = first if self._numerals(first) else sentence
        for clause in _main_clauses(sentence):
            if found := self._in_clause(clause, stated):
                return found
        return None

    def _in_clause(self, clause: str, stated: bool) -> Found | None:
        everything = self._numerals(clause)

        def before(numeral: Numeral) -> str:
            return clause[max(numeral.start - 20, 0) : numeral.start]

        found = [numeral for numeral in everything if not _DENIED.search(before(numeral))]
        found = [numeral for numeral in found if not numeral.spelled] or [
            numeral
            for numeral in found
            if not re.match(
                r"one (?:of|is|can|might|way|that|who)\b", clause[numeral.start :], re.I
            )
            and not re.search(r"\b(?:no|the|this|that|each|which) $", before(numeral), re.I)
        ]
        if not found:
            return None
        for numeral in found:
            name = re.search(r"\b([a-z]) ?= ?$", before(numeral))
            if name and name[1] == self.unknown and clause.startswith((",", " and"), numeral.end):
                return clause, [numeral]
        equals = max(map(clause.rfind, "=≈"))
        results = [numeral for numeral in found if numeral.start > equals]
        if stated and results[:1] != found[:1] and not _OPERATOR.match(clause, found[0].end):
            results = results if found[0].is_fraction or "=" in before(found[0]) else found
        if (
            len(found) > 1
            and clause.startswith(" = ", found[0].end)
            and _OPERATOR.match(clause, found[-2].end)
        ):
            chosen = found[0] if clause.count("=") == 1 else found[-1]
        elif results and equals >= 0 and _GOES_ON.search(clause, results[0].end, results[-1].start):
            chosen = results[-1]
        elif results and (equals >= 0 or (stated and found[0].start < 12)):
            chosen = results[0]
        else:
            chosen = max(
                found,
                key=lambda numeral: (
                    not before(numeral).endswith("up to "),
                    not re.match(r"-\w|st\b|nd\b|rd\b|th\b", clause[numeral.end :][:3]),
                    not self._is_of_other_kind(clause, numeral),
                    numeral.readings[0] not in self.given,
                    self._has_unit(clause, numeral),
                    not _SETTING.search(before(numeral)),
                    bool(_ASSERTED.search(before(numeral))),
                    numeral.start,
                ),
            )
        return clause, _with_alternatives(clause, chosen, found)


def _main_clauses(sentence: str) -> list[str]:
    """The sentence without its reasons and bracketed remarks, then with them."""
    main = re.sub(r"(?<!=)(?<!= )\([^()]{0,120}\)(?! ?[-+×*/=])", "", sentence)
    if conclusions := list(prose.CONCLUSION.finditer(main)):
        main = main[conclusions[-1].end() :] if conclusions[-1].start() else main
    if because := prose.BECAUSE.search(main, 12 if main.lower().startswith("there") else 2):
        main = main[: because.start()]
    return [main, sentence] if main != sentence else [sentence]


def _with_alternatives(clause: str, chosen: Numeral, found: list[Numeral]) -> list[Numeral]:
    """Both numbers of "18 or 19" and "5-7 days". "3/4 or 0.75" passes, as both are right."""
    index = found.index(chosen)
    gaps = [clause[left.end : right.start] for left, right in pairwise(found)]
    if len(gaps) > 1 and all(gap in (", ", ",", " ", ", and ", " and ") for gap in gaps):
        return found
    for left, right in zip(
        found[max(index - 1, 0) : index + 1], found[max(index, 1) :], strict=False
    ):
        between = clause[left.end : right.start]
        other_unit = re.match(r" \w+,? or ", between) and not clause.startswith(
            between.split()[0].rstrip(","), right.end + 1
        )
        if _HEDGE.fullmatch(between) and not re.search(r"\bfrom $", clause[: left.start][-6:]):
            return [left] if other_unit else [left, right]
    return [chosen]
