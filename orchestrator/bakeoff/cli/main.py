"""The commands, and what becomes of their errors."""

import asyncio
import sys
from collections.abc import Callable
from typing import Annotated

import typer
from pydantic import ValidationError

from bakeoff.app.validation import first_problem
from bakeoff.cli import doctor, history, judge, models, running, serve, sharing, suites
from bakeoff.cli.terminal import prepare_streams, say
from bakeoff.records.errors import BakeoffError, InputError
from bakeoff.records.version import __version__

app = typer.Typer(
    help="Find out which local LLM to run on your machine, for your prompts.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_PANELS: dict[str, tuple[Callable[..., None], ...]] = {
    "Measure": (running.demo, running.run, running.context, running.resume),
    "Grade": (judge.judge, judge.judge_check, suites.grade, history.regrade, history.star),
    "Results": (history.history, history.show, history.compare, history.export, history.delete),
    "Across machines": (sharing.share, sharing.import_, sharing.verify, sharing.leaderboard),
    "Set up": (doctor.doctor, serve.serve, serve.token, serve.mcp),
}
for panel, commands in _PANELS.items():
    for command in commands:
        app.command(command.__name__.strip("_").replace("_", "-"), rich_help_panel=panel)(command)
app.add_typer(models.app, name="models", rich_help_panel="Set up")
app.add_typer(suites.app, name="suite", rich_help_panel="Set up")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"bakeoff {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def run_command() -> None:
    prepare_streams()
    try:
        app(prog_name="bakeoff")
    except ValidationError as error:
        say(f"Error: {first_problem(error)}", "red")
        sys.exit(2)
    except BakeoffError as error:
        say(f"Error: {error}", "red")
        sys.exit(2 if isinstance(error, InputError) else 1)
    except UnicodeEncodeError as error:
        say(f"Error: '{error.object[:80]}' is not UTF-8; set your terminal to that.", "red")
        sys.exit(2)
    except OSError as error:
        say(f"Error: {error}. Check that the disk has room and may be written.", "red")
        sys.exit(1)
    except asyncio.CancelledError:
        sys.exit(130)
