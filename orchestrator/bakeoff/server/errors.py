"""Every failure leaves as `{"detail": "one line with the remedy"}`."""

import re
from collections.abc import Mapping

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse

from bakeoff.app.background import BUG
from bakeoff.records.errors import (
    BusyError,
    ConflictError,
    InputError,
    NotFoundError,
    OutsideError,
    StorageError,
)
from bakeoff_judge.record import Record

_STATUS = {
    NotFoundError: 404,
    ConflictError: 409,
    InputError: 400,
    BusyError: 429,
    StorageError: 507,
    OutsideError: 424,
}
_URL = "write it like http://localhost:11434, with no spaces or accents"
# By field, in place of the pattern that it failed to match.
_SPELLINGS = {
    "url": _URL,
    "endpoint": _URL,
    "quant": "write it like q8_0",
    "ollama": "write it like 0.24.0",
}


class Problem(Record):
    detail: str


# By reference: given as a model, it would be documented in each route's own media type.
REFUSED = {
    "description": "Refused, with the remedy.",
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Problem"}}},
}


def refusal(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": " ".join(detail.split())[:2000]}, status, headers)


def _first_fault(error: RequestValidationError) -> str:
    """Says where and what, but never the input itself: that may be a key."""
    # Each branch of a union complains; the one that got furthest is the one that was meant.
    fault = max(error.errors(), key=lambda fault: len(fault["loc"]))
    steps = [str(step) for step in fault["loc"]]
    place = ".".join(steps[1:] if steps[:1] == ["body"] and steps[1:] else steps)
    message = fault["msg"].removeprefix("Value error, ").replace(" after validation", "")
    message = re.sub(r"^\w+ should ", "must ", message)
    if fault["type"] == "string_pattern_mismatch":
        message = _SPELLINGS.get(steps[-1], "holds a character that it may not; type it again")
    return f"{place}: {message}" if place else message


def answer_errors(app: FastAPI) -> None:
    for kind in (*_STATUS, HTTPException, RequestValidationError, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _answer)


async def _answer(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        return refusal(422, _first_fault(error))
    if isinstance(error, ClientDisconnect):
        return refusal(400, "The request was cut short; send it again.")
    if isinstance(error, HTTPException):
        detail = error.detail
        if detail in ("Not Found", "Method Not Allowed"):
            detail = f"There is no {request.method} at this address; /openapi.json lists the API."
        return refusal(error.status_code, detail, error.headers)
    for kind, status in _STATUS.items():
        if isinstance(error, kind):
            return refusal(status, str(error))
    return refusal(500, BUG)
