"""The commands that work on suites, with no model."""

from pathlib import Path
from textwrap import indent, shorten
from typing import Annotated

import typer

from bakeoff.app.files import named_or_read, read_file
from bakeoff.app.suites import SuitePreview, grade_answers
from bakeoff.cli import options as opt
from bakeoff.cli.planning import noting_ignored
from bakeoff.cli.session import with_app
from bakeoff.cli.terminal import tell, tell_json, tell_table
from bakeoff.records.figures import counted
from bakeoff_judge.checks.user_grader import Grader
from bakeoff_judge.importers.reading import MAX_SUITE_BYTES, ColumnChoice, read_answers
from bakeoff_judge.suite import Suite

app = typer.Typer(help="List suites, and see how one will be graded.", no_args_is_help=True)

SuiteName = Annotated[str, typer.Argument(metavar="NAME|FILE")]
_SHOWN = 1_500
_OUTCOMES = {True: "pass", False: "FAIL", None: "ungraded"}


@app.command("list")
def list_suites() -> None:
    """List the built-in suites and those saved from the dashboard."""
    suites = with_app(lambda app: app.suites(), reading=True)
    tell_table(
        ("Suite", "What it is"), ((each.name, each.description or "Saved") for each in suites)
    )


@app.command()
def show(
    name: SuiteName,
    template: opt.Template = None,
    prompt_column: opt.PromptColumn = None,
    expected_column: opt.ExpectedColumn = None,
    id_column: opt.IdColumn = None,
    fields: opt.Fields = None,
    as_json: opt.Json = False,
) -> None:
    """Show each case and how it will be graded."""
    suite = _load(name, opt.columns_in(template, prompt_column, expected_column, id_column, fields))
    if as_json:
        tell_json(suite)
        return
    tell_table(
        ("Id", "Category", "Prompt", "Graded by"),
        (
            (case.id, case.category, shorten(case.prompt[:400], 100), grading)
            for case, grading in zip(suite.cases, SuitePreview.of(suite).grading, strict=True)
        ),
    )
    first = suite.cases[0]
    tell(f"For case {first.id}, the model is told:", "bold")
    tell(indent(first.question[:_SHOWN] + "…" * (len(first.question) > _SHOWN), "  "))
    checked = sum(case.is_exact for case in suite.cases)
    tell(f"{counted(len(suite.cases), 'case')}: {checked:,} checked, the rest for the judge.")


def grade(
    name: SuiteName,
    answers: Annotated[Path, typer.Argument(help='JSON Lines: {"id": ..., "answer": ...}')],
    template: opt.Template = None,
    prompt_column: opt.PromptColumn = None,
    expected_column: opt.ExpectedColumn = None,
    id_column: opt.IdColumn = None,
    fields: opt.Fields = None,
    grader: opt.Grader = None,
    as_json: opt.Json = False,
) -> None:
    """Grade answers that were made elsewhere, with a suite's checks."""
    suite = _load(name, opt.columns_in(template, prompt_column, expected_column, id_column, fields))
    given = read_answers(answers.name, read_file(answers, MAX_SUITE_BYTES), id_column)
    results = grade_answers(suite, given, Grader(grader) if grader else None)
    if as_json:
        tell_json(results)
        return
    tell_table(
        ("Id", "Result", "Why"),
        ((row["id"], _OUTCOMES[row["passed"]], row["reason"]) for row in results),
    )
    outcomes = [row["passed"] for row in results]
    tell(
        f"{outcomes.count(True)} passed, {outcomes.count(False)} failed, "
        f"{outcomes.count(None)} ungraded, {len(suite.cases) - len(results)} not answered.",
        "bold",
    )


def _load(name: str, columns: ColumnChoice) -> Suite:
    suite = noting_ignored(named_or_read(name, columns))
    return with_app(lambda app: app.suite(suite), reading=True) if isinstance(suite, str) else suite
