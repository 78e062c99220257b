"""Built-in suites, and the user's own by upload."""

import asyncio
import re
from typing import Annotated, Self

from fastapi import APIRouter, Depends, Form, HTTPException, UploadFile
from pydantic import Field

from bakeoff.app.lifecycle import resolve_suite
from bakeoff.records.errors import InputError, NotFoundError
from bakeoff.server.limits import BoundedRoute
from bakeoff.server.services import Shared
from bakeoff.store.lookups import saved_suite_sizes
from bakeoff.work.answers.grid import describe_grading
from bakeoff_judge.importers.reading import read_suite as read_suite_file
from bakeoff_judge.record import Record
from bakeoff_judge.suite import Suite
from bakeoff_judge.suites.catalog import BUILT_IN, built_in_suite

router = APIRouter(prefix="/api/suites", route_class=BoundedRoute)


class SuiteEntry(Record):
    name: str
    built_in: bool
    description: str | None
    cases: int
    checked: int = Field(description="Cases with checks; the others need a judge.")


class SuitePreview(Record):
    suite: Suite
    grading: list[str] = Field(description="How each case will be graded, in the cases' order.")

    @classmethod
    def of(cls, suite: Suite) -> Self:
        return cls(suite=suite, grading=[describe_grading(case) for case in suite.cases])


async def _uploaded(
    file: UploadFile,
    name: Annotated[str | None, Form(max_length=100, description="Default: the file's.")] = None,
    template: Annotated[
        str | None, Form(max_length=20_000, description="Such as `Translate: {{text}}`.")
    ] = None,
) -> Suite:
    data = await file.read()
    # Browsers turn the line breaks of a form's field into CRLF.
    template = template and template.replace("\r\n", "\n")
    suite = await asyncio.to_thread(read_suite_file, file.filename or "", data, template)
    # The name becomes part of a URL's path.
    words = re.sub(r"[/\\\x00-\x1f\x7f]", " ", name or suite.name).split()
    if not (name := " ".join(words)[:100].strip(". ")):
        raise InputError("The suite needs a name; give it one with a letter in it.")
    return suite.model_copy(update={"name": name})


Uploaded = Annotated[Suite, Depends(_uploaded)]


@router.get("")
async def list_suites(services: Shared) -> list[SuiteEntry]:
    built_in = await asyncio.to_thread(lambda: list(map(built_in_suite, BUILT_IN)))
    sizes = [(s.name, len(s.cases), sum(bool(case.checks) for case in s.cases)) for s in built_in]
    return [
        SuiteEntry(
            name=name,
            built_in=name in BUILT_IN,
            description=BUILT_IN.get(name),
            cases=cases,
            checked=checked,
        )
        for name, cases, checked in sizes + await saved_suite_sizes(services.store.connection)
    ]


@router.post("/preview")
async def preview_suite(suite: Uploaded) -> SuitePreview:
    """Read a file as `save_suite` would, and keep nothing."""
    return SuitePreview.of(suite)


@router.post("", status_code=201)
async def save_suite(
    suite: Uploaded,
    services: Shared,
    replace: Annotated[bool, Form(description="Overwrite another of this name.")] = False,
) -> SuitePreview:
    if suite.name in BUILT_IN:
        raise HTTPException(409, f"'{suite.name}' is a built-in suite; choose another name.")
    saved = await services.store.suites.get(suite.name, Suite)
    if saved and saved.cases != suite.cases and not replace:
        raise HTTPException(
            409, f"Another suite is saved as '{suite.name}'; choose another name, or replace it."
        )
    await services.store.suites.put(suite.name, suite)
    return SuitePreview.of(suite)


@router.get("/{name}")
async def read_suite(name: str, services: Shared) -> SuitePreview:
    return SuitePreview.of(await resolve_suite(services.store, name))


@router.delete("/{name}", status_code=204)
async def delete_suite(name: str, services: Shared) -> None:
    """Runs keep their own copy of it."""
    if not await services.store.suites.delete(name):
        raise NotFoundError(f"No suite is saved as '{name}'; built-in ones cannot be deleted.")
