"""What `bakeoff demo` runs: small enough for a few minutes on two slow cores."""

from bakeoff.records.plan import Entrant, Judge, Plan, RuntimeChoice
from bakeoff_judge.suite import Suite
from bakeoff_judge.suites.catalog import built_in_suite

_MODELS = {
    "SmolLM2-135M": "hf:HuggingFaceTB/SmolLM2-135M-Instruct",
    "SmolLM2-360M": "hf:HuggingFaceTB/SmolLM2-360M-Instruct",
}
_MAX_TOKENS = 128


def demo_plan(runtime: RuntimeChoice) -> Plan:
    """The checked cases of `quick` and two of its open ones, with short answers."""
    quick = built_in_suite("quick").cases
    chosen = [c for c in quick if c.checks] + [c for c in quick if not c.checks][:2]
    cases = tuple(case.model_copy(update={"max_tokens": _MAX_TOKENS}) for case in chosen)
    return Plan(
        entrants=tuple(Entrant(model=model, name=name) for name, model in _MODELS.items()),
        suite=Suite(name="demo", cases=cases),
        judge=Judge(model=_MODELS["SmolLM2-360M"], demo=True),
        runtime=runtime,
    )
