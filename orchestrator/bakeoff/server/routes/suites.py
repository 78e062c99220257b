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
from bakeoff_judge.importers.reading import read_suite as read_suite_file
from bakeoff_judge.suite import Suite

router = APIRouter(prefix="/api/suites", route_class=BoundedRoute)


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
async def list_suites(app: Hosted) -> list[SuiteEntry]:
    return await app.suites()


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
