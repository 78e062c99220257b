"""Which letter, yes or no, or label a reply settles on."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bakeoff_judge.checks.reading import prose
from bakeoff_judge.checks.reading.implied import implied_truth
from bakeoff_judge.checks.reading.lazy import lazy
from bakeoff_judge.checks.reading.options import (
    NO,
    YES,
    fold,
    letter_of,
    lettered_options,
    truth_of,
)
from bakeoff_judge.checks.reading.phrases import phrase_pattern, without_inner_stops
from bakeoff_judge.checks.reading.prose import CJK, END, START

_DENIED_BEFORE = lazy(
    r"(?:\b(?:not|never|nothing|neither|nor|(?<!none other )than|instead of|unlike"
    r"|rules? out|eliminates?|cannot|nicht|keine?|statt|no es|ni)|n't)"
    r"(?: (?:be|a|an|the|about|really|related to|in|option|eine?|un))"
    r"{0,3} [\"'(]?$|(?:不是|而非|\bnon-)$"
    r"|\b(?:some|many|people|might) (?:say|think|believe|assume)(?: that)?(?: it's| it is)? $",
    re.I,
)
_DENIED_AFTER = lazy(
    r"[\"')]{0,2}(?:(?: (?:is|are|would be|ist|es|son)|:| -) (?:\w+ly |also )?"
    r"(?:no[.,]|no$|wrong|incorrect[oa]?s?|false|falsch|impossible|ruled out|out\b"
    r"|(?:not|nicht) (?:the |a )?(?:correct|right|true|answer|possible|richtig|valid|relevant))"
    r"| (?:isn't|can't be|cannot be) (?:correct|right|true|it|the answer)"
    r"| (?:doesn't|does not) (?:fit|apply|work|match)| no es"
    r"|ではな|ではあり|は(?:誤り|間違|不正解)|是错|不对|不正确|错误)",
    re.I,
)
_AFFIRMED_AFTER = lazy(
    r"[\"')]{0,2}(?: (?:is|ist|es)|:| -) (?:the |die |la )?"
    r"(?:correct|right|best|richtig|answer|yes)"
    r"|が正|是正确|正确",
    re.I,
)
_AFFIRMED_BEFORE = lazy(r"(?:\b(?:best one is|I(?:'d| would)? (?:pick|choose|go with)) |选)\(?$")
_CONCESSION = lazy(r"^(?:while|(?:al)?though|given|despite|even)\b[^,]{1,150}, ", re.I)
_SUPPOSITION = lazy(r"[\W\d]{0,6}(?:if|suppose|assum\w+|let's (?:say|assume)|wenn)\b", re.I)
_DEFINES = lazy(r" (?:refers to|means|involves|is an? (?:process|term|type|kind))\b")
_QUOTED = lazy(r"(?<!\w)([\"'])([^\"\n]{20,500}?)\1(?!\w)")
_LISTED = lazy(
    r"[\"')]?(?:,? (?:or|and|oder|und|o|y)(?: maybe| possibly)? |, ?| ?[/、] ?"
    r"|または|か|或者?|和| )"
    r"(?:an? |option )?[\"'(]?",
    re.I,
)
_AND_SO_ON = lazy(r"(?:, [\w ]{1,25}){0,6},? (?:etc|usw|and so on)\b|など|等等", re.I)
_LABEL_HEADING = lazy(
    r"\b(?:category|label|class|classification|sentiment|intent|priority|department|verdict"
    r"|kategorie|categoría)(?:\"?:| is:?)\s([^\n]{1,80})",
    re.I,
)
# "A" and "I" are words too: they name an option only where no sentence goes on from them.
_WORD_A = (
    r"(?<!ption )(?<!hoice )(?<!nswer )[AI](?:'| (?!is\b|ist\b|es\b|or\b|and\b|because\b)[^\W\d])"
)
_LETTER = (
    rf"\(([a-z])\)|^([a-z])(?:\)|\.?$)"
    rf"|(?<!['.°-]){START}(?!{_WORD_A})([A-Z]){END}(?![+#]|-\w|\.\w|'s)"
)
_TRUTH_PHRASES = {word: word in YES for word in (*YES, *NO)} | {"si": True, "不": False}
_TRUTH = lazy(
    rf"{START}(?:yes|true|false|nein|wahr|falsch|verdadero|falso|oui|vrai|faux){END}|はい|いいえ"
    rf"|(?:{START}(?:no|ja|sí|non)|^si|(?<![{CJK}])(?:是的|不是|是|否|不))"
    r"(?= ?(?:$|[^\w ]|(?:or|oder|because)\b))|(?<=^)no(?= (?:it|you|i|we|they|there)\b)",
    re.I,
)
_ASKS_FOR_TRUTH = lazy(
    r"\b(?:yes|true|ja|sí|oui)\W{1,3}(?:or|oder|o|ou)?\W{0,3}(?:no|false|nein|non)\b|'Answer:'",
    re.I,
)


class Mention(NamedTuple):
    start: int
    end: int
    option: str


def _beside_another(sentence: str, start: int, end: int) -> bool:
    """A hedge such as "Paris or Lyon", though nobody listed Lyon as an option."""
    before, after = sentence[max(start - 40, 0) : start], sentence[end : end + 10]
    return bool(re.search(r"\b[A-Z\d]\w* or $", before) or re.match(r" or [A-Z\d]", after))


class ChoiceReader:
    def __init__(
        self, key: str, options: Sequence[str], also: Sequence[str], question: str
    ) -> None:
        self.question = question
        # Where only its place made an option the answer: those that may be meant instead.
        self.doubts: list[str] = []
        lettered = lettered_options(question)
        value = prose.tidy(key).rstrip(".") or key
        by_text = {fold(text): letter for letter, text in lettered.items()}
        self.right = letter_of(value) or by_text.get(fold(value), value)
        self.letters: set[str] = set()
        self.truths: dict[bool, str] = {}
        names = dict.fromkeys(also, self.right)
        if letter_of(self.right):
            offered = [letter for option in options if (letter := letter_of(option))]
            self.letters = {self.right, *(lettered or offered or "ABCDE")}
            names |= {text: letter for letter, text in lettered.items() if not letter_of(text)}
        else:
            for label in (value, *options):
                truth = truth_of(label)
                if truth is None:
                    names.setdefault(label, self.right if fold(label) == fold(value) else label)
                else:
                    self.truths.setdefault(truth, label)
            if self.truths:
                self.truths = {True: "yes", False: "no"} | self.truths
        # Longest first, so that "not spam" is never read as "spam".
        self.names = [
            (phrase_pattern(tidied), names[name])
            for name in sorted(names, key=len, reverse=True)
            if (tidied := prose.tidy(name))
        ]
        self.has_rivals = bool(self.letters or self.truths or len(set(names.values())) > 1)

    def answer(self, text: str) -> list[str]:
        """The options that the reply gives: one, or several if it hedges, or none."""
        for pattern, _ in self.names:
            text = without_inner_stops(text, pattern)
        text = _QUOTED.sub(self._unless_from_prompt, text)
        for statement in prose.statements(text):
            stated = re.sub(r"^([a-z])(?=[.)]?$)", r"(\1)", statement.text)
            if chosen := self._chosen_in(stated, hedges=True):
                if statement.firm or len(stated.split()) <= 12:
                    return chosen
            elif statement.firm and not self.has_rivals and len(stated.split()) <= 3:
                return [stated]
        whole, text = text, prose.before_loop(text)
        chosen = self._inferred(text)
        # A reply that ends in a loop has settled on nothing that a reader could find.
        if text != whole:
            self.doubts = []
        return chosen

    def _inferred(self, text: str) -> list[str]:
        for heading in reversed(_LABEL_HEADING.findall(prose.unbold(text))):
            if chosen := self._chosen_in(heading, hedges=True):
                return chosen
        for part in prose.before_asides(text):
            if chosen := self._unmarked(part):
                return chosen
        implied = implied_truth(prose.unbold(text), self.question) if self.truths else None
        if prose.refuses(text):
            return []
        if implied is None and self._leaves_truth_to_infer(text):
            self.doubts = list(self.truths.values())
        return [] if implied is None else [self.truths[implied]]

    def _leaves_truth_to_infer(self, text: str) -> bool:
        """As "We are closed on Sundays" does, which is no fault unless one word was asked for."""
        if not self.truths or _ASKS_FOR_TRUTH.search(self.question) or self._mentions(text[:40]):
            return False
        own = (s for s in prose.sentences(text) if not self._is_echo(s))
        return bool(prose.stems(" ".join(own)) - prose.stems(self.question))

    def _unless_from_prompt(self, quoted: re.Match[str]) -> str:
        """Quoting the ticket chooses nothing, whatever labels it holds. Quoting an option does."""
        words = quoted[2].rstrip(".,")
        is_option = any(pattern.fullmatch(fold(words)) for pattern, _ in self.names)
        return "" if words in self.question and not is_option else quoted[0]

    def _unmarked(self, text: str) -> list[str]:
        sentences = [s for s in prose.sentences(prose.unbold(text)) if not self._is_echo(s)]
        picks = [(s, chosen) for s in sentences if (chosen := self._chosen_in(s))]
        picks = [pick for pick in picks if pick[0] == sentences[0] or not self._in_passing(pick[0])]
        if not picks:
            return []
        for sentence, chosen in reversed(picks):
            if prose.CONCLUSION.search(sentence) or self._affirmed(sentence):
                if sentence == picks[-1][0] or len(picks[0][0].split()) > 3:
                    return chosen
                break
        refusal = prose.refuses(text if picks[0][0] != sentences[0] else picks[0][0])
        if refusal and not prose.refuses(self.right):
            return []
        everything = list(dict.fromkeys(option for _, chosen in picks for option in chosen))
        bold = {option for part in prose.bold_parts(text) for option in self._chosen_in(part)}
        if len(bold) == 1:
            return list(bold)
        # A reply that heads several lines with options is listing them, not choosing.
        heads = {
            mentions[0].option
            for line in prose.unbold(text).splitlines()
            if (mentions := self._mentions(line)) and mentions[0].start <= 3
        }
        if (len(heads) > 1 and len(sentences[0].split()) > 1) or len(heads) > 2:
            return everything
        # Asked to mark its answer, it named several and marked none.
        if len(everything) > 1 and "'Answer:'" in self.question and len(picks[0][0].split()) > 4:
            return everything
        if picks[0][0] == sentences[0]:
            if picks[-1][0] == sentences[-1] and len(sentences[0].split()) > 8:
                self.doubts = picks[-1][1]
            return picks[0][1]
        if picks[-1][0] == sentences[-1]:
            return picks[-1][1]
        self.doubts = everything
        return everything

    def _in_passing(self, sentence: str) -> bool:
        """A supposition, a definition, or "their account" where the label is "account"."""
        mentions = self._mentions(sentence)
        defines = mentions and not mentions[0].start and _DEFINES.match(sentence, mentions[0].end)
        if _SUPPOSITION.match(sentence) or (defines and self.has_rivals and not self.letters):
            return True
        return self.has_rivals and all(
            sentence.endswith((" my ", " your ", " their ", " his ", " her "), 0, mention.start)
            for mention in mentions
        )

    def _is_echo(self, sentence: str) -> bool:
        """A question, or the prompt's own words, which choose nothing unless they are an option."""
        if sentence.endswith("?"):
            return True
        if len(sentence.split()) < 5 or sentence not in self.question:
            return False
        return not (self.letters and self._mentions(sentence))

    def _affirmed(self, sentence: str) -> list[str]:
        return [
            mention.option
            for mention in self._mentions(sentence)
            if _AFFIRMED_AFTER.match(sentence, mention.end)
            or _AFFIRMED_BEFORE.search(sentence[max(mention.start - 30, 0) : mention.start])
        ]

    def _chosen_in(self, sentence: str, *, hedges: bool = False) -> list[str]:
        """With `hedges`, a list of options counts as choosing them all; without, as none."""
        if len(affirmed := self._affirmed(sentence)) == 1 and not hedges:
            return affirmed
        conclusions = [] if hedges else list(prose.CONCLUSION.finditer(sentence))
        for clause in (
            sentence[conclusions[-1].end() :].lstrip(", ") if conclusions else "",
            _CONCESSION.sub("", sentence),
            sentence,
        ):
            for group in self._groups(clause):
                options = list(dict.fromkeys(mention.option for mention in group))
                start, end = group[0].start, group[-1].end
                denied = _DENIED_BEFORE.search(clause[max(start - 40, 0) : start])
                if denied and len(options) == 1 and options[0] in self.truths.values():
                    return [label for label in self.truths.values() if label != options[0]]
                if denied or _DENIED_AFTER.match(clause, end) or _AND_SO_ON.match(clause, end):
                    continue
                if not self.has_rivals and _beside_another(clause, start, end):
                    continue
                if hedges or len(options) == 1:
                    return options
        return []

    def _groups(self, sentence: str) -> Iterator[list[Mention]]:
        """Mentions, with those that stand in one list together."""
        group: list[Mention] = []
        for mention in self._mentions(sentence):
            if group:
                between = sentence[group[-1].end : mention.start]
                is_letter = [letter_of(sentence[m.start : m.end]) for m in (group[-1], mention)]
                # In "C) Jupiter" the text belongs to the letter, which decides.
                if is_letter[0] and not is_letter[1] and not between.strip(" .):-"):
                    group[-1] = group[-1]._replace(end=mention.end)
                    continue
                if not _LISTED.fullmatch(between):
                    yield group
                    group = []
            group.append(mention)
        if group:
            yield group

    def _mentions(self, sentence: str) -> list[Mention]:
        folded = fold(sentence)
        found = [
            Mention(*match.span(), option)
            for pattern, option in self.names
            for match in pattern.finditer(folded)
        ]
        for match in re.finditer(_LETTER, sentence) if self.letters else ():
            if (letter := (match[1] or match[2] or match[3]).upper()) in self.letters:
                found.append(Mention(*match.span(), letter))
        for match in _TRUTH.finditer(sentence) if self.truths else ():
            found.append(
                Mention(*match.span(), self.truths[_TRUTH_PHRASES.get(match[0].lower(), False)])
            )
        mentions: list[Mention] = []
        for mention in sorted(found, key=lambda mention: (mention.start, -mention.end)):
            if not mentions or mention.start >= mentions[-1].end:
                mentions.append(mention)
        return mentions
