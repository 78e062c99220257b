"""The kinds of work. A new one is a folder with a `Kind`, a line here, and its `Plan.work`."""

from bakeoff.records.plan import Plan
from bakeoff.work.answers.kind import AnswersKind
from bakeoff.work.context.kind import ContextKind
from bakeoff.work.protocol import Kind
from bakeoff.work.speed.kind import SpeedKind

# In the order in which a comparison lists them.
KINDS: dict[str, Kind] = {
    "speed": SpeedKind(),
    "context": ContextKind(),
    "answers": AnswersKind(),
}


def kind_of(plan: Plan) -> Kind:
    return KINDS[plan.work.kind]
