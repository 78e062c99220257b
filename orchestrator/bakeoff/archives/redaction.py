"""A run without what is private, from which every figure comes out the same.

Numbers, times and our own keywords pass. Any other field is left out unless it is listed here.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache
from typing import Any, Literal, TypeVar, get_args, get_origin

from bakeoff.records import figures
from bakeoff.records.events import LIVE_TYPES, Event
from bakeoff.records.plan import Entrant, Plan
from bakeoff.records.repeats import repeat_id
from bakeoff.records.run import Run
from bakeoff.scoring.formulas import standard_category
from bakeoff.scoring.hashes import public_name
from bakeoff_judge.checks.spec import NOT_SHARED, Check, RubricCheck, UnsupportedCheck
from bakeoff_judge.record import Record
from bakeoff_judge.suite import Case, Part, Suite
from bakeoff_judge.suites.catalog import is_built_in

PRIVATE_SUITE = "private suite"
R = TypeVar("R", bound=Record)


def _fields(**by_type: str) -> set[str]:
    return {f"{kind}.{name}" for kind, names in by_type.items() for name in names.split()}


PUBLIC = _fields(
    Planned="run_id version suite_hash",
    Entrant="quant ollama",
    Machine="os cpu",
    Gpu="name driver",
    GpuReading="name",
    Serving="server_version unapplied system_digest",
    ModelInfo="digest family parameter_size quantization capabilities",
    JudgeSeated="key",
    CheckResult="for_judge",
)
NAMES = _fields(Entrant="model name", Judge="model", ModelInfo="name")
TEXT = _fields(
    Entrant="system",
    Judge="prompt",
    Sample="text thinking",
    Step="results",
    ToolCall="id",
    FunctionCall="name arguments",
    CheckResult="reason fields chosen",
    Judgement="reason raw",
    JudgeAudit="source",
    ModelInfo="parameters",
)
_ANSWERS = _fields(Sample="text thinking", FunctionCall="name")
HOST = _fields(
    Machine="hostname", Plan="endpoint", Entrant="endpoint", Judge="endpoint", Serving="instance"
)
# Quotes a system prompt, an address or both.
ALIAS = _fields(Entrant="alias")
# Servers quote addresses, paths and prompts in their errors, so these need both permissions.
MESSAGES = _fields(
    Failure="message",
    EntrantFailed="reason",
    JudgeFailed="reason",
    Ended="reason",
    Dropped="reason",
)


def redact(
    events: Sequence[Event], *, keep_text: bool = False, keep_host: bool = False
) -> list[Event]:
    redaction = _Redaction(keep_text, keep_host)
    return [redaction.record(event) for event in events if event.type not in LIVE_TYPES]


class _Redaction:
    def __init__(self, keep_text: bool, keep_host: bool) -> None:
        self._keep_text = keep_text
        self._name = str if keep_host else public_name
        self._kept = PUBLIC.union(
            TEXT if keep_text else (),
            HOST if keep_host else (),
            MESSAGES | ALIAS if keep_text and keep_host else (),
        )
        self._case_ids: dict[str, str] = {}
        self._labels: dict[str, str] = {}
        self._identities: dict[str, str] = {}

    def record(self, record: R) -> R:
        kind = type(record)
        changes = {name: self._value(kind, name, value) for name, value in record.__dict__.items()}
        copy = record.model_copy(update=changes)
        if isinstance(record, Entrant) and isinstance(copy, Entrant):
            # Events refer to the label, which is spelt from settings that may now be gone.
            name = self._identities[record.identity] = self._name(record.identity)
            self._labels[record.label] = copy.alias or name
            plain = copy.model_copy(update={"name": None, "system": None, "endpoint": None})
            return copy.model_copy(update={"name": None if plain.identity == name else name})
        return copy

    def _value(self, kind: type[Record], name: str, value: Any) -> Any:
        if value is None or isinstance(value, bool | int | float | datetime):
            return value
        if isinstance(value, tuple):
            if all(isinstance(each, Record) for each in value):
                return tuple(map(self.record, value))
            if name in ("entrants", "case_ids"):
                return tuple(self._value(kind, name.removesuffix("s"), each) for each in value)
        if isinstance(value, Suite):
            return self._suite(value)
        if isinstance(value, Record):
            return self.record(value)
        key = f"{kind.__name__}.{name}"
        if name == "case_id":
            first, _, draw = value.rpartition("#")
            if value not in self._case_ids and first in self._case_ids and draw.isdecimal():
                return repeat_id(self._case_ids[first], int(draw))
            return self._case_ids.get(value, NOT_SHARED)
        if name == "entrant" and value in self._labels:
            return self._labels[value]
        if name == "entrant" or key in NAMES:
            return self._name(value)
        if kind is Plan and name == "reference":
            return self._identities.get(value)
        if kind is Plan and name == "suite":
            is_public = isinstance(value, str) and is_built_in(value)
            return value if self._keep_text or is_public else PRIVATE_SUITE
        words = value if isinstance(value, tuple) else (value,)
        if key in self._kept or all(word in _keywords(kind, name) for word in words):
            return value
        field = kind.model_fields[name]
        if isinstance(value, str) and (key in TEXT or key in MESSAGES or field.is_required()):
            return value.strip() and NOT_SHARED
        return None if field.is_required() else field.get_default(call_default_factory=True)

    def _suite(self, suite: Suite) -> Suite:
        if self._keep_text or _is_public(suite):
            self._case_ids = {case.id: case.id for case in suite.cases}
            return suite
        self._case_ids = {case.id: f"case-{n}" for n, case in enumerate(suite.cases, 1)}
        # A standard category's name decides its weight.
        categories = {
            name: name if standard_category(name) or name == "general" else f"category {n}"
            for n, name in enumerate(dict.fromkeys(case.category for case in suite.cases), 1)
        }
        cases = tuple(
            Case(
                id=self._case_ids[case.id],
                prompt=NOT_SHARED,
                category=categories[case.category],
                max_tokens=case.max_tokens,
                checks=_stand_ins(case),
                follows=case.follows and self._case_ids[case.follows],
            )
            for case in suite.cases
        )
        parts = tuple(
            part if _is_public(part) else Part(name=f"suite {n}", cases=part.cases)
            for n, part in enumerate(suite.parts, 1)
        )
        return Suite(name=PRIVATE_SUITE, cases=cases, parts=parts)


def _stand_ins(case: Case) -> tuple[Check, ...]:
    """Quality depends on whether a case has checks, and whether they need the judge."""
    if case.has_rubric:
        return (RubricCheck(value=NOT_SHARED),)
    return (UnsupportedCheck(name=NOT_SHARED),) if case.checks else ()


def _is_public(suite: Suite | Part) -> bool:
    return suite.built_in and is_built_in(suite.name)


@cache
def _keywords(kind: type[Record], name: str) -> tuple[object, ...]:
    def literals(annotation: object) -> tuple[object, ...]:
        parts = get_args(annotation)
        return parts if get_origin(annotation) is Literal else sum(map(literals, parts), ())

    return literals(kind.model_fields[name].annotation)


def describe_share(events: Sequence[Event]) -> list[str]:
    """What these very events hold, in sentences. Give it the result of `redact`."""
    run = Run.from_events(events)
    found = {key for event in events for key in _filled(event)}
    answers = sum(len(state.answers) for state in run.entrants.values())
    lines = [f"Sent: the timings, settings and model names of {', '.join(run.entrants)}."]
    if machine := run.machine:
        parts = [machine.os, machine.cpu, f"{figures.capacity(machine.ram_bytes)} of RAM"]
        parts += [gpu.name for gpu in machine.gpus]
        lines.append(f"Sent: the time of the run, the hardware ({', '.join(parts)}) and its load.")
    if suite := run.suite:
        source = f"the built-in suite {suite.name}" if _is_public(suite) else "your own suite"
        lines.append(f"Sent: the grades of {figures.counted(answers, 'answer')} to {source}.")
    own = suite and not _is_public(suite) and any(case.prompt != NOT_SHARED for case in suite.cases)
    topics = {
        "your own prompts, references and checks": own,
        "system and judge prompts": found & {"Entrant.system", "Judge.prompt"},
        "answers and the reasons for their grades": found & _ANSWERS,
        "Modelfile parameters": "ModelInfo.parameters" in found,
        "host names, addresses and paths": found & HOST,
        "error messages": found & MESSAGES,
    }
    for lead, sent in (("Also sent", True), ("Not sent", False)):
        if named := [topic for topic, there in topics.items() if bool(there) is sent]:
            lines.append(f"{lead}: {'; '.join(named)}.")
    return lines


def _filled(value: object) -> Iterator[str]:
    """The keys of the fields that hold text."""
    if isinstance(value, tuple):
        for each in value:
            yield from _filled(each)
    elif isinstance(value, Record):
        for name, inner in value.__dict__.items():
            if not isinstance(inner, str):
                yield from _filled(inner)
            elif inner not in ("", NOT_SHARED):
                yield f"{type(value).__name__}.{name}"
