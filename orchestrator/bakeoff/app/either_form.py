"""What can be asked of bakeoff, on this machine or through a server on another."""

import asyncio
from pathlib import Path

from bakeoff.app.files import read_file
from bakeoff.app.local import LocalApp
from bakeoff.app.remote import RemoteApp
from bakeoff.archives.archive import MAX_ARCHIVE_BYTES
from bakeoff.records.answers import CaseDetail
from bakeoff.serving.journal import Watch
from bakeoff.work.answers.grid import case_details

App = LocalApp | RemoteApp


async def see_through(app: App, run_id: str, watch: Watch | None = None) -> None:
    """For a run that is nobody else's: if this is cancelled, so is the run."""
    try:
        await app.follow(run_id, watch)
    except asyncio.CancelledError:
        await app.cancel(run_id)
        await app.follow(run_id)
        raise


async def read_cases(app: App, run_id: str, case_id: str | None = None) -> list[CaseDetail]:
    """That case with its answers, or all that were asked."""
    if case_id:
        return [await app.case(run_id, case_id)]
    return list(case_details(await app.events(run_id)))


async def find_baseline(app: App, name: str) -> str:
    """A JSON export joins history, as by `import`, so that it is a run like any other."""
    path = Path(name)
    if not (path.is_file() or path.suffix or len(path.parts) > 1):
        return await app.find(name)
    return (await app.receive(read_file(path, MAX_ARCHIVE_BYTES))).id
