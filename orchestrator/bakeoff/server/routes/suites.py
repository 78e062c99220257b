"""Built-in suites, and the user's own by upload."""

import asyncio
import re
from typing import Annotated

from fastapi import APIRouter, Depends, Form, UploadFile

from bakeoff.app import suites
from bakeoff.app.suites import SuiteEntry, SuitePreview
from bakeoff.records.errors import InputError
from bakeoff.server.limits import BoundedRoute
from bakeoff.server.routes.parameters import Hosted
from bakeoff_judge.importers.column_choice import ColumnChoice, names_in
from bakeoff_judge.importers.reading import read_columns
from bakeoff_judge.importers.reading import read_suite as read_suite_file
from bakeoff_judge.suite import Suite

router = APIRouter(prefix="/api/suites", route_class=BoundedRoute)

Column = Annotated[str | None, Form(max_length=200, description="Default: found by its name.")]


async def _uploaded(
    file: UploadFile,
    name: Annotated[str | None, Form(max_length=100, description="Default: the file's.")] = None,
    template: Annotated[
        str | None, Form(max_length=20_000, description="Such as `Translate: {{text}}`.")
    ] = None,
    prompt_column: Column = None,
    expected_column: Column = None,
    id_column: Column = None,
    fields: Annotated[
        str, Form(max_length=20_000, description="Columns to be given as JSON, such as `A,B`.")
    ] = "",
) -> Suite:
    data = await file.read()
    columns = ColumnChoice(
        # Browsers turn the line breaks of a form's field into CRLF.
        template=template and template.replace("\r\n", "\n"),
        prompt_column=prompt_column,
        expected_column=expected_column,
        id_column=id_column,
        fields=names_in(fields),
    )
    suite = await asyncio.to_thread(read_suite_file, file.filename or "", data, columns)
    # The name becomes part of a URL's path.
    words = re.sub(r"[/\\\x00-\x1f\x7f]", " ", name or suite.name).split()
    if not (name := " ".join(words)[:100].strip(". ")):
        raise InputError("The suite needs a name; give it one with a letter in it.")
    return suite.model_copy(update={"name": name})


Uploaded = Annotated[Suite, Depends(_uploaded)]


@router.get("")
async def list_suites(app: Hosted) -> list[SuiteEntry]:
    return await app.suites()


@router.post("/columns")
async def list_columns(file: UploadFile) -> list[str]:
    """The names of a file's columns, to choose from."""
    return await asyncio.to_thread(read_columns, file.filename or "", await file.read())


@router.post("/preview")
async def preview_suite(suite: Uploaded) -> SuitePreview:
    """Read a file as `save_suite` would, and keep nothing."""
    return SuitePreview.of(suite)


@router.post("", status_code=201)
async def save_suite(
    suite: Uploaded,
    app: Hosted,
    replace: Annotated[bool, Form(description="Overwrite another of this name.")] = False,
) -> SuitePreview:
    await suites.save_suite(app.store, suite, replace)
    return SuitePreview.of(suite)


@router.get("/{name}")
async def read_suite(name: str, app: Hosted) -> SuitePreview:
    return SuitePreview.of(await app.suite(name))


@router.delete("/{name}", status_code=204)
async def delete_suite(name: str, app: Hosted) -> None:
    """Runs keep their own copy of it."""
    await suites.delete_suite(app.store, name)
