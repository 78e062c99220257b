"""Whether the usable context moved between two runs."""

from bakeoff.records.comparison import Shift
from bakeoff.records.report import ContextSweep
from bakeoff.records.run import EntrantState, Run
from bakeoff.work.context.usable import context_sweep
from bakeoff.work.differences import Differences, RunPair, moved, unknown


def compare_sweeps(runs: RunPair) -> list[Differences]:
    found = []
    for old, new in runs.entrants:
        shift = _shift(_sweep(runs.before, old), _sweep(runs.after, new))
        gaps = [f"{new.label}'s usable context"] if shift.outcome == "unknown" else []
        found.append(Differences([shift], gaps))
    return found


def _sweep(run: Run, state: EntrantState) -> ContextSweep | None:
    sweep = context_sweep(run, state)
    stopped = state.failed or run.status not in ("done", "incomplete")
    return sweep.model_copy(update={"complete": False}) if sweep and stopped else sweep


def _shift(before: ContextSweep | None, after: ContextSweep | None) -> Shift:
    if not before or not after:
        return unknown("usable_ctx", "Only one run has a context sweep.")
    old, new = before.usable_ctx or 0, after.usable_ctx or 0
    change = f"The usable context went from {_length(old)} to {_length(new)}"
    if not (before.complete and after.complete):
        return unknown("usable_ctx", f"{change}, but a sweep is incomplete.", old, new)
    lower = before if old < new else after
    beyond = [step for step in lower.steps if min(old, new) < step.ctx <= max(old, new)]
    if old != new and not any(step.problem for step in beyond):
        why = "too few facts were tested" if beyond else "the sweeps tried different lengths"
        return unknown("usable_ctx", f"{change}, but {why}.", old, new)
    return moved("usable_ctx", old, new, new - old, change)


def _length(ctx: int) -> str:
    return f"{ctx:,}" if ctx else "none"
