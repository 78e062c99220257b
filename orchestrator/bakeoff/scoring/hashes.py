"""What identifies a run's record, and what makes two runs comparable."""

from collections.abc import Sequence
from functools import cache

from pydantic import TypeAdapter

from bakeoff.records.events import LIVE_TYPES, Event, Planned
from bakeoff.scoring.run import Run
from bakeoff_judge.record import digest

_EVENTS_PER_BLOCK = 256


def run_hash(events: Sequence[Event]) -> str:
    """Fields at their defaults are left out, so one that a later release adds changes nothing."""
    durable = [event for event in events if event.type not in LIVE_TYPES]
    blocks = []
    for start in range(0, len(durable), _EVENTS_PER_BLOCK):
        block = durable[start : start + _EVENTS_PER_BLOCK]
        fields = _list_adapter().dump_python(block, mode="json", exclude_defaults=True)
        for event, stated in zip(block, fields, strict=True):
            # These are defaults too, yet say something.
            stated |= {"type": event.type, "at": event.at.timestamp()}
            if isinstance(event, Planned) and event.suite:
                stated["checks"] = [[each.type for each in c.checks] for c in event.suite.cases]
        blocks.append(digest(fields))
    return digest(blocks)


def fingerprint(run: Run) -> str:
    """Holds no text, so a run keeps it when it is shared without its prompts."""
    settings = {"quant", "ctx", "think", "kv", "flash", "ollama"}
    entrants = {
        label: {
            "settings": state.entrant.model_dump(mode="json", include=settings, exclude_none=True),
            "digest": state.serving and state.serving.model.digest,
            # The number of threads belongs to the machine.
            "options": state.serving
            and state.serving.options.model_dump(exclude={"num_thread"}, exclude_defaults=True),
        }
        for label, state in run.entrants.items()
    }
    plan = run.plan
    answering = run.suite and {
        "suite": run.planned.suite_hash,
        "max_tokens": plan.max_tokens,
        "thinking_tokens": plan.thinking_tokens,
        "judge": run.seated and run.seated.key,
    }
    sweep = plan.sweep and plan.sweep.model_dump(exclude_defaults=True)
    return digest({"entrants": entrants, "answering": answering, "sweep": sweep})


@cache
def _list_adapter() -> TypeAdapter[list[Event]]:
    return TypeAdapter(list[Event])
