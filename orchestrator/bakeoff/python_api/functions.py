"""The public functions, as coroutines. `server` is the URL of a `bakeoff serve`."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, closing
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from pydantic import ValidationError

from bakeoff.app.either_form import App, find_baseline, read_cases, see_through
from bakeoff.app.exporting import Format
from bakeoff.app.keys import entrust_keys
from bakeoff.app.local import LocalApp, open_local
from bakeoff.app.remote import open_remote
from bakeoff.app.suites import grade_answers
from bakeoff.app.system_files import once_per_file
from bakeoff.app.validation import first_problem
from bakeoff.cli.progress import ProgressView
from bakeoff.python_api.arguments import (
    Columns,
    PlanFields,
    Rows,
    RunName,
    SuiteSource,
    name_of,
    rows_of,
    suite_of,
    suites_of,
)
from bakeoff.records.comparison import Comparison
from bakeoff.records.errors import InputError
from bakeoff.records.history import RunSummary
from bakeoff.records.plan import Entrant, Plan
from bakeoff.records.report import Report
from bakeoff.records.settings import read_settings
from bakeoff.reports.spreadsheets import answer_rows
from bakeoff_judge.checks.user_grader import Function, Grader
from bakeoff_judge.importers.reading import answers_from_rows


async def run_async(
    entrants: Sequence[str | Entrant | Mapping[str, Any]],
    suite: SuiteSource | Sequence[SuiteSource] | None = None,
    *,
    system_files: Sequence[str | PathLike[str]] = (),
    grader: str | Function | None = None,
    downloads: bool = False,
    progress: bool = True,
    server: str | None = None,
    **options: Unpack[PlanFields],
) -> Report:
    """Time these models, grade their answers to `suite`, and say which one to run.

    `suite` is a name, a file, rows, a data frame, or a list of those. `options` are the fields of a
    plan. Each model enters once for each of `system_files`. Nothing is downloaded unless
    `downloads` allows it. `progress` goes to stderr. `grader` is a function, or
    "FILE.py:FUNCTION", that takes the place of the checks.
    """
    fields: dict[str, Any] = {"entrants": [entrants] if isinstance(entrants, str) else entrants}
    fields |= options
    columns = {name: fields.pop(name) for name in Columns.__annotations__ if name in fields}
    if isinstance(fields.get("judge"), str):
        fields["judge"] = {"model": fields["judge"]}
    async with _opened(server, reading=False, grader=grader) as app:
        if suite is not None:
            may_name = isinstance(suite, list | tuple) and any(isinstance(s, str) for s in suite)
            names = {each.name for each in await app.suites()} if may_name else set()
            fields["suite"] = suites_of(suite, columns, names)
        if system_files:
            files = [system_files] if isinstance(system_files, str | PathLike) else system_files
            entrants = Plan.model_validate({"entrants": fields["entrants"]}).entrants
            fields["entrants"] = once_per_file(entrants, list(map(Path, files)))
        if fields.get("baseline"):
            fields["baseline"] = await find_baseline(app, name_of(fields["baseline"]))
        plan = Plan.model_validate(fields)
        if isinstance(app, LocalApp):
            judge = plan.judge.endpoint if plan.judge else None
            await entrust_keys(app.store, app.settings, plan.endpoint, judge)
        run_id = await app.start(plan, downloads=downloads)
        with closing(ProgressView()) as view:
            await see_through(app, run_id, view if progress else None)
        return await app.report(run_id)


async def report_async(run: RunName = "last", *, server: str | None = None) -> Report:
    """A stored run's report."""
    async with _opened(server) as app:
        return await app.report(await app.find(name_of(run)))


async def answers_async(
    run: RunName = "last", *, server: str | None = None
) -> list[dict[str, Any]]:
    """A row for each answer of a run, with the columns of the `answers.csv` export."""
    async with _opened(server) as app:
        run_id = await app.find(name_of(run))
        return list(answer_rows(run_id, await read_cases(app, run_id)))


async def history_async(
    search: str = "", *, limit: int | None = None, server: str | None = None
) -> list[RunSummary]:
    """Runs, newest first."""
    async with _opened(server) as app:
        return (await app.history(search, limit)).runs


async def compare_async(
    before: RunName, after: RunName, *, server: str | None = None
) -> Comparison:
    """What changed between two runs, and what is beyond noise."""
    async with _opened(server) as app:
        return await app.compare(await app.find(name_of(before)), await app.find(name_of(after)))


async def regrade_async(
    run: RunName = "last", *, grader: str | Function | None = None, server: str | None = None
) -> Report:
    """Have today's graders check a run's stored answers."""
    async with _opened(server, reading=False, grader=grader) as app:
        return await app.regrade(await app.find(name_of(run)))


async def export_async(run: RunName, format: Format, *, server: str | None = None) -> bytes:
    """A run as a file."""
    async with _opened(server) as app:
        return (await app.export(await app.find(name_of(run)), format)).content


async def grade_async(
    suite: SuiteSource,
    answers: Mapping[Any, str] | Rows,
    *,
    grader: str | Function | None = None,
    **columns: Unpack[Columns],
) -> list[dict[str, Any]]:
    """Check answers that were made elsewhere: by case id, or rows with an `id` and an `answer`."""
    if isinstance(answers, Mapping):
        answers = [{"id": case_id, "answer": text} for case_id, text in answers.items()]
    async with _opened(None) as app:
        found = suite_of(suite, columns)
        found = await app.suite(found) if isinstance(found, str) else found
    given = answers_from_rows(rows_of(answers))
    return await asyncio.to_thread(grade_answers, found, given, Grader(grader) if grader else None)


@asynccontextmanager
async def _opened(
    server: str | None, reading: bool = True, grader: str | Function | None = None
) -> AsyncIterator[App]:
    if grader and server:
        raise InputError("A server runs no grader of yours; leave out `server` or `grader`.")
    function = Grader(grader) if grader else None
    try:
        settings = read_settings()
        opening = (
            open_remote(server, settings)
            if server
            else open_local(settings, reading=reading, grader=function)
        )
        async with opening as app:
            yield app
    except ValidationError as error:
        raise InputError(first_problem(error)) from None
