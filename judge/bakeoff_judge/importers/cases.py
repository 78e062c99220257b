"""From the rows of any format to a suite."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from pydantic import ValidationError

from bakeoff_judge.checks.limits import MAX_CASES
from bakeoff_judge.errors import InputError
from bakeoff_judge.importers import benchmarks, bfcl, conversations, promptfoo
from bakeoff_judge.importers.columns import plain
from bakeoff_judge.importers.contents import Contents
from bakeoff_judge.importers.layout import Layout, find_layout, unexplained, unseen
from bakeoff_judge.importers.limits import MAX_COLUMNS, Budget
from bakeoff_judge.importers.row_reader import RowReader
from bakeoff_judge.importers.source import LeftOut, Row, at, quoted
from bakeoff_judge.importers.wishes import Wishes
from bakeoff_judge.suite import Case, Suite


def build_suite(name: str, source: Iterable[Row], wishes: Wishes) -> Suite:
    left_out: list[tuple[str, str]] = []
    rows = list(
        _translated(conversations.with_batch_replies(bfcl.with_keys(source)), wishes, left_out)
    )
    if not rows:
        raise InputError(
            " ".join(["it holds no prompts; add one.", *_summary(left_out)]).rstrip(".")
        )
    contents = Contents(rows)
    laid_out = list(_laid_out(rows, wishes, contents))
    reader = RowReader(laid_out, wishes.template, contents)
    cases: list[Case] = []
    places: dict[str, str] = {}
    keys: dict[str, object] = {}
    ignored: dict[str, None] = {}
    for row, layout in laid_out:
        with at(row.place), _explained():
            case = Case.model_validate(reader.read(row, layout))
            if case.id in places:
                raise InputError(f"{places[case.id]} has the id {quoted(case.id)} too; change one")
            # Two keys for one question: what tells the rows apart is in another column.
            is_guessed = not (wishes.template or "prompt" in wishes.columns or case.messages)
            if is_guessed and layout.ignored and not layout.is_bare_text:
                differs = keys.setdefault(case.question, case.expected) != case.expected
                if differs and (unused := unexplained(layout)) and "prompt" in layout.columns:
                    raise unseen(unused[0], layout, contents)
        if case.id:
            places[case.id] = row.place
        cases.append(case)
        ignored |= dict.fromkeys([*layout.ignored, *promptfoo.ignored(row.fields)])
    with _explained():
        return Suite(
            name=name,
            cases=tuple(cases),
            ignored_columns=tuple(ignored),
            left_out=_summary(left_out),
        )


def _translated(
    rows: Iterable[Row], wishes: Wishes, left_out: list[tuple[str, str]]
) -> Iterator[Row]:
    """One row for each case, with the fields of known shapes under our names."""
    seen: set[str] = set()
    budget, count, named = Budget(), 0, wishes.names
    for row in rows:
        with at(row.place), _explained():
            seen.update(row.fields)
            if len(seen) > MAX_COLUMNS:
                raise InputError(f"there are more than {MAX_COLUMNS} columns; remove some")
            try:
                entries = conversations.translate(row.fields, wishes, budget)
            except LeftOut as reason:
                left_out.append((str(reason), row.place))
                continue
            kept = {name: value for name, value in row.fields.items() if plain(name) in named}
            for fields in benchmarks.translate(row.fields) if entries is None else entries:
                if (count := count + 1) > MAX_CASES:
                    raise InputError(f"there are more than {MAX_CASES:,} cases; split the file")
                yield replace(row, fields=fields | {n: kept[n] for n in kept if n not in fields})


def _laid_out(rows: list[Row], wishes: Wishes, contents: Contents) -> Iterator[tuple[Row, Layout]]:
    layouts: dict[tuple[str, ...], Layout] = {}
    # JSON leaves out a key where a table has an empty cell.
    named = {name: None for name in contents.names if plain(name) in wishes.optional_names}
    for row in rows:
        row = replace(row, fields=row.fields | {n: None for n in named if n not in row.fields})
        if (names := tuple(row.fields)) not in layouts:
            with at(row.place):
                layouts[names] = find_layout(names, wishes, contents)
        yield row, layouts[names]


def _summary(left_out: list[tuple[str, str]]) -> tuple[str, ...]:
    first = dict(reversed(left_out))
    return tuple(
        f"Left out {first[reason]}{f' and {count - 1:,} more' * (count > 1)}: {reason}."
        for reason, count in Counter(reason for reason, _ in left_out).items()
    )


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(part for part in first["loc"] if isinstance(part, str) and part != "cases")
        problem = first["msg"].removeprefix("Value error, ")
        if first["type"] == "union_tag_not_found":
            problem = 'a check needs a type, as in {"type": "number", "value": 42}'
        message = problem if not where or where in problem else f"{where}: {problem}"
        raise InputError(" ".join(message.split())[:500]) from None
