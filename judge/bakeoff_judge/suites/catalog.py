"""The built-in suites by name."""

from contextlib import suppress
from functools import cache

from bakeoff_judge.categories import narrowed
from bakeoff_judge.errors import InputError
from bakeoff_judge.suite import Suite
from bakeoff_judge.suites import quick, standard, tools

BUILT_IN = {
    "quick": "14 checked prompts in six categories and 6 open ones: a first look",
    "standard": "222 checked prompts from easy to hard and 20 open ones: to separate close models",
    "tools": "72 checked cases of tool calling, from one call to several steps: for agents",
}
_CASES = {"quick": quick.cases, "standard": standard.cases, "tools": tools.cases}


def built_in_suite(name: str) -> Suite:
    """`standard:coding` is one category of it."""
    whole, colon, categories = name.partition(":")
    if whole not in BUILT_IN:
        raise InputError(f"there is no built-in suite {name!r}; choose {' or '.join(BUILT_IN)}")
    return narrowed(_built(whole), categories) if colon else _built(whole)


def is_built_in(name: str) -> bool:
    with suppress(InputError):
        return name in BUILT_IN or built_in_suite(name).built_in
    return False


@cache
def _built(name: str) -> Suite:
    return Suite(name=name, cases=tuple(_CASES[name]()), built_in=True)
