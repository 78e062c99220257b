"""Today's graders on a stored answer."""

from collections.abc import Iterator

from bakeoff.records.events import Checked
from bakeoff.records.run import EntrantState, Run
from bakeoff_judge.checks.grading import GRADERS_VERSION, grade_answer
from bakeoff_judge.checks.spec import NOT_SHARED
from bakeoff_judge.checks.user_grader import Grader
from bakeoff_judge.grades import CheckResult
from bakeoff_judge.suite import Case


def check(state: EntrantState, case: Case, grader: Grader | None) -> Checked:
    transcript = state.answers[case.id].transcript
    try:
        result = grade_answer(case, transcript.sample.text, transcript.tool_calls, grader)
    except Exception as error:  # noqa: BLE001 - one odd answer must not end a night's run.
        result = CheckResult(passed=None, reason=f"The check broke on this answer: {error!r}.")
    return Checked(entrant=state.label, case_id=case.id, result=result, graders=GRADERS_VERSION)


def checked_again(run: Run, grader: Grader | None = None) -> Iterator[Checked]:
    """Of the results that are older or undecided. No verdict gives way to "ungraded"."""
    for state in run.entrants.values():
        for case_id, old in state.checks.items():
            is_current = state.graders[case_id] >= GRADERS_VERSION
            if (is_current and old.passed is not None) or not _has_text(state, case_id):
                continue
            new = check(state, run.cases[case_id], grader)
            is_news = not is_current or new.result.for_judge != old.for_judge
            if new.result.passed is not None or (old.passed is None and is_news):
                yield new


def _has_text(state: EntrantState, case_id: str) -> bool:
    answer = state.answers.get(case_id)
    return answer is not None and NOT_SHARED not in answer.transcript.text
