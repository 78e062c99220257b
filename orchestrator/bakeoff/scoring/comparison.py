"""What changed between two runs, and whether anything got worse beyond noise."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from pydantic import Field

from bakeoff.records.errors import InputError
from bakeoff.records.events import Event
from bakeoff.scoring import figures, statistics
from bakeoff.scoring.answers import prompt_start
from bakeoff.scoring.circumstances import Circumstances, of_entrant, of_run
from bakeoff.scoring.grading import Grades, Grading, check_grade
from bakeoff.scoring.hashes import fingerprint
from bakeoff.scoring.probes import Timing, measure_speed
from bakeoff.scoring.run import EntrantState, Run
from bakeoff_judge.record import Record
from bakeoff_judge.suite import Case

# With steady probes this is a 10% fall in TPS or a 30% rise in TTFT.
_NOISE_Z = 2.4
# Scheduling alone moves a short TTFT by this much, and nobody feels it.
_TTFT_NOISE_MS = 20


class Change(Record):
    """Something other than the results that differs, such as the driver or a digest."""

    what: str
    before: str | None
    after: str | None


class Shift(Record):
    measure: Literal["tps", "ttft_ms", "quality"]
    before: float | None
    after: float | None
    outcome: Literal["better", "worse", "noise", "unknown"]
    sentence: str


class Flip(Record):
    case_id: str
    prompt: str = Field(description="Its start, on one line.")
    passes_now: bool


class EntrantComparison(Record):
    name: str
    changes: tuple[Change, ...]
    shifts: tuple[Shift, ...]
    flips: tuple[Flip, ...]
    failure: str | None = Field(description="Why it fails now, though it was measured before.")
    regressed: bool


class Comparison(Record):
    before: str
    after: str
    sentence: str
    regressed: bool
    same_fingerprint: bool
    changes: tuple[Change, ...]
    entrants: tuple[EntrantComparison, ...]
    only_before: tuple[str, ...]
    only_after: tuple[str, ...]


def compare_runs(before_events: Sequence[Event], after_events: Sequence[Event]) -> Comparison:
    before, after = Run.from_events(before_events), Run.from_events(after_events)
    pairs = _pairs(before, after)
    if not any(old.timed for old, _ in pairs):
        raise InputError(
            f"run {before.id} measured no entrant that is also in {after.id}; "
            "compare runs of the same models"
        )
    answers = _Answers(before, after)
    graded = [answers.paired(old, new) for old, new in pairs]
    differences = [answers.now.differences(new, old) for old, new in graded]
    p_values = statistics.holm([statistics.sign_flip_p(each) for each in differences])
    entrants = []
    for (old, new), grades, p_value in zip(pairs, graded, p_values, strict=True):
        shifts = (*_speed_shifts(old, new), answers.shift(*grades, p_value))
        failure = _new_failure(before, after, old, new)
        entrants.append(
            EntrantComparison(
                name=new.label,
                changes=_changes(of_entrant(old), of_entrant(new))
                if old.serving and new.serving
                else (),
                shifts=shifts,
                flips=tuple(answers.flips(old, new)),
                failure=failure,
                regressed=bool(failure) or any(shift.outcome == "worse" for shift in shifts),
            )
        )
    return Comparison(
        before=before.id,
        after=after.id,
        sentence=_sentence(entrants),
        regressed=any(entrant.regressed for entrant in entrants),
        same_fingerprint=fingerprint(before) == fingerprint(after),
        changes=_changes(of_run(before), of_run(after)),
        entrants=tuple(entrants),
        only_before=_unpaired(before, [old for old, _ in pairs]),
        only_after=_unpaired(after, [new for _, new in pairs]),
    )


def _pairs(before: Run, after: Run) -> list[tuple[EntrantState, EntrantState]]:
    """By label; and, since settings are part of a label, by model where that leaves no doubt."""

    def unmatched(run: Run, other: Run, model: str) -> list[EntrantState]:
        alone = [state for label, state in run.entrants.items() if label not in other.entrants]
        return [state for state in alone if state.entrant.model == model]

    pairs = []
    for label, old in before.entrants.items():
        heirs = unmatched(after, before, old.entrant.model)
        if label in after.entrants:
            pairs.append((old, after.entrants[label]))
        elif len(heirs) == len(unmatched(before, after, old.entrant.model)) == 1:
            pairs.append((old, heirs[0]))
    return pairs


def _unpaired(run: Run, paired: Sequence[EntrantState]) -> tuple[str, ...]:
    labels = {state.label for state in paired}
    return tuple(label for label in run.entrants if label not in labels)


def _changes(before: Circumstances, after: Circumstances) -> tuple[Change, ...]:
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


def _speed_shifts(old: EntrantState, new: EntrantState) -> Iterator[Shift]:
    before, after = (measure_speed(state.probes if state.timed else ()) for state in (old, new))
    yield _speed_shift("tps", before.tps, after.tps, figures.rate)
    yield _speed_shift("ttft_ms", before.ttft_ms, after.ttft_ms, figures.milliseconds)


def _speed_shift(
    measure: Literal["tps", "ttft_ms"],
    before: Timing | None,
    after: Timing | None,
    spell: Callable[[float | None], str],
) -> Shift:
    name = "TPS" if measure == "tps" else "TTFT"
    old, new = (timing.median if timing else None for timing in (before, after))
    if not before or not after or not old or not new:
        sentence = f"{name} was not measured in both runs."
        return Shift(measure=measure, before=old, after=new, outcome="unknown", sentence=sentence)
    gain = after.z_above(before) if measure == "tps" else before.z_above(after)
    felt = measure == "tps" or abs(new - old) > _TTFT_NOISE_MS
    change = f"{name} went from {spell(old)} to {spell(new)} ({new / old - 1:+.0%})"
    return _shift(measure, old, new, gain if felt and abs(gain) > _NOISE_Z else 0, change)


def _shift(
    measure: Literal["tps", "ttft_ms", "quality"], old: float, new: float, gain: float, change: str
) -> Shift:
    return Shift(
        measure=measure,
        before=old,
        after=new,
        outcome="better" if gain > 0 else "worse" if gain < 0 else "noise",
        sentence=f"{change}, {'beyond' if gain else 'within'} noise.",
    )


class _Answers:
    """The two runs' grades on the cases that they share. Stars are left out: they are not
    something that a new version did."""

    def __init__(self, before: Run, after: Run) -> None:
        self.then, self.now = Grading(before), Grading(after)
        self._earlier = _earlier_cases(before, after)
        self._same_judge = before.seated and after.seated and before.seated.key == after.seated.key

    def paired(self, old: EntrantState, new: EntrantState) -> tuple[Grades, Grades]:
        """In the later suite's order, and None in both unless both have a grade."""
        before: list[float | None] = []
        after: list[float | None] = []
        for earlier, case in zip(self._earlier, self.now.cases, strict=True):
            then = now = None
            if earlier and (case.checks or self._same_judge):
                then = self.then.unstarred_grade(old, earlier)
                now = self.now.unstarred_grade(new, case)
            before.append(None if now is None else then)
            after.append(None if then is None else now)
        return before, after

    def shift(self, before: Grades, after: Grades, p_value: float) -> Shift:
        cases = sum(grade is not None for grade in after)
        if not cases:
            sentence = "No case was graded in both runs."
            return Shift(
                measure="quality", before=None, after=None, outcome="unknown", sentence=sentence
            )
        old, new = (100 * statistics.mean(self.now.marks(grades)) for grades in (before, after))
        change = (
            f"Quality went from {figures.points(old)} to {figures.points(new)} "
            f"on the {figures.counted(cases, 'case')} graded in both runs"
        )
        return _shift("quality", old, new, new - old if p_value <= statistics.ALPHA else 0, change)

    def flips(self, old: EntrantState, new: EntrantState) -> Iterator[Flip]:
        for earlier, case in zip(self._earlier, self.now.cases, strict=True):
            then, now = check_grade(old, earlier) if earlier else None, check_grade(new, case)
            if then is not None and now is not None and then != now:
                yield Flip(case_id=case.id, prompt=prompt_start(case), passes_now=bool(now))


