"""The commands that move runs between machines, and rank them together."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from bakeoff.app.either_form import App
from bakeoff.app.files import read_file
from bakeoff.app.leaderboard import Leaderboard
from bakeoff.app.limits import LIMITS
from bakeoff.app.local import LocalApp
from bakeoff.app.sharing import prepare_share, send_run, verified_hash
from bakeoff.cli import options as opt
from bakeoff.cli.session import read_run, with_app
from bakeoff.cli.terminal import say, tell, tell_bytes, tell_json, tell_table
from bakeoff.records import figures as f
from bakeoff.records.errors import InputError, OutsideError
from bakeoff.records.history import Result, Selection
from bakeoff.records.settings import read_settings

ExportFile = Annotated[Path, typer.Argument(metavar="FILE", help="A JSON export.")]
_MOST_BOARDS = 10


def share(
    run: opt.RunName,
    to: Annotated[str | None, typer.Option(metavar="URL", help="A bakeoff server.")] = None,
    with_text: Annotated[
        bool, typer.Option("--with-text", help="Also send your own prompts and the answers.")
    ] = False,
    with_host: Annotated[
        bool, typer.Option("--with-host", help="Also send host names and addresses.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print what would be sent, and send nothing.")
    ] = False,
) -> None:
    """Send a run's figures to another bakeoff server's leaderboard."""
    if not (to or dry_run):
        raise InputError("Say where to send it with --to URL, or look first with --dry-run.")

    read_run(run, lambda app, id: send(app, id, None if dry_run else to, with_text, with_host))


async def send(
    app: App, run_id: str, url: str | None, keep_text: bool = False, keep_host: bool = False
) -> None:
    """With no `url`, the very bytes go to stdout instead."""
    summary, archive = await prepare_share(await app.events(run_id), keep_text, keep_host)
    for line in summary:
        say(line, "dim")
    if url is None:
        tell_bytes(archive)
        return
    secret = read_settings().share_token
    receipt = await send_run(archive, url, secret.get_secret_value() if secret else None)
    say(f"Shared {receipt.id} with {url}." if receipt.new else f"{url} has this run already.")


def import_(file: ExportFile) -> None:
    """Add a run that was exported elsewhere to this history and leaderboard."""
    archive = read_file(file, LIMITS.archive_bytes)
    receipt = with_app(lambda app: app.receive(archive))
    tell(f"Imported run {receipt.id}." if receipt.new else f"Run {receipt.id} is here already.")


def verify(file: ExportFile) -> None:
    """Check that a JSON export is undamaged and unedited. Exit 1: it is not."""
    archive = read_file(file, LIMITS.archive_bytes)
    try:
        run_hash = verified_hash(archive)
    except InputError as error:
        raise OutsideError(str(error)) from None
    tell(f"{file} matches its checksum. The run's hash is {run_hash}.")
    tell("That shows no damage and no edit. It cannot show that the run was honest.", "dim")


def leaderboard(
    model: Annotated[str | None, typer.Option(help="Only this model.")] = None,
    hardware: Annotated[str | None, typer.Option(help="Only this hardware.")] = None,
    own: Annotated[bool, typer.Option("--own", help="Only this machine's runs.")] = False,
    sort: Literal["score", "quality", "tps"] = "score",
    limit: Annotated[int, typer.Option(min=1, help="Results on each board.")] = 20,
    as_json: opt.Json = False,
) -> None:
    """Rank comparable results across runs and machines."""
    wanted = Selection(model=model, hardware=hardware, own=own)

    async def job(app: LocalApp) -> list[list[Result]]:
        entries = await Leaderboard(app, wanted, _MOST_BOARDS).boards()
        each = (Leaderboard(app, replace(wanted, board=e.board.key), limit) for e in entries)
        return [(await board.results(sort)).results for board in each]

    boards = with_app(job, reading=True)
    if as_json:
        tell_json([result for results in boards for result in results])
        return
    if not boards:
        say("No results yet. Try `bakeoff demo`, or `bakeoff import FILE`.")
    for results in boards:
        board = results[0].board
        judged = f", judged by {board.judge}" if board.judge else ""
        graders = "".join(f", graders v{version}" for version in board.graders)
        tell(f"{board.suite or 'Speed only'}{judged}{graders}", "bold")
        tell_table(
            (">#", "Model", "Hardware", ">Score", ">Quality", ">TPS", ">TTFT", ">Run"),
            (
                (
                    *(f.whole(r.rank), r.name, r.hardware, f.points(r.score), f.points(r.quality)),
                    *(f.number(r.tps), f.milliseconds(r.ttft_ms), r.run_id),
                )
                for r in results
            ),
        )
