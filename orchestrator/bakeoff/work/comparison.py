"""What changed between two runs, and whether anything got worse beyond noise."""

from collections.abc import Iterator, Sequence

from bakeoff.records import figures
from bakeoff.records.comparison import Change, Comparison, EntrantComparison
from bakeoff.records.errors import InputError
from bakeoff.records.events import Event
from bakeoff.records.report import Report
from bakeoff.records.run import EntrantState, Run
from bakeoff.scoring.hashes import fingerprint
from bakeoff.work.answers.checking import checked_again
from bakeoff.work.differences import Differences, RunPair
from bakeoff.work.kinds import KINDS
from bakeoff.work.setups import Setup, entrant_setup, run_setup

_NAMED_AT_MOST = 2


def compare_runs(
    before_events: Sequence[Event], after_events: Sequence[Event], history: Sequence[Report] = ()
) -> Comparison:
    before, after = Run.from_events(before_events), Run.from_events(after_events)
    notes = []
    if before.graders and after.graders and before.graders != after.graders:
        for run in (before, after):
            for checked in list(checked_again(run)):
                run.apply(checked)
        notes.append("Their graders differed, so today's checked the answers of both, where given.")
    runs = RunPair(before, after, history)
    pairs = runs.entrants
    if not any(old.timed for old, _ in pairs):
        raise InputError(
            f"run {before.id} measured no entrant that is also in {after.id}; "
            "compare runs of the same models"
        )
    # Every run times its entrants, whatever else it does.
    done = {"speed", before.plan.work.kind, after.plan.work.kind}
    by_kind = [kind.compare(runs) for tag, kind in KINDS.items() if tag in done]
    entrants, gaps = [], list(_unfinished(before, after))
    for (old, new), *found in zip(pairs, *by_kind, strict=True):
        gaps += [gap for each in found for gap in each.gaps]
        entrants.append(_entrant(old, new, found, _new_failure(before, after, old, new)))
    only_before = _unpaired(before, [old for old, _ in pairs])
    only_after = _unpaired(after, [new for _, new in pairs])
    gaps += [f"{name}, which is in one run only" for name in only_before + only_after]
    if any(state.stars for run in (before, after) for state in run.entrants.values()):
        notes.append("Stars are left out, as they are not something that a model did.")
    return Comparison(
        before=before.id,
        after=after.id,
        sentence=_sentence(entrants, gaps),
        regressed=any(entrant.regressed for entrant in entrants),
        not_compared=tuple(gaps),
        notes=tuple(notes),
        same_fingerprint=fingerprint(before) == fingerprint(after),
        changes=_changes(run_setup(before), run_setup(after)),
        entrants=tuple(entrants),
        only_before=only_before,
        only_after=only_after,
    )


def _entrant(
    old: EntrantState, new: EntrantState, found: Sequence[Differences], failure: str | None
) -> EntrantComparison:
    setups = [entrant_setup(state.entrant, state.serving) for state in (old, new)]
    shifts = tuple(shift for each in found for shift in each.shifts)
    notes = [note for each in found for note in each.notes]
    if new.timings > 1:
        notes.append("It was slower than the baseline at first, so this is a second timing.")
    return EntrantComparison(
        name=new.label,
        changes=_changes(*setups) if all(setups) else (),
        shifts=shifts,
        flips=tuple(flip for each in found for flip in each.flips),
        notes=tuple(notes),
        failure=failure,
        regressed=bool(failure) or any(shift.outcome == "worse" for shift in shifts),
    )


def _unfinished(before: Run, after: Run) -> Iterator[str]:
    for side, run in (("earlier", before), ("later", after)):
        if run.status != "done":
            yield f"what the {side} run lacks (its status is {run.status})"


def _unpaired(run: Run, paired: Sequence[EntrantState]) -> tuple[str, ...]:
    labels = {state.label for state in paired}
    return tuple(k for k, s in run.entrants.items() if k not in labels and not s.entrant.logged)


def _changes(before: Setup, after: Setup) -> tuple[Change, ...]:
    return tuple(
        Change(what=what, before=before.get(what), after=after.get(what))
        for what in before | after
        if before.get(what) != after.get(what)
    )


def _new_failure(before: Run, after: Run, old: EntrantState, new: EntrantState) -> str | None:
    if not old.timed or old.failed:
        return None
    if new.failed or (after.status == "failed" and not new.timed):
        return new.failed or after.reason or "The run failed before it was timed."
    lost = [
        case_id
        for case_id, answer in new.answers.items()
        if answer.sample.failure and old.has_answer(case_id)
    ]
    if lost and before.planned.suite_hash == after.planned.suite_hash:
        return f"{figures.counted(len(lost), 'request')} that had worked failed."
    return None


def _sentence(entrants: Sequence[EntrantComparison], gaps: Sequence[str]) -> str:
    def moved(outcome: str) -> list[str]:
        return [
            f"{entrant.name}: {shift.sentence.removesuffix(', beyond noise.')}"
            for entrant in entrants
            for shift in entrant.shifts
            if shift.outcome == outcome
        ]

    failed = [f"{entrant.name} now fails" for entrant in entrants if entrant.failure]
    worse, better = failed + moved("worse"), moved("better")
    named = "; ".join(gaps[:_NAMED_AT_MOST])
    named += f"; and {len(gaps) - _NAMED_AT_MOST} more" * (len(gaps) > _NAMED_AT_MOST)
    lacking = f" Not compared: {named}." * bool(gaps)
    if worse or better:
        first, *rest = worse or better
        more = f", and {len(rest)} more" if rest else ""
        return f"{'Regressed' if worse else 'Improved'}. {first}{more}.{lacking}"
    if all(shift.outcome == "unknown" for entrant in entrants for shift in entrant.shifts):
        return f"The later run measured nothing to compare.{lacking}"
    if gaps:
        return f"Only partly compared, with no change in that part.{lacking}"
    return "Nothing changed beyond noise."
