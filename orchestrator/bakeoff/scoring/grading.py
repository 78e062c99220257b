"""Each answer's grade as it counts, and the weight of each case."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, pairwise
from statistics import fmean

from bakeoff.records.run import EntrantState, Run
from bakeoff.scoring.formulas import MIN_GRADED, category_weights
from bakeoff.scoring.judge_standing import why_marks_do_not_count
from bakeoff.scoring.statistics import Mark
from bakeoff_judge.suite import Case

# A checked case's category, or None for an open case. Cases in one group weigh the same.
Group = str | None
# From 0 to 1, one per answer in the order of `Run.cases`; None where there is no grade.
Grades = Sequence[float | None]


def star_grade(stars: int) -> float:
    return (stars - 1) / 4


def is_unsure(state: EntrantState, case: Case) -> bool:
    result = state.checks.get(case.id)
    return bool(result and result.unsure) and not case.has_rubric


def check_grade(state: EntrantState, case: Case) -> float | None:
    """An unsure answer earns nothing: left out, it would reward a model for hedging."""
    result = state.checks.get(case.id)
    if result is None or not state.has_answer(case.id):
        return None
    if result.passed is None:
        return 0 if is_unsure(state, case) else None
    return result.credit or float(result.passed)


def judge_grade(state: EntrantState, case: Case) -> float | None:
    judgement = state.judgements.get(case.id)
    if judgement is None or judgement.marks is None or not state.has_answer(case.id):
        return None
    return judgement.marks.score / 100


def with_stars(grade: float | None, stars: int) -> float:
    return star_grade(stars) if grade is None else (grade + star_grade(stars)) / 2


class Grading:
    def __init__(self, run: Run) -> None:
        self.cases = list(run.cases.values())
        self.groups: list[Group] = [case.category if case.checks else None for case in self.cases]
        self.suite_size = len(self.cases) // run.plan.repeat
        self.categories = _weights_of(self.groups)
        sizes = [part.cases for part in run.suite.parts] if run.suite else []
        self._parts = [
            slice(*ends) for ends in pairwise([0, *accumulate(sizes or [self.suite_size])])
        ]
        self.judge_left_out = why_marks_do_not_count(run)
        rubrics_wait = any(map(run.rubrics_due, run.entrants.values()))
        # A rubric's case goes whole: the answers that failed another check would be all its grades.
        self._unjudged = {
            case.id
            for case in self.cases
            if self.judge_left_out and (not case.checks or (case.has_rubric and rubrics_wait))
        }
        # Without the judge, stars alone can grade such a case, but only for all entrants alike.
        self.left_out = {name for name in self._unjudged if not _all_starred(run, name)}
        self.has_checks = any(case.checks and case.id not in self._unjudged for case in self.cases)
        # Nor may a few starred cases stand for a whole suite.
        if not self.has_checks and len(self.left_out) > (1 - MIN_GRADED) * len(self.cases) + 1e-9:
            self.left_out = set(run.cases)
        self.grades: dict[str, Grades] = {
            label: [self._grade(state, case) for case in self.cases]
            for label, state in run.entrants.items()
        }

    def unstarred_grade(self, state: EntrantState, case: Case) -> float | None:
        if case.id in self._unjudged:
            return None
        return check_grade(state, case) if case.checks else judge_grade(state, case)

    def check_grades(self, state: EntrantState) -> Grades:
        return [self.unstarred_grade(state, case) if case.checks else None for case in self.cases]

    def with_right(self, grades: Grades, case_ids: Iterable[str]) -> Grades:
        """Had the answers to these cases come out right."""
        right, pairs = set(case_ids), zip(self.cases, grades, strict=True)
        return [1 if case.id in right else grade for case, grade in pairs]

    def starred_alone(self) -> bool:
        """Whether stars stand in for the judge on some case."""
        return len(self.left_out) < len(self._unjudged)

    def weights(self, sizes: Mapping[Group, int], part: slice | None = None) -> dict[Group, float]:
        """The weight of one case of each group, given how many of each are graded."""
        categories = _weights_of(self.groups[part]) if part else self.categories
        total = sum(sizes.values())
        checked_share = (total - sizes.get(None, 0)) / max(total, 1)
        present = sum(categories[group] for group in sizes if group is not None)
        return {
            group: 1 / total
            if group is None
            else checked_share * categories[group] / present / size
            for group, size in sizes.items()
        }

    def by_case(self, grades: Grades) -> Grades:
        """Repeats of a case are one case, with their mean grade."""
        if len(grades) == self.suite_size:
            return grades
        repeats = (
            [grade for grade in grades[place :: self.suite_size] if grade is not None]
            for place in range(self.suite_size)
        )
        return [fmean(known) if known else None for known in repeats]

    def marks(self, grades: Grades) -> list[Mark]:
        return self.differences(grades, [0] * len(grades))

    def differences(self, first: Grades, second: Grades) -> list[Mark]:
        """On the cases graded for both, weighted as if there were no others. Suites weigh alike."""
        first, second = self.by_case(first), self.by_case(second)
        parts = [marks for part in self._parts if (marks := self._within(part, first, second))]
        return [Mark(value, weight / len(parts), n) for part in parts for value, weight, n in part]

    def _within(self, part: slice, first: Grades, second: Grades) -> list[Mark]:
        tally = Counter(zip(self.groups[part], first[part], second[part], strict=True))
        paired = [
            (group, one - other, cases)
            for (group, one, other), cases in tally.items()
            if one is not None and other is not None
        ]
        sizes: Counter[Group] = Counter()
        for group, _, cases in paired:
            sizes[group] += cases
        weights = self.weights(sizes, part)
        return [Mark(value, weights[group], cases) for group, value, cases in paired]

    def _grade(self, state: EntrantState, case: Case) -> float | None:
        grade = self.unstarred_grade(state, case)
        if case.id in state.stars and case.id not in self.left_out and state.has_answer(case.id):
            return with_stars(grade, state.stars[case.id])
        return grade


def _weights_of(groups: Sequence[Group]) -> dict[str, float]:
    return category_weights([group for group in dict.fromkeys(groups) if group is not None])


def _all_starred(run: Run, case_id: str) -> bool:
    starred = [
        case_id in state.stars for state in run.entrants.values() if state.has_answer(case_id)
    ]
    return bool(starred) and all(starred)
