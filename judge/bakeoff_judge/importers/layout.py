"""Which column of a user's file fills which part of a case.

A column that may belong to the question is used or asked about.
"""

import re
import shlex
from collections.abc import Collection
from dataclasses import dataclass
from itertools import takewhile

from bakeoff_judge.checks.reading.options import letter_of, lettered_options
from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.columns import (
    ABOUT_THE_CASE,
    GRADING_FIELDS,
    HEADINGS,
    LIKE_A_QUESTION,
    NAMES,
    PASSAGE,
    RANKS,
    REQUEST_FIELDS,
    column_called,
    field_of,
    is_like_a_key,
    is_promptfoo,
    listed,
    plain,
)
from bakeoff_judge.importers.contents import Contents
from bakeoff_judge.importers.multiple_choice import KEY_NAMES, option_columns
from bakeoff_judge.importers.source import as_text, quoted
from bakeoff_judge.importers.wishes import Wishes

_QUERY = re.compile(r"(?:select\s.*\sfrom|with\s.*\sas\s*\()", re.I | re.S)


@dataclass(frozen=True)
class Layout:
    columns: dict[str, str]
    fields: tuple[str, ...]
    options: tuple[str, ...]
    # What the model is shown around the prompt.
    before: tuple[str, ...]
    after: tuple[str, ...]
    ignored: tuple[str, ...]

    @property
    def is_bare_text(self) -> bool:
        """The prompt is material, such as a ticket, and may not say what to do with it."""
        return _is_bare_text(self.columns.get("prompt"))


def find_layout(names: Collection[str], wishes: Wishes, contents: Contents) -> Layout:
    columns = {field: column_called(name, names) for field, name in wishes.columns.items()}
    fields = tuple(dict.fromkeys(column_called(name, names) for name in wishes.fields))
    shown = wishes.template.variables if wishes.template else set()
    for key in filter(None, (columns.get("expected"), *fields)):
        if plain(key) in shown or key == columns.get("prompt"):
            raise InputError(f"{quoted(key)} is both in the prompt and the key; use it for one")
    unnamed = [n for n in names if not is_promptfoo(n) and n not in (*columns.values(), *fields)]
    options = option_columns(unnamed, has_named_key="expected" in columns)
    if len(options) > 1 and shown & set(map(plain, options)):
        options = ()
    free = [name for name in unnamed if plain(name) not in shown and name not in options]
    paired = _take_pairs(free, columns, contents) if not wishes.template else ()
    after = tuple(name for name in paired if name not in columns.values())
    skipped = {"prompt"} if wishes.template else set()
    skipped |= {"expected", "accepted"} if fields else set()
    candidates = [name for name in free if name not in paired and _fits_name(name, contents)]
    _take_by_name(candidates, columns, skipped | columns.keys())
    if options and not fields and "expected" not in columns:
        keys = [name for name in free if plain(name) in KEY_NAMES]
        columns |= {"expected": keys[0]} if keys else {}
    is_guessed = not (wishes.template or "prompt" in wishes.columns)
    if is_guessed and not {"prompt", "messages"} & columns.keys():
        key = fields[0] if fields else columns.get("expected", "")
        ahead = set(takewhile(key.__ne__, names)) if key else set()
        columns |= _sole_prompt([n for n in free if n not in columns.values()], ahead, contents)
    before = () if wishes.template else _passages(free, columns, contents)
    if columns.get("category") in before:
        del columns["category"]
    ignored = tuple(n for n in free if n not in (*columns.values(), *before, *after))
    layout = Layout(columns, fields, options, before, after, ignored)
    if not wishes.template and not {"prompt", "messages"} & columns.keys():
        raise _no_prompt([name for name in names if not is_promptfoo(name)], layout, contents)
    has_key = bool(fields or columns.keys() & GRADING_FIELDS) or any(map(is_promptfoo, names))
    if not has_key:
        _refuse_unused_key(ignored)
    if is_guessed and "prompt" in columns:
        lacks_options = not options and _has_letters_without_options(layout, contents)
        for name in unexplained(layout):
            if lacks_options or contents.is_prose(name) or plain(name) == "answers":
                raise unseen(name, layout, contents)
    return layout


def _take_pairs(free: list[str], columns: dict[str, str], contents: Contents) -> tuple[str, ...]:
    """Two names for the prompt that have a settled meaning side by side."""
    by_name = {plain(name): name for name in [*free, columns.get("prompt", "")]}
    for first, second in (("instruction", "input"), ("question", "query")):
        prompt, other = by_name.get(first), by_name.get(second)
        if not (prompt and other) or columns.get("prompt", prompt) != prompt:
            continue
        if second == "query":
            if "expected" in columns or not all(map(_QUERY.match, contents.sample(other))):
                continue
            columns["expected"] = other
        columns["prompt"] = prompt
        return prompt, other
    return ()


def _fits_name(name: str, contents: Contents) -> bool:
    """A sheet's `Ticket #` is no prompt, and its `Tools` or `Logged` is not a request's."""
    if plain(name) in ("ticket", "user"):
        return contents.is_prose(name)
    is_json = all(text.startswith(("[", "{")) for text in contents.sample(name))
    return is_json or field_of(name) not in REQUEST_FIELDS


