"""The commands that move runs between machines, and rank them together."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from bakeoff.app.sharing import receive_run, require_ended, send_run
from bakeoff.archives.archive import MAX_ARCHIVE_BYTES, read_archive, write_archive
from bakeoff.archives.redaction import describe_share, redact
from bakeoff.cli import options as opt
from bakeoff.cli.session import read_file, read_store, with_store
from bakeoff.cli.terminal import say, tell, tell_bytes, tell_json, tell_table
from bakeoff.records import figures as f
from bakeoff.records.errors import InputError, OutsideError
from bakeoff.records.events import Event
from bakeoff.records.history import Result
from bakeoff.records.settings import Settings
from bakeoff.scoring.hashes import run_hash
from bakeoff.store.database import Store
from bakeoff.store.results import Selection, list_boards, list_results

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

    async def job(store: "Store", settings: "Settings") -> None:
        run_id = await store.find(run)
        await require_ended(store, run_id)
        events = await store.events(run_id)
        await send(events, None if dry_run else to, settings, with_text, with_host)

    read_store(job)


async def send(
    events: "list[Event]",
    url: str | None,
    settings: "Settings",
    keep_text: bool = False,
    keep_host: bool = False,
) -> None:
    """With no `url`, the very bytes go to stdout instead."""
    shared = redact(events, keep_text=keep_text, keep_host=keep_host)
    for line in describe_share(shared):
        say(line, "dim")
    if url is None:
        tell_bytes(write_archive(shared))
        return
    token = settings.share_token.get_secret_value() if settings.share_token else None
    receipt = await send_run(write_archive(shared), url, token)
    say(f"Shared {receipt.id} with {url}." if receipt.new else f"{url} has this run already.")


def import_(file: ExportFile) -> None:
    """Add a run that was exported elsewhere to this history and leaderboard."""
    archive = read_file(file, MAX_ARCHIVE_BYTES)
    receipt = with_store(lambda store, _: receive_run(store, archive))
    tell(f"Imported run {receipt.id}." if receipt.new else f"Run {receipt.id} is here already.")


def verify(file: ExportFile) -> None:
    """Check that a JSON export is undamaged and unedited. Exit 1: it is not."""
    archive = read_file(file, MAX_ARCHIVE_BYTES)
    try:
        events = read_archive(archive)
    except InputError as error:
        raise OutsideError(str(error)) from None
    tell(f"{file} matches its checksum. The run's hash is {run_hash(events)}.")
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
    from dataclasses import replace

    wanted = Selection(model=model, hardware=hardware, own=own)

    async def job(store: "Store", _: "Settings") -> list[list[Result]]:
        db = store.connection
        return [
            await list_results(db, replace(wanted, board=entry.board.key), sort, limit, 0)
            for entry in await list_boards(db, wanted, _MOST_BOARDS, 0)
        ]

    boards = read_store(job)
    if as_json:
        tell_json([result for results in boards for result in results])
        return
    if not boards:
        say("No results yet. Try `bakeoff demo`, or `bakeoff import FILE`.")
    for results in boards:
        board = results[0].board
        judged = f", judged by {board.judge}" if board.judge else ""
        tell(f"{board.suite or 'Speed only'}{judged}", "bold")
        tell_table(
            (">#", "Model", "Hardware", ">Score", ">Quality", ">tok/s", ">TTFT", ">Run"),
            (
                (
                    *(f.whole(r.rank), r.name, r.hardware, f.points(r.score), f.points(r.quality)),
                    *(f.number(r.tps), f.milliseconds(r.ttft_ms), r.run_id),
                )
                for r in results
            ),
        )
