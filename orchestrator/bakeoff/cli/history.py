"""The commands that read and change stored runs."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from bakeoff.app.exporting import export_run, format_of
from bakeoff.app.lifecycle import give_stars
from bakeoff.cli import options as opt
from bakeoff.cli.questions import agree
from bakeoff.cli.rendering import tell_case, tell_comparison, tell_report
from bakeoff.cli.session import read_store, with_store, write_file
from bakeoff.cli.terminal import say, tell_bytes, tell_json, tell_table
from bakeoff.engine.baselines import compare_here
from bakeoff.records.comparison import Comparison
from bakeoff.records.events import Event, Starred
from bakeoff.records.plan import Weights
from bakeoff.records.report import Report
from bakeoff.records.settings import Settings
from bakeoff.store.database import Store
from bakeoff.store.summaries import list_runs, stored_report
from bakeoff.work.answers.grid import case_detail, case_details
from bakeoff.work.report import build_report


def history(
    search: Annotated[str, typer.Argument(help="Part of a model's, suite's or run's name.")] = "",
    limit: Annotated[int | None, typer.Option(min=1, show_default="20; all with --json")] = None,
    as_json: opt.Json = False,
) -> None:
    """List runs, newest first."""
    most = limit or (-1 if as_json else 20)
    runs = read_store(lambda store, _: list_runs(store.connection, search, limit=most))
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
        events = stored_events(run)
        cases = [case_detail(events, case)] if case else list(case_details(events))
        if as_json:
            tell_json(cases)
        else:
            for detail in cases:
                tell_case(detail)
    elif as_json:
        tell_json(_report(run, _weights(weights)))
    else:
        tell_report(_report(run, _weights(weights)), in_full=True)


def compare(before: opt.RunName, after: opt.RunName, as_json: opt.Json = False) -> None:
    """Say what changed between two runs, and what is beyond noise."""

    async def job(store: "Store", _: "Settings") -> "Comparison":
        runs = [await store.events(await store.find(name)) for name in (before, after)]
        return await compare_here(store, *runs)

    comparison = read_store(job)
    if as_json:
        tell_json(comparison)
    else:
        tell_comparison(comparison)


def export(
    run: opt.RunName,
    file_format: Annotated[
        Literal["pdf", "json", "csv", "answers.csv", "md"] | None,
        typer.Option("--format", show_default="by the file's ending, or pdf"),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="'-' is stdout.")] = None,
    weights: opt.WeightsText = None,
) -> None:
    """Write a run as a PDF report, JSON, CSV or Markdown."""
    file_format = file_format or format_of(output.suffix if output else "")
    exported = export_run(stored_events(run), file_format, _weights(weights))
    if str(output) == "-":
        tell_bytes(exported.content)
        return
    path = output or Path(exported.filename)
    write_file(path, exported.content)
    say(f"Wrote {path}")


def star(
    run: opt.RunName,
    entrant: str,
    case: str,
    stars: Annotated[int, typer.Argument(min=0, max=5, help="1 to 5; 0 takes them back.")],
) -> None:
    """Give an answer your own grade."""

    async def job(store: "Store", _: "Settings") -> None:
        starred = Starred(entrant=entrant, case_id=case, stars=stars or None)
        await give_stars(store, await store.events(await store.find(run)), starred)

    with_store(job)
    say(f"{entrant} on case {case}: {'★' * stars or 'no stars'}")


def delete(run: opt.RunName, yes: Annotated[bool, typer.Option("--yes", "-y")] = False) -> None:
    """Delete a run, with the answers that were cached from it."""

    async def job(store: "Store", _: "Settings") -> None:
        run_id = await store.find(run)
        agree(f"Delete run {run_id}?", yes, "Nothing was deleted; add --yes to go ahead.")
        await store.delete(run_id)

    with_store(job)


def stored_events(run: str) -> "list[Event]":
    async def job(store: "Store", _: "Settings") -> "list[Event]":
        return await store.events(await store.find(run))

    return read_store(job)


def _report(run: str, weights: "Weights | None") -> "Report":
    async def job(store: "Store", _: "Settings") -> Report:
        run_id = await store.find(run)
        if not weights and (stored := await stored_report(store.connection, run_id)):
            return Report.model_validate_json(stored)
        return build_report(await store.events(run_id), weights)

    return read_store(job)


def _weights(text: str | None) -> "Weights | None":
    return Weights.model_validate(opt.weights_in(text)) if text else None