def _take_by_name(free: list[str], columns: dict[str, str], skipped: set[str]) -> None:
    known = sorted((RANKS[plain(name)], name) for name in free if field_of(name))
    for field in NAMES:
        found = [(rank, name) for (its_field, rank), name in known if its_field == field]
        if not found or field in skipped:
            continue
        if len(found) > 1 and found[0][0] == found[1][0]:
            has_flag = field in ("prompt", "expected", "id")
            remedy = f"name one with --{field}-column" if has_flag else "rename or remove one"
            raise InputError(
                f"{quoted(found[0][1])} and {quoted(found[1][1])} could both be {field!r}; "
                + remedy
                + ", or make the prompt from several with --template" * (field == "prompt")
            )
        columns[field] = found[0][1]


def _sole_prompt(unused: list[str], ahead: set[str], contents: Contents) -> dict[str, str]:
    """With no name that is known: the only question, or the only text ahead of the key."""
    texts = [name for name in unused if contents.is_prose(name) and _is_unexplained(name)]
    for found in (
        [name for name in unused if LIKE_A_QUESTION.search(plain(name))],
        [name for name in texts if name in ahead and plain(name) not in HEADINGS],
    ):
        if found:
            return {"prompt": found[0]} if len(found) == 1 else {}
    return {}


def _passages(free: list[str], columns: dict[str, str], contents: Contents) -> tuple[str, ...]:
    prompt = columns.get("prompt")

    def is_passage(name: str) -> bool:
        if plain(name) in HEADINGS:
            # A ticket's subject is part of it. An exam question's is its category.
            is_subject = plain(name) != "title" and contents.is_prose(name)
            return (_is_bare_text(prompt) or is_subject) and not contents.recurs(name)
        if name in columns.values():
            return False
        if plain(name) in ("text", "message", "ticket"):
            # Training sets keep the whole exchange under `text`, answer and all.
            pairs = zip(contents.sample(prompt or ""), contents.sample(name), strict=False)
            return contents.is_prose(name) and not any(asked[:40] in it for asked, it in pairs)
        return PASSAGE.fullmatch(plain(name)) is not None

    return tuple(filter(is_passage, free)) if prompt or "messages" in columns else ()


def _is_bare_text(prompt: str | None) -> bool:
    name = plain(prompt)
    return bool(prompt) and RANKS.get(name) != ("prompt", 0) and not LIKE_A_QUESTION.search(name)


def _has_letters_without_options(layout: Layout, contents: Contents) -> bool:
    keys = contents.sample(layout.columns.get("expected", ""))
    if not keys or not all(map(letter_of, keys)):
        return False
    shown = (contents.cells(name)[:1] for name in (*layout.before, layout.columns["prompt"]))
    return not lettered_options("\n".join(as_text(cell) for cells in shown for cell in cells))


def unexplained(layout: Layout) -> list[str]:
    """The unused columns whose names say neither "answer" nor "about the case"."""
    return [name for name in layout.ignored if plain(name) == "answers" or _is_unexplained(name)]


def _is_unexplained(name: str) -> bool:
    is_spare = plain(name) in ("title", "text") or field_of(name) in ("id", "category")
    return not (is_spare or is_like_a_key(name) or ABOUT_THE_CASE.search(plain(name)))


def unseen(name: str, layout: Layout, contents: Contents) -> InputError:
    prompt, key = layout.columns["prompt"], layout.columns.get("expected")
    pairs = zip(contents.sample(key or ""), contents.sample(name), strict=False)
    gives_key_away = [answer.casefold() in text.casefold() for answer, text in pairs]
    if not key:
        use = (
            f"make it the key with {_flag('expected-column', name)}, rename it 'context' to show it"
        )
    elif 2 * sum(gives_key_away) > len(gives_key_away):
        use = "rename it 'context' to show it or 'choices' to offer it"
    else:
        use = f"show it with {_template(*layout.before, name, prompt, *layout.after)}"
    return InputError(
        f"the model would not see the column {quoted(name)}; {use}, or leave it out with "
        + _flag("prompt-column", prompt)
    )


def _no_prompt(names: list[str], layout: Layout, contents: Contents) -> InputError:
    # Any other column may be the key, so only the likeliest is proposed.
    unused = [name for name in layout.ignored if not is_like_a_key(name)]
    prose = [name for name in unused if contents.is_prose(name) and plain(name) not in HEADINGS]
    prompt = next(iter(prose), unused[0] if len(unused) == 1 else "COLUMN")
    key = "" if "expected" in layout.columns or layout.fields or len(names) < 2 else " and the key"
    return InputError(
        f"there is no prompt among {listed(names) or 'the columns'}; name it{key} with "
        f"{_flag('prompt-column', prompt)}{' --expected-column COLUMN' * bool(key)}, make it with "
        f"{_template(prompt)}, or call a column 'prompt' in a header row"
    )


def _refuse_unused_key(ignored: tuple[str, ...]) -> None:
    for name in filter(is_like_a_key, ignored):
        raise InputError(
            f"the column {quoted(name)} looks like the answer key but would be ignored; check "
            f"answers against it with {_flag('expected-column', name)}, or rename it 'notes'"
        )


def _flag(flag: str, name: str) -> str:
    return f"--{flag} {shlex.quote(_one_line(name))}"


def _template(*names: str) -> str:
    return "--template " + shlex.quote(" ".join("{{" + _one_line(name) + "}}" for name in names))


def _one_line(name: str) -> str:
    return " ".join(name.split())[:60]
