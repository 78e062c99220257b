"""What identifies a run's record, and what makes two runs comparable."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from bakeoff.records.events import LIVE_TYPES, Event
from bakeoff.records.run import Run
from bakeoff_judge.record import digest

_EVENTS_PER_BLOCK = 256
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_PUBLIC_PLACE = re.compile(
    r"#[0-9a-f]{4}|(?:(?:hf|hf\.co|huggingface\.co|registry\.ollama\.ai)/|hf:)?\w[\w-]*", re.I
)


def run_hash(events: Sequence[Event]) -> str:
    """Fields at their defaults are left out, so one that a later release adds changes nothing."""
    durable = [event for event in events if event.type not in LIVE_TYPES]
    return digest(
        [
            digest([_stated(event) for event in durable[start : start + _EVENTS_PER_BLOCK]])
            for start in range(0, len(durable), _EVENTS_PER_BLOCK)
        ]
    )


def fingerprint(run: Run) -> str:
    """Holds no text, so a run keeps it when it is shared without its prompts."""
    settings = {"quant", "ctx", "think", "temp", "kv", "flash", "ollama"}
    entrants = {
        public_name(state.entrant.identity): {
            "settings": state.entrant.model_dump(mode="json", include=settings, exclude_none=True),
            "digest": state.serving and state.serving.model.digest,
            "system": state.serving and state.serving.system_digest,
            # The number of threads belongs to the machine.
            "options": state.serving
            and state.serving.options.model_dump(exclude={"num_thread"}, exclude_defaults=True),
        }
        for state in run.entrants.values()
    }
    plan = run.plan
    answering = run.suite and {
        "suite": run.planned.suite_hash,
        "max_tokens": plan.max_tokens,
        "thinking_tokens": plan.thinking_tokens,
        "judge": run.seated and run.seated.key,
    }
    if answering and (growing := run.planned.plan.growing_caps):
        answering["growing_caps"] = ",".join(growing)
    sweep = plan.sweep and plan.sweep.model_dump(exclude_defaults=True)
    return digest({"entrants": entrants, "answering": answering, "sweep": sweep})


def public_name(name: str) -> str:
    """With a short hash in place of any folder or private registry."""
    place, _, last = name.replace("\\", "/").rstrip("/").rpartition("/")
    in_folder = ".gguf" in last.lower() and not place.startswith("#")
    if not place or (_PUBLIC_PLACE.fullmatch(place) and not in_folder):
        return name
    return f"#{digest(place)[:4]}/{last}"


def _stated(event: Event) -> list[object]:
    fields = event.model_dump(mode="json", exclude={"at"}, exclude_defaults=True)
    # An event's type and a check's are defaults too, yet say something.
    if event.type == "planned" and event.suite:
        fields["checks"] = [[check.type for check in case.checks] for case in event.suite.cases]
    return [event.type, (event.at - _EPOCH) // _MICROSECOND, fields]
