"""The JSON export: a whole run that another installation can check and take in."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, Literal

from pydantic import Field, ValidationError

from bakeoff.records.errors import InputError
from bakeoff.records.events import LIVE_TYPES, Event, Planned, event_adapter
from bakeoff.records.report import Report
from bakeoff.work.report import build_report
from bakeoff_judge.record import Record, digest

FORMAT = "bakeoff-run"
FORMAT_VERSION = 1
MAX_ARCHIVE_BYTES = 256_000_000
MAX_BRACKETS = 5_000_000
_AGAIN = "export it again with `bakeoff export RUN --format json`"


class Archive(Record):
    """A bakeoff run. A later release may add fields without changing `format_version`."""

    format: Literal["bakeoff-run"]
    format_version: Literal[1]
    hash: str = Field(description="Identifies the run's events; the same as the report's.")
    checksum: str = Field(description="Covers all else in this file, the report included.")
    report: Report = Field(description="For reading. An installation computes its own.")
    events: list[Event]


def schema() -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | Archive.model_json_schema(mode="serialization"), indent=1) + "\n"


def write_archive(events: Sequence[Event], report: Report | None = None) -> bytes:
    """The report is indented, and each event has a line."""
    report = report or build_report(events)
    head = {"format": FORMAT, "format_version": FORMAT_VERSION, "hash": report.hash}
    body = {"report": report.model_dump(mode="json")}
    lines = [event.model_dump_json().encode() for event in events if event.type not in LIVE_TYPES]
    checksum = {"checksum": _checksum(head | body, lines)}
    opening = json.dumps(head | checksum | body, indent=2, ensure_ascii=False).removesuffix("\n}")
    return b'%s,\n  "events": [\n    %s\n  ]\n}\n' % (opening.encode(), b",\n    ".join(lines))


def brackets_in(data: bytes) -> int:
    """Once parsed, each costs far more memory than its few bytes."""
    return data.count(b"[") + data.count(b"{")


def read_archive(data: bytes) -> list[Event]:
    if len(data) > MAX_ARCHIVE_BYTES:
        limit = MAX_ARCHIVE_BYTES // 10**6
        raise InputError(f"The file is over the limit of {limit} MB; share a smaller run.")
    if brackets_in(data) > MAX_BRACKETS:
        raise InputError(f"The file holds over {MAX_BRACKETS:,} brackets; share a smaller run.")
    try:
        stated = _verified_events(json.loads(data))
    except (ValueError, RecursionError):
        raise InputError(f"The file is not JSON, or is cut short; {_AGAIN}.") from None
    events = []
    for number, fields in enumerate(stated, 1):
        try:
            events.append(event_adapter().validate_python(fields, extra="ignore"))
        except ValidationError:
            raise InputError(
                f"Event {number} of the file is not one that this release knows; update bakeoff."
            ) from None
    _require_one_run(events)
    try:
        build_report(events)
    # Python 3.11's statistics raises AttributeError for an infinite value.
    except (ArithmeticError, AttributeError, ValueError):
        raise InputError(f"The file holds figures that no run can give; {_AGAIN}.") from None
    return [event for event in events if event.type not in LIVE_TYPES]


def _verified_events(head: object) -> list[Any]:
    """Checks the JSON as it stands, so that no change to our types or formulas can refuse it."""
    if not isinstance(head, dict) or head.get("format") != FORMAT:
        raise InputError(f"The file is not an exported run; {_AGAIN}.")
    version = head.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(f"The file is in the newer format {version}; update bakeoff to read it.")
    events, checksum = head.pop("events", None), head.pop("checksum", None)
    if not isinstance(events, list) or checksum != _checksum(head, map(json.dumps, events)):
        raise InputError(
            f"The file does not match its checksum, so was edited or damaged; {_AGAIN}."
        )
    return events


def _checksum(head: object, events: Iterable[str | bytes]) -> str:
    total = hashlib.sha256()
    for text in chain([json.dumps(head)], events):
        # Tools that re-indent JSON also write 1.0 as 1.
        total.update(digest(json.loads(text, parse_int=float)).encode())
    return total.hexdigest()


def _require_one_run(events: list[Event]) -> None:
    plans = [event for event in events if isinstance(event, Planned)]
    if len(plans) != 1 or events[0] is not plans[0]:
        raise InputError(f"The file's events do not start with its one plan; {_AGAIN}.")
    known = {None, *(entrant.label for entrant in plans[0].plan.entrants)}
    for event in events:
        fields = event.__dict__
        if not known.issuperset(fields.get("entrants", [fields.get("entrant")])):
            raise InputError(f"The file names an entrant that is not in its plan; {_AGAIN}.")