def _earlier_cases(before: Run, after: Run) -> Sequence[Case | None]:
    """For each of the later run's cases, the same one in the earlier run."""
    hashes = before.planned.suite_hash, after.planned.suite_hash
    if hashes[0] == hashes[1] and len(before.cases) == len(after.cases):
        # By place, since sharing a run replaces its ids.
        return list(before.cases.values())
    # For the same reason, an edited suite's cases can be matched only if both have their text.
    intact = before.suite and after.suite and (before.suite.hash, after.suite.hash) == hashes
    known = {_content(case): case for case in before.cases.values()} if intact else {}
    return [known.get(_content(case)) for case in after.cases.values()]


def _content(case: Case) -> str:
    return case.model_dump_json(exclude={"id", "category"})


def _sentence(entrants: Sequence[EntrantComparison]) -> str:
    def moved(outcome: str) -> list[str]:
        return [
            f"{entrant.name}: {shift.sentence.removesuffix(', beyond noise.')}"
            for entrant in entrants
            for shift in entrant.shifts
            if shift.outcome == outcome
        ]

    failed = [f"{entrant.name} now fails" for entrant in entrants if entrant.failure]
    worse, better = failed + moved("worse"), moved("better")
    if worse or better:
        first, *rest = worse or better
        more = f", and {len(rest)} more" if rest else ""
        return f"{'Regressed' if worse else 'Improved'}. {first}{more}."
    if all(shift.outcome == "unknown" for entrant in entrants for shift in entrant.shifts):
        return "The later run measured nothing to compare."
    return "Nothing changed beyond noise."
