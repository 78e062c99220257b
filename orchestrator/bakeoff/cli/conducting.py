"""Seeing a run through from the terminal, and saying how it came out."""

import asyncio
from contextlib import closing, suppress

import typer

from bakeoff.cli.keys import with_keys
from bakeoff.cli.progress import ProgressView
from bakeoff.cli.questions import confirm_downloads
from bakeoff.cli.rendering import tell_comparison, tell_report
from bakeoff.cli.terminal import say, tell, tell_json
from bakeoff.engine.execution import execute
from bakeoff.records.comparison import Comparison
from bakeoff.records.errors import BakeoffError
from bakeoff.records.events import Event
from bakeoff.records.run import Run
from bakeoff.records.settings import Settings
from bakeoff.store.database import Store
from bakeoff.work.report import build_report


async def conduct(store: Store, settings: Settings, run_id: str, yes: bool) -> list[Event]:
    """Executes a run that this process has queued. Ctrl-C keeps what was measured."""
    run = Run.from_events(await store.events(run_id))
    if len(await store.unfinished()) > 1:
        say("Queued: another run has the machine. This one starts when that one ends.")
    try:
        with closing(ProgressView()) as view, suppress(asyncio.CancelledError):
            await execute(
                store,
                await with_keys(store, settings, run.plan.endpoint, run.judge_at_work),
                run_id,
                confirm=lambda downloads: confirm_downloads(downloads, yes),
                watch=view,
            )
    except BakeoffError as error:
        if Run.from_events(await store.events(run_id)).machine is None:
            # It was refused before anything ran, so it is no part of history.
            await store.delete(run_id)
            raise
        raise type(error)(f"{error} What was measured is kept as run {run_id}.") from error
    return await store.events(run_id)


def conclude(
    events: list[Event],
    as_json: bool,
    comparison: "Comparison | None" = None,
    remote: bool = False,
    ran: bool = True,
) -> None:
    """Prints the result, and exits with 1 if anything failed or got worse."""
    report = build_report(events)
    if as_json:
        tell_json(report)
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
        or (comparison and comparison.regressed)
    ):
        raise typer.Exit(1)
