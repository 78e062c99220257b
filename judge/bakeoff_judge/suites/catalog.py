"""The built-in suites by name."""

from functools import cache

from bakeoff_judge.errors import InputError
from bakeoff_judge.suite import Suite

BUILT_IN = {
    "quick": "14 checked prompts in six categories and 6 open ones: a first look",
    "standard": "222 checked prompts from easy to hard and 20 open ones: to separate close models",
}


@cache
def built_in_suite(name: str) -> Suite:
    if name == "quick":
        from bakeoff_judge.suites.quick import cases
    elif name == "standard":
        from bakeoff_judge.suites.standard import cases
    else:
        raise InputError(f"there is no built-in suite {name!r}; choose {' or '.join(BUILT_IN)}")
    return Suite(name=name, cases=tuple(cases()), built_in=True)
