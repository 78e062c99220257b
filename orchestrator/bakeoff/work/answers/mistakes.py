"""Counts an entrant's check results by field and by label."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from bakeoff.records.mistakes import Confusion, FieldScore, LabelScore
from bakeoff.records.report import Caution, EntrantReport
from bakeoff.records.run import Run
from bakeoff_judge.across_cases import MAX_LABELS
from bakeoff_judge.checks.limits import MAX_FIELDS
from bakeoff_judge.checks.reading.options import fold, truth_of
from bakeoff_judge.checks.spec import ChoiceCheck
from bakeoff_judge.grades import CheckResult
from bakeoff_judge.suite import Case

# Fewer misses than this may be chance.
_LEAST_MISSES = 3
_MOST_NAMED = 3


class Mistakes:
    def __init__(self, run: Run) -> None:
        self._run = run
        # Each case of a built-in suite has fields and options of its own.
        self._cases = () if not run.suite or run.suite.built_in else tuple(run.cases.values())
        self._names: dict[str, str] = {}
        checks = {case.id: check for case in self._cases if (check := _label_check(case))}
        self._wanted = {case_id: self._name(check.value) for case_id, check in checks.items()}
        self._tasks = self._label_tasks(checks.values())

    def added_to(self, entrant: EntrantReport) -> EntrantReport:
        state = self._run.entrants[entrant.name]
        results = {
            case.id: result
            for case in self._cases
            if (result := state.checks.get(case.id))
            if result.passed is not None and state.has_answer(case.id)
        }
        confusions = tuple(self._confusions(results))
        return entrant.model_copy(
            update={
                "fields": _field_scores(results.values()),
                "confusions": confusions,
                "warnings": (*entrant.warnings, *_missed_labels(confusions)),
            }
        )

    def _name(self, label: str) -> str:
        """One spelling for each label: the first that the suite has."""
        truth = truth_of(label)
        return self._names.setdefault(fold(label) if truth is None else f"={truth}", label)

    def _label_tasks(self, checks: Iterable[ChoiceCheck]) -> list[list[str]]:
        """Labels are one task if cases offer them together, and each is the key twice or so."""
        tasks: list[set[str]] = []
        offers = dict.fromkeys((check.value, *(check.options or ("yes", "no"))) for check in checks)
        keys = Counter(self._wanted.values())
        for offer in offers:
            labels = {name for name in map(self._name, offer) if keys[name] > 1}
            joined = labels.union(*(task for task in tasks if task & labels))
            tasks = [task for task in tasks if not task & labels] + [joined] * bool(joined)
            if len(tasks) > MAX_LABELS:
                return []
        rare = defaultdict[str, set[str]](set)
        for offer in offers:
            if keys[own := self._name(offer[0])] == 1:
                for rival in map(self._name, offer):
                    rare[rival].add(own)
        whole = (task.union(*(rare[name] for name in task)) for task in tasks)
        return sorted(sorted(task, key=fold) for task in whole if 2 <= len(task) <= MAX_LABELS)

    def _confusions(self, results: dict[str, CheckResult]) -> Iterator[Confusion]:
        given = defaultdict[str, Counter[str]](Counter)
        for case_id, label in self._wanted.items():
            if (result := results.get(case_id)) and result.chosen is not None:
                given[label][result.chosen and self._name(result.chosen)] += 1
        for task in self._tasks:
            if rows := tuple(_label_score(name, given[name]) for name in task if given[name]):
                yield Confusion(labels=rows)


def _label_check(case: Case) -> ChoiceCheck | None:
    choices = (check for check in case.checks if isinstance(check, ChoiceCheck))
    return next((check for check in choices if check.is_among_labels), None)


def _label_score(name: str, given: Counter[str]) -> LabelScore:
    return LabelScore(
        name=name,
        recall=100 * given[name] / given.total(),
        graded=given.total(),
        given={label: times for label, times in given.most_common() if label},
        unlabelled=given[""],
    )


def _field_scores(results: Iterable[CheckResult]) -> tuple[FieldScore, ...]:
    """Of the fields that recur."""
    tally = defaultdict[str, list[bool]](list)
    for result in results:
        for name, is_right in (result.fields or {}).items():
            tally[name].append(is_right)
    return tuple(
        FieldScore(name=name, score=100 * sum(rights) / len(rights), graded=len(rights))
        for name, rights in tally.items()
        if len(rights) > 1
    )[:MAX_FIELDS]


def _missed_labels(confusions: Iterable[Confusion]) -> Iterator[Caution]:
    missed = [
        label
        for confusion in confusions
        for label in confusion.labels
        if label.recall < 50 and label.graded - label.given.get(label.name, 0) >= _LEAST_MISSES
    ]
    if not missed:
        return
    missed.sort(key=lambda label: label.recall)
    named = [_misses(label) for label in missed[:_MOST_NAMED]]
    more = [f"{len(missed) - _MOST_NAMED} more"] * (len(missed) > _MOST_NAMED)
    yield Caution(
        code="missed_label",
        message=f"It mostly misses {' and '.join(named + more)}.",
        fix="Say in the prompt what each label covers, or choose an entrant that finds it.",
    )


def _misses(label: LabelScore) -> str:
    right = label.given.get(label.name, 0)
    other, times = next(iter(label.given.items()), ("", 0))
    instead = f", {times} taken for '{other}'" if times > right else ""
    return f"'{label.name}' ({right} of {label.graded} right{instead})"
