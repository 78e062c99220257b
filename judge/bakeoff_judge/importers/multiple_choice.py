"""Options from columns or lists, and the one that a key names by letter, number or text."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import takewhile
from string import ascii_uppercase
from unicodedata import normalize

from pydantic import JsonValue

from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.columns import plain
from bakeoff_judge.importers.contents import separated, unpacked
from bakeoff_judge.importers.source import Fields, as_text, quoted

LIST_NAMES = (
    *("choices", "options", "endings", "candidates", "answerchoices", "answeroptions"),
    *("possibleanswers", "optionen", "opciones"),
)
# These name the key only beside options.
KEY_NAMES = (
    *("correct", "correctoption", "correctchoice", "correctindex", "correctletter", "key"),
    *("answerindex", "answeridx", "answerletter", "goldindex"),
)
ASK_FOR_LETTER = "Answer with the letter of the right option."
_ONE_OPTION = re.compile(r"(option|choice|ending|answer|opt?)([a-z]|\d\d?)|()([a-z])")
_MARKED = re.compile(r"\(?([A-Za-z]) ?[.):] ?(.+)", re.S)
_LABEL = re.compile(r"(?:(?:option|choice|answer)[ _]?)?\(?([a-z]|\d\d?)(?:[.):]|\.0+)?", re.I)


def option_columns(names: Collection[str], has_named_key: bool) -> tuple[str, ...]:
    """One column that lists the options, or one column for each."""
    plains = set(map(plain, names))
    has_key = has_named_key or not plains.isdisjoint(KEY_NAMES)
    for name in names:
        if plain(name) in LIST_NAMES or (plain(name) == "answers" and has_key):
            return (name,)
    groups: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for name in names:
        if parts := _ONE_OPTION.fullmatch(plain(name)):
            groups[parts[1] or ""][_label(name)] = name
    for stem, group in groups.items():
        if stem == "answer" and not (has_key or {"answer", "label", "correctanswer"} & plains):
            continue
        for labels in (ascii_uppercase, map(str, range(100))):
            # A bare letter is an option only in a run from A.
            has = group.__contains__
            if len(run := list(filter(has, labels) if stem else takewhile(has, labels))) > 1:
                return tuple(group[label] for label in run)
    return ()


def _label(column: str) -> str:
    parts = _ONE_OPTION.fullmatch(plain(column))
    return (parts[2] or parts[4]).upper() if parts else ""


@dataclass(frozen=True)
class Options:
    texts: tuple[str, ...]
    # The file's own name for each, where it has one.
    labels: tuple[str, ...] = ()

    @property
    def is_lettered(self) -> bool:
        return 1 < len(self.texts) <= len(ascii_uppercase)

    def __str__(self) -> str:
        if len(self.texts) == 1:
            return self.texts[0]
        marks = (f"{letter}." for letter in ascii_uppercase) if self.is_lettered else None
        return "\n".join(f"{next(marks) if marks else '-'} {text}" for text in self.texts)

    def readings(self, key: JsonValue) -> dict[str, int]:
        """The position that the key names, under each way of writing keys that fits it."""
        text = as_text(key).strip()
        found: dict[str, int] = {}
        labels = self.labels or tuple(ascii_uppercase[: len(self.texts)])
        name = parts[1].upper() if (parts := _LABEL.fullmatch(normalize("NFKC", text))) else ""
        if name in labels:
            found["label"] = labels.index(name)
        elif re.fullmatch("[0-9]{1,3}", number := name or text) and not labels[0].isdigit():
            ways = {"from 0": int(number), "from 1": int(number) - 1}
            found |= {way: index for way, index in ways.items() if 0 <= index < len(self.texts)}
        for spelled in (str, _folded):
            if spelled(text) in (texts := list(map(spelled, self.texts))):
                return found | {"text": texts.index(spelled(text))}
        marked = _MARKED.fullmatch(text)
        if marked and (marked[1].upper(), marked[2].strip()) in zip(
            labels, self.texts, strict=False
        ):
            found["label"] = labels.index(marked[1].upper())
        return found


def read_options(fields: Fields, columns: tuple[str, ...]) -> Options | None:
    if len(columns) != 1:
        return _labelled((_label(name), fields[name]) for name in columns)
    value = unpacked(fields[columns[0]])
    if isinstance(value, dict):
        texts, labels = value.get("text"), value.get("label")
        if isinstance(texts, list) and isinstance(labels, list) and len(texts) == len(labels):
            return _labelled(zip(labels, texts, strict=True))
        return _labelled(value.items())
    items: list[JsonValue] = value if isinstance(value, list) else [*separated(as_text(value))]
    if items and all(isinstance(item, dict) and "text" in item for item in items):
        entries = [item for item in items if isinstance(item, dict)]
        letters = iter(ascii_uppercase)
        return _labelled((each.get("label", next(letters, "")), each["text"]) for each in entries)
    listed = tuple(as_text(item).strip() for item in items)
    marked = [parts for text in listed if (parts := _MARKED.fullmatch(text))]
    if len(listed) > 1 and "".join(p[1] for p in marked).upper() == ascii_uppercase[: len(listed)]:
        return _labelled((parts[1], parts[2]) for parts in marked)
    return Options(listed) if listed else None


def _labelled(pairs: Iterable[tuple[JsonValue, JsonValue]]) -> Options | None:
    filled = [(as_text(label).upper(), text) for label, v in pairs if (text := as_text(v).strip())]
    labels, texts = zip(*filled, strict=True) if filled else ((), ())
    return Options(texts, labels) if texts else None


def _folded(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".")


class OptionKeys:
    """A key is read by itself where there is a usual way. Other rows can only cast doubt on that.

    Where there is none, as with a 2 beside options A to D, they may show which way is meant.
    """

    def __init__(self, rows: Iterable[tuple[Options, JsonValue]]) -> None:
        self._shared: dict[tuple[bool, bool], set[str]] = {}
        for options, key in rows:
            if ways := set(options.readings(key)):
                self._shared.setdefault(_kind(key), ways).intersection_update(ways)

    def position(self, options: Options, key: JsonValue, is_typed: bool) -> int:
        """`is_typed`: the file tells the number 2 from the text "2"."""
        readings = options.readings(key)
        shared = self._shared.get(_kind(key), set())
        if not readings:
            raise InputError(
                f"the key {quoted(as_text(key))} is none of its {len(options.texts)} options; "
                "write one option's letter or text"
            )
        if usual := _usual_way(options, key, readings, is_typed):
            doubts = set() if usual in shared else set(readings.values()) - {readings[usual]}
            positions = {readings[usual], *doubts}
        else:
            positions = {readings[way] for way in readings.keys() & shared or readings}
        if len(positions) > 1:
            either = " or ".join(quoted(options.texts[index]) for index in sorted(positions))
            raise InputError(
                f"the key {quoted(key)} could mean {either}; write the option's letter"
            )
        return positions.pop()


def _kind(key: JsonValue) -> tuple[bool, bool]:
    return isinstance(key, str), as_text(key).strip().isdigit()


def _usual_way(options: Options, key: JsonValue, ways: dict[str, int], typed: bool) -> str | None:
    if "label" in ways:
        return "label" if "text" not in ways or not as_text(key).isdigit() else None
    if "text" in ways and isinstance(key, str) and typed:
        return "text"
    if "from 0" in ways and not options.labels and ("text" not in ways or typed):
        return "from 0"
    return None
