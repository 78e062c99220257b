"""Built-in suites and saved ones, and grading answers that were made elsewhere."""

import asyncio
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Self

from pydantic import Field

from bakeoff.records.errors import ConflictError, InputError, NotFoundError
from bakeoff.records.events import Event, Planned
from bakeoff.records.plan import AnswersWork
from bakeoff.store.database import Store
from bakeoff.store.lookups import saved_suite_sizes
from bakeoff.work.answers.grid import describe_grading
from bakeoff_judge.categories import categories_of, narrowed
from bakeoff_judge.checks.grading import grade_answer
from bakeoff_judge.checks.user_grader import Grader
from bakeoff_judge.joining import joined
from bakeoff_judge.messages import Message
from bakeoff_judge.record import Record
from bakeoff_judge.suite import Suite
from bakeoff_judge.suites.catalog import BUILT_IN, built_in_suite, is_built_in


async def resolve_suite(store: Store, name: str) -> Suite:
    # A suite may have been saved under a name before a built-in one took it.
    if saved := await store.suites.get(name, Suite):
        return saved
    whole, _, categories = name.rpartition(":")
    if saved := await store.suites.get(whole, Suite):
        return narrowed(saved, categories)
    if (whole or name) in BUILT_IN:
        return built_in_suite(name)
    known = ", ".join([*BUILT_IN, *await store.suites.names()])
    raise NotFoundError(f"There is no suite '{name}'; choose one of {known}, or give a file.")


async def suite_of(store: Store, work: AnswersWork) -> Suite:
    """A suite that arrives in a plan is the user's own, whatever it claims."""
    suites = [
        await resolve_suite(store, each)
        if isinstance(each, str)
        else each.model_copy(update={"built_in": False})
        for each in work.suites
    ]
    return await asyncio.to_thread(joined, suites)


class SuiteEntry(Record):
    name: str
    built_in: bool
    description: str | None
    cases: int
    checked: int = Field(description="Cases with checks and no rubric; the others need a judge.")
    categories: dict[str, int] = Field(
        {}, description="Of a built-in suite, each with its number of cases that need a judge."
    )


class SuitePreview(Record):
    suite: Suite
    grading: list[str] = Field(description="How each case will be graded, in the cases' order.")

    @classmethod
    def of(cls, suite: Suite) -> Self:
        return cls(suite=suite, grading=[describe_grading(case) for case in suite.cases])


async def list_suites(store: Store) -> list[SuiteEntry]:
    saved = await saved_suite_sizes(store.connection)
    taken = {name for name, *_ in saved}
    described = {name: text for name, text in BUILT_IN.items() if name not in taken}
    built_in = await asyncio.to_thread(lambda: list(map(built_in_suite, described)))
    sizes = [(s.name, len(s.cases), sum(case.is_exact for case in s.cases)) for s in built_in]
    return [
        SuiteEntry(
            name=name,
            built_in=name in described,
            description=described.get(name),
            cases=cases,
            checked=checked,
            categories=_open_cases(built_in_suite(name)) if name in described else {},
        )
        for name, cases, checked in sizes + saved
    ]


def _open_cases(suite: Suite) -> dict[str, int]:
    counts = Counter(case.category for case in suite.cases if not case.is_exact)
    return {category: counts[category] for category in categories_of(suite)}


async def save_suite(store: Store, suite: Suite, replace: bool) -> None:
    if is_built_in(suite.name):
        raise ConflictError(f"'{suite.name}' is a built-in suite; choose another name.")
    saved = await store.suites.get(suite.name, Suite)
    if saved and saved.cases != suite.cases and not replace:
        raise ConflictError(
            f"Another suite is saved as '{suite.name}'; choose another name, or replace it."
        )
    await store.suites.put(suite.name, suite)


async def delete_suite(store: Store, name: str) -> None:
    if not await store.suites.delete(name):
        raise NotFoundError(f"No suite is saved as '{name}'; built-in ones cannot be deleted.")


def grade_answers(
    suite: Suite, answers: Mapping[str, str | Message], grader: Grader | None = None
) -> list[dict[str, Any]]:
    """`answers` are by the id of their case."""
    cases = {case.id: case for case in (grader.applied_to(suite) if grader else suite).cases}
    if unknown := [case_id for case_id in answers if case_id not in cases]:
        raise InputError(
            f"The suite has no case '{unknown[0]}'; `bakeoff suite show` lists its ids."
        )
    results = []
    for case_id, said in answers.items():
        text, calls = (said, ()) if isinstance(said, str) else (said.content, said.tool_calls)
        result = grade_answer(cases[case_id], text, calls, grader)
        results.append({"id": case_id, **result.model_dump()})
    return results


async def cases_holding(events: Sequence[Event], text: str) -> list[str]:
    """The ids of a run's cases that hold this text, in their id, prompt or system prompt."""
    planned = events[0]
    assert isinstance(planned, Planned)
    cases = planned.suite.cases if planned.suite else ()
    phrase = re.compile(r"\s+".join(map(re.escape, text.split())), re.IGNORECASE)
    return await asyncio.to_thread(
        lambda: [c.id for c in cases if phrase.search(f"{c.id} {c.prompt} {c.system or ''}")]
    )
