"""Saying in one line why a plan or a setting was refused."""

import asyncio
import sys
from collections.abc import Callable
from typing import Annotated
import typer
from pydantic import ValidationError
from bakeoff.cli import doctor, history, judge, models, running, serve, sharing, suites
from bakeoff.cli.terminal import prepare_streams, say
from bakeoff.records.errors import BakeoffError, InputError
from bakeoff.records.version import __version__

def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = ".".join(
        part for part in problem["loc"] if isinstance(part, str) and part.isidentifier()
    )
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "extra_forbidden":
        message = "there is no such setting; docs/cli.md lists them"
    if error.title == "Settings":
        place = f"BAKEOFF_{place.upper()}"
    return f"{place}: {message}" if place else message
