"""Two runs' answers to the cases that they share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, repeat

from bakeoff.records import figures
from bakeoff.records.comparison import Flip, Shift
from bakeoff.records.run import EntrantState, Run
from bakeoff.scoring import statistics
from bakeoff.scoring.grading import Grades, Grading, check_grade
from bakeoff.work.answers.grid import prompt_start
from bakeoff.work.differences import Differences, RunPair, moved, unknown
from bakeoff.work.setups import entrant_setup
from bakeoff_judge.suite import Case


@dataclass(frozen=True)
class Paired:
    """Grades are in the later suite's order, and None in both unless both runs have one."""

    before: Grades
    after: Grades
    reused: int
    flips: tuple[Flip, ...]
    flips_by_chance: int


class PairedAnswers:
    """Stars are left out: they are not something that a new version did."""

    def __init__(self, runs: RunPair) -> None:
        self._runs = before, after = runs.before, runs.after
        self._entrants = runs.entrants
        self._then, self._now = Grading(before), Grading(after)
        self._earlier = _earlier_cases(before, after)
        judges = {run.seated and (run.seated.key, run.withholds_references) for run in self._runs}
        self._same_judge = len(judges) == 1 and None not in judges

    def differences(self) -> list[Differences]:
        graded = {new.label: self._pair(old, new) for old, new in self._entrants}
        changes = (self._now.differences(each.after, each.before) for each in graded.values())
        p_values = statistics.holm([statistics.sign_flip_p(change) for change in changes])
        return [
            Differences(
                shifts=[self._shift(paired, p_value)],
                gaps=list(self._left_out(name, paired)),
                flips=paired.flips,
                notes=list(_notes(paired)),
            )
            for (name, paired), p_value in zip(graded.items(), p_values, strict=True)
        ]

    def _pair(self, old: EntrantState, new: EntrantState) -> Paired:
        before: list[float | None] = []
        after: list[float | None] = []
        reused, flips, by_chance = 0, [], 0
        alike = entrant_setup(old.entrant, old.serving) == entrant_setup(new.entrant, new.serving)
        for earlier, case in zip(self._earlier, self._now.cases, strict=True):
            then = now = None
            is_for_judge = earlier and earlier.id in old.for_judge and case.id in new.for_judge
            if earlier and alike and _is_copy(old, earlier, new, case):
                reused += 1
            elif earlier and (self._same_judge or (case.checks and not is_for_judge)):
                then = self._then.unstarred_grade(old, earlier)
                now = self._now.unstarred_grade(new, case)
            before.append(None if now is None else then)
            after.append(None if then is None else now)
            if (
                earlier
                and {_passed(old, earlier), _passed(new, case)} == {False, True}
                and not is_for_judge
            ):
                if _is_draw(self._runs[0], old, earlier) or _is_draw(self._runs[1], new, case):
                    by_chance += 1
                else:
                    passes = bool(_passed(new, case))
                    flips.append(
                        Flip(case_id=case.id, prompt=prompt_start(case), passes_now=passes)
                    )
        return Paired(before, after, reused, tuple(flips), by_chance)

    def _shift(self, paired: Paired, p_value: float) -> Shift:
        cases = sum(grade is not None for grade in self._now.by_case(paired.after))
        if not cases:
            why = "No case was graded in both runs."
            return unknown("quality", "Its answers were reused." if paired.reused else why)
        old, new = (
            100 * statistics.mean(self._now.marks(g)) for g in (paired.before, paired.after)
        )
        change = (
            f"Quality went from {figures.points(old)} to {figures.points(new)} "
            f"on the {figures.counted(cases, 'case')} graded in both runs"
        )
        return moved("quality", old, new, new - old if p_value <= statistics.ALPHA else 0, change)

    def _left_out(self, name: str, paired: Paired) -> Iterator[str]:
        """Clauses on the answers of an entrant that were not compared."""
        if paired.reused:
            yield (
                f"{figures.counted(paired.reused, 'answer')} of {name} that "
                f"{'was' if paired.reused == 1 else 'were'} reused (--no-cache asks again)"
            )
        due = max(len(self._then.cases), len(self._now.cases))
        compared = sum(grade is not None for grade in paired.after)
        if missing := due - compared - paired.reused:
            changed = all(run.seated for run in self._runs) and not self._same_judge
            why = "with the same judge" if changed else "in both runs"
            yield f"{figures.counted(missing, 'case')} of {name} not graded {why}"


def _notes(paired: Paired) -> Iterator[str]:
    if paired.flips_by_chance:
        yield (
            f"{figures.counted(paired.flips_by_chance, 'case')} came out the other way. Batching "
            "on a GPU does that by chance, so none is listed; --slots 1 --no-cache repeats exactly."
        )


def _passed(state: EntrantState, case: Case) -> bool | None:
    grade = check_grade(state, case)
    return None if grade is None else grade == 1


def _is_copy(old: EntrantState, earlier: Case, new: EntrantState, case: Case) -> bool:
    one, two = old.answers.get(earlier.id), new.answers.get(case.id)
    if not (one and two and (one.reused or two.reused)):
        return False
    return (one.transcript.text, one.sample.tokens) == (two.transcript.text, two.sample.tokens)


def _is_draw(run: Run, state: EntrantState, case: Case) -> bool:
    """On a GPU, the answers in a batch change each other's arithmetic, and so their words."""
    serving = state.answer_serving or state.serving
    if not serving:
        return False
    has_gpu = not serving.local or bool(run.machine and run.machine.gpus)
    on_gpu = serving.residency.gpu_bytes > 0 if serving.residency else has_gpu
    answer = state.answers[case.id]
    return on_gpu and (answer.reused or (serving.slots > 1 and not answer.alone))


def _earlier_cases(before: Run, after: Run) -> Sequence[Case | None]:
    """For each of the later run's cases, the same one in the earlier run."""
    if not (before.suite and after.suite):
        return [None] * len(after.cases)
    hashes = before.planned.suite_hash, after.planned.suite_hash
    if hashes[0] == hashes[1] and len(before.suite.cases) == len(after.suite.cases):
        # By place, since sharing a run replaces its ids.
        return list(islice(chain(before.cases.values(), repeat(None)), len(after.cases)))
    # For the same reason, an edited suite's cases can be matched only if both have their text.
    intact = (before.suite.hash, after.suite.hash) == hashes
    known = {_content(before, case): case for case in before.cases.values()} if intact else {}
    return [known.get(_content(after, case)) for case in after.cases.values()]


def _content(run: Run, case: Case) -> tuple[str, int]:
    return case.model_dump_json(exclude={"id", "category"}), run.draws[case.id]
