"""The commands that work on suites, with no model."""

from pathlib import Path
from typing import Annotated

import typer

from bakeoff.cli import options as opt
from bakeoff.cli.planning import load_suite
from bakeoff.cli.session import read_file, read_store
from bakeoff.cli.terminal import tell, tell_json, tell_table
from bakeoff.records.errors import InputError
from bakeoff.records.figures import counted
from bakeoff.work.answers.grid import describe_grading
from bakeoff_judge.checks.grading import grade_answer
from bakeoff_judge.importers.reading import MAX_SUITE_BYTES, read_answers
from bakeoff_judge.suite import Suite
from bakeoff_judge.suites.catalog import BUILT_IN

app = typer.Typer(help="List suites, and see how one will be graded.", no_args_is_help=True)

SuiteName = Annotated[str, typer.Argument(metavar="NAME|FILE")]
_OUTCOMES = {True: "pass", False: "FAIL", None: "ungraded"}


@app.command("list")
def list_suites() -> None:
    """List the built-in suites and those saved from the dashboard."""
    saved = read_store(lambda store, _: store.suites.names())
    tell_table(("Suite", "What it is"), [*BUILT_IN.items(), *((name, "Saved") for name in saved)])


@app.command()
def show(name: SuiteName, template: opt.Template = None, as_json: opt.Json = False) -> None:
    """Show each case and how it will be graded."""
    from textwrap import shorten

    suite = _load(name, template)
    if as_json:
        tell_json(suite)
        return
    tell_table(
        ("Id", "Category", "Prompt", "Graded by"),
        (
            (case.id, case.category, shorten(case.prompt[:400], 100), describe_grading(case))
            for case in suite.cases
        ),
    )
    checked = sum(bool(case.checks) for case in suite.cases)
    tell(f"{counted(len(suite.cases), 'case')}: {checked:,} checked, the rest for the judge.")


def grade(
    name: SuiteName,
    answers: Annotated[Path, typer.Argument(help='JSON Lines: {"id": ..., "answer": ...}')],
    template: opt.Template = None,
    as_json: opt.Json = False,
) -> None:
    """Grade answers that were made elsewhere, with a suite's checks."""
    cases = {case.id: case for case in _load(name, template).cases}
    given = read_answers(answers.name, read_file(answers, MAX_SUITE_BYTES))
    if unknown := [case_id for case_id in given if case_id not in cases]:
        raise InputError(
            f"{answers.name}: the suite has no case '{unknown[0]}'. "
            f"`bakeoff suite show {name}` lists its ids."
        )
    results = {case_id: grade_answer(cases[case_id], text) for case_id, text in given.items()}
    if as_json:
        tell_json([{"id": case_id, **result.model_dump()} for case_id, result in results.items()])
        return
    tell_table(
        ("Id", "Result", "Why"),
        ((case_id, _OUTCOMES[result.passed], result.reason) for case_id, result in results.items()),
    )
    outcomes = [result.passed for result in results.values()]
    tell(
        f"{outcomes.count(True)} passed, {outcomes.count(False)} failed, "
        f"{outcomes.count(None)} ungraded, {len(cases) - len(given)} not answered.",
        "bold",
    )


def _load(name: str, template: str | None) -> "Suite":
    return read_store(lambda store, _: load_suite(store, name, template))
