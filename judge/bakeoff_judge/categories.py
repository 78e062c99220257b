"""A part of a suite, named like `standard:coding` or `tickets.csv:billing,returns`."""

from bakeoff_judge.errors import InputError
from bakeoff_judge.suite import Suite


def categories_of(suite: Suite) -> list[str]:
    return list(dict.fromkeys(case.category for case in suite.cases))


def narrowed(suite: Suite, categories: str) -> Suite:
    """The cases of these categories, with the earlier turns of their conversations."""
    known = categories_of(suite)
    text = categories.strip().lower()
    wanted = [text] if text in known else [name.strip() for name in text.split(",")]
    if unknown := [name for name in wanted if name not in known]:
        raise InputError(
            f"{suite.name} has no category {unknown[0][:40]!r}; choose from "
            + ", ".join(known[:30])
            + ", …" * (len(known) > 30)
        )
    needed: set[str | None] = set()
    for case in reversed(suite.cases):
        if case.category in wanted or case.id in needed:
            needed |= {case.id, case.follows}
    # A copy would carry the whole suite's cached hash.
    return Suite.model_construct(
        name=f"{suite.name}:{','.join(name for name in known if name in wanted)}",
        cases=tuple(case for case in suite.cases if case.id in needed),
        built_in=suite.built_in,
        ignored_columns=suite.ignored_columns,
        left_out=suite.left_out,
    )
