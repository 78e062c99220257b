"""Saying in one line why a plan or a setting was refused."""

from pydantic import ValidationError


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
