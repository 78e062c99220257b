"""Several suites as one, which remembers its parts."""

from collections.abc import Sequence
from itertools import permutations

from bakeoff_judge.checks.limits import MAX_CASES
from bakeoff_judge.errors import InputError
from bakeoff_judge.record import digest
from bakeoff_judge.suite import MAX_ID_CHARS, MAX_PARTS, Case, Part, Suite

_NAME_CHARS = 60


def joined(suites: Sequence[Suite]) -> Suite:
    """Each case's id becomes `SUITE/ID`, and its checks stay as its own suite settled them."""
    if len(suites) == 1:
        return suites[0]
    _check(suites)
    names: list[str] = []
    for suite in suites:
        name = suite.name.replace("/", "-")[:_NAME_CHARS]
        while name in names:
            name += f"~{len(names) + 1}"
        names.append(name)
    named = list(zip(names, suites, strict=True))
    return Suite.model_construct(
        name=" + ".join(names),
        cases=tuple(_within(name, case) for name, suite in named for case in suite.cases),
        parts=tuple(Part(name=n, cases=len(s.cases), built_in=s.built_in) for n, s in named),
    )


def _check(suites: Sequence[Suite]) -> None:
    if len(suites) > MAX_PARTS:
        raise InputError(f"a run takes at most {MAX_PARTS} suites; make a second run")
    if (total := sum(len(suite.cases) for suite in suites)) > MAX_CASES:
        raise InputError(
            f"the suites hold {total:,} cases, over the limit of {MAX_CASES:,}; make a second run"
        )
    # Cases that count twice would make a lead look surer than it is.
    contents = [(s.name, {digest(case.model_dump_json()) for case in s.cases}) for s in suites]
    for (name, cases), (other, others) in permutations(contents, 2):
        if cases <= others:
            raise InputError(f"every case of {name} is already in {other}; keep one of them")


def _within(name: str, case: Case) -> Case:
    return case.model_copy(
        update={
            "id": _id(name, case.id),
            "follows": case.follows and _id(name, case.follows),
            "category": name if case.category == "general" else case.category,
        }
    )


def _id(name: str, case_id: str) -> str:
    whole = f"{name}/{case_id}"
    return whole if len(whole) <= MAX_ID_CHARS else f"{whole[:150]}~{digest(case_id)[:12]}"
