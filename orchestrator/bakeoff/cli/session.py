"""Opening the application for one command."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from bakeoff.app.local import LocalApp, open_local
from bakeoff.app.signals import run_until_signalled
from bakeoff.cli.questions import DownloadQuestion
from bakeoff.cli.terminal import say
from bakeoff.records.settings import read_settings
from bakeoff_judge.checks.user_grader import Grader

T = TypeVar("T")


def with_app(
    job: Callable[[LocalApp], Awaitable[T]],
    yes: bool = False,
    reading: bool = False,
    grader: str | None = None,
) -> T:
    """A job that is only `reading` works in a full or read-only data folder too."""
    function = Grader(grader) if grader else None

    async def main() -> T:
        confirm = DownloadQuestion(yes)
        async with open_local(
            read_settings(), reading=reading, confirm=confirm, say=say, grader=function
        ) as app:
            return await job(app)

    return run_until_signalled(main())


def read_run(name: str, job: Callable[[LocalApp, str], Awaitable[T]]) -> T:
    async def found(app: LocalApp) -> T:
        return await job(app, await app.find(name))

    return with_app(found, reading=True)
