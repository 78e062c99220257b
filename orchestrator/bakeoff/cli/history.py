"""The commands that read and change stored runs."""

from pathlib import Path
from typing import Annotated

import typer

from bakeoff.app.either_form import App, read_cases
from bakeoff.app.exporting import Format, format_of
from bakeoff.app.files import write_file
from bakeoff.cli import options as opt
from bakeoff.cli.questions import agree
from bakeoff.cli.rendering import tell_case, tell_comparison, tell_report
from bakeoff.cli.session import read_run, with_app
from bakeoff.cli.terminal import say, tell_bytes, tell_json, tell_table
from bakeoff.records.comparison import Comparison
from bakeoff.records.events import Starred
from bakeoff.records.plan import Weights
from bakeoff.records.report import Report


def history(
    search: Annotated[str, typer.Argument(help="Part of a model's, suite's or run's name.")] = "",
    limit: Annotated[int | None, typer.Option(min=1, show_default="20; all with --json")] = None,
    as_json: opt.Json = False,
) -> None:
    """List runs, newest first."""
    most = limit or (None if as_json else 20)
    runs = with_app(lambda app: app.history(search, most), reading=True).runs
    if as_json:
        tell_json(runs)
    elif not runs:
        say("No run matches." if search else "No runs yet. Try `bakeoff demo`.")
    else:
        tell_table(
            (">Run", ">Started", "Status", "Suite", "Entrants, best first"),
            (
                (
                    run.id,
                    f"{run.created_at.astimezone():%Y-%m-%d %H:%M}",
                    run.status,
                    run.suite or "",
                    ", ".join(entrant.name for entrant in run.entrants),
                )
                for run in runs
            ),
        )


def show(
    run: opt.RunName,
    answers: Annotated[bool, typer.Option("--answers", help="Every answer and its grade.")] = False,
    case: Annotated[str | None, typer.Option(metavar="ID", help="The answers to one case.")] = None,
    weights: opt.WeightsText = None,
    as_json: opt.Json = False,
) -> None:
    """Show a run's report, or its answers."""
    if answers or case:
        cases = read_run(run, lambda app, run_id: read_cases(app, run_id, case))
        if as_json:
            tell_json(cases)
        else:
            for detail in cases:
                tell_case(detail)
        return
    report = read_run(run, lambda app, run_id: app.report(run_id, _weights(weights)))
    if as_json:
        tell_json(report)
    else:
        tell_report(report, in_full=True)


def compare(before: opt.RunName, after: opt.RunName, as_json: opt.Json = False) -> None:
    """Say what changed between two runs, and what is beyond noise."""

    async def job(app: App, first: str) -> Comparison:
        return await app.compare(first, await app.find(after))

    comparison = read_run(before, job)
    if as_json:
        tell_json(comparison)
    else:
        tell_comparison(comparison)


def export(
    run: opt.RunName,
    file_format: Annotated[
        Format | None,
        typer.Option("--format", show_default="by the file's ending, or pdf"),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="'-' is stdout.")] = None,
    weights: opt.WeightsText = None,
) -> None:
    """Write a run as a PDF, HTML or Markdown report, or as JSON, CSV or JUnit XML."""
    chosen = file_format or format_of(output.suffix if output else "")
    exported = read_run(run, lambda app, run_id: app.export(run_id, chosen, _weights(weights)))
    if str(output) == "-":
        tell_bytes(exported.content)
        return
    path = output or Path(exported.filename)
    write_file(path, exported.content)
    say(f"Wrote {path}")


def regrade(run: opt.RunName, grader: opt.Grader = None, as_json: opt.Json = False) -> None:
    """Check a run's stored answers with today's graders. No model is asked."""

    async def job(app: App) -> tuple[Report, Report]:
        run_id = await app.find(run)
        return await app.report(run_id), await app.regrade(run_id)

    before, after = with_app(job, grader=grader)
    if as_json:
        tell_json(after)
    else:
        tell_report(after, in_full=False)
    passed = {each.name: each.counts.passed for each in before.entrants}
    changes = [
        f"{each.name} passes {each.counts.passed:,} checks, in place of {passed[each.name]:,}."
        for each in after.entrants
        if each.counts.passed != passed[each.name]
    ]
    say("\n".join(changes) or "Each entrant passes as many checks as before.")


def star(
    run: opt.RunName,
    entrant: str,
    case: str,
    stars: Annotated[int, typer.Argument(min=0, max=5, help="1 to 5; 0 takes them back.")],
) -> None:
    """Give an answer your own grade."""

    async def job(app: App) -> None:
        starred = Starred(entrant=entrant, case_id=case, stars=stars or None)
        await app.star(await app.find(run), starred)

    with_app(job)
    say(f"{entrant} on case {case}: {'★' * stars or 'no stars'}")


def delete(run: opt.RunName, yes: Annotated[bool, typer.Option("--yes", "-y")] = False) -> None:
    """Delete a run, with the answers that were cached from it."""

    async def job(app: App) -> None:
        run_id = await app.find(run)
        agree(f"Delete run {run_id}?", yes, "Nothing was deleted; add --yes to go ahead.")
        await app.delete(run_id)

    with_app(job)


def _weights(text: str | None) -> "Weights | None":
    return Weights.model_validate(opt.weights_in(text)) if text else None
