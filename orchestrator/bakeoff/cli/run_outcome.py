"""Seeing a run through from the terminal, and saying how it came out."""

import asyncio
from contextlib import closing, suppress

import typer

from bakeoff.app.either_form import App, see_through
from bakeoff.cli.progress import ProgressView
from bakeoff.cli.rendering import tell_comparison, tell_report
from bakeoff.cli.terminal import say, tell, tell_json
from bakeoff.records.comparison import Comparison
from bakeoff.records.report import Report


async def conduct(app: App, run_id: str) -> Report:
    """Ctrl-C keeps what was measured."""
    with closing(ProgressView()) as view, suppress(asyncio.CancelledError):
        await see_through(app, run_id, view)
    return await app.report(run_id)


def conclude(
    report: Report,
    as_json: bool,
    comparison: Comparison | None = None,
    remote: bool = False,
    ran: bool = True,
) -> None:
    """Prints the result, and exits with 1 if anything failed or got worse."""
    if as_json:
        tell_json(report)
        if report.gate:
            say(report.gate.sentence)
        if comparison:
            say(comparison.sentence)
    else:
        tell_report(report, in_full=False)
        if comparison:
            tell()
            tell_comparison(comparison)
    if remote:
        say(f"\nThe server keeps this run as {report.id}.", "dim")
    elif report.status in ("cancelled", "interrupted"):
        say(f"\nStopped. `bakeoff resume {report.id}` does the rest.")
    elif not as_json:
        say(f"\nMore: `bakeoff show {report.id}`, or `bakeoff serve` for the dashboard.", "dim")
    if (
        report.status != "done"
        or (ran and report.not_judged_again)
        or (report.gate and report.gate.under)
        or (comparison and comparison.regressed)
    ):
        raise typer.Exit(1)
