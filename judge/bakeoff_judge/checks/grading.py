"""Grades an answer against its case's checks."""

from collections.abc import Sequence
from functools import partial

from bakeoff_judge.checks.base import Finding, Reply, shorten
from bakeoff_judge.checks.calls import calls_problem, describe_calls
from bakeoff_judge.checks.limits import MAX_ANSWER_CHARS, CannotGrade, NeedsJudge, Unsure
from bakeoff_judge.checks.reading.own_words import own_words
from bakeoff_judge.checks.reading.thinking import strip_thinking
from bakeoff_judge.checks.spec import Check
from bakeoff_judge.checks.user_grader import Grader
from bakeoff_judge.grades import CheckResult
from bakeoff_judge.messages import ToolCall
from bakeoff_judge.suite import Case

# Goes up with each release in which some answer is graded otherwise.
GRADERS_VERSION = 2


def grade_answer(
    case: Case, answer: str, calls: Sequence[ToolCall] = (), grader: Grader | None = None
) -> CheckResult:
    """Fails if any check fails; else ungraded if any could not be run. Safe in any thread.

    `answer` is the text of the last reply, and `calls` are those of every step.
    """
    if not case.checks:
        return CheckResult(passed=None, reason="this case has no check; only a judge can grade it")
    reply = strip_thinking(answer, case.question)
    if not reply.strip() and not calls:
        found = "only thinking" if answer.strip() else "an empty answer"
        return _failure(case.checks[0], found)
    if len(reply) > MAX_ANSWER_CHARS:
        return CheckResult(
            passed=None, reason=f"the answer is over {MAX_ANSWER_CHARS:,} characters"
        )
    # A lone surrogate, which JSON can carry, could be neither stored nor sent to the sandbox.
    reply = reply.encode(errors="replace").decode()
    if wrong_call := calls_problem(case, reply, calls):
        return _failure(*wrong_call)
    ask = partial(grader.finding, case, reply.strip()) if grader else None
    return _graded(case, Reply(reply, own_words(reply, case.prompt), case.question, ask), calls)


def _graded(case: Case, reply: Reply, calls: Sequence[ToolCall]) -> CheckResult:
    findings: list[tuple[Check, Finding]] = []
    errors: dict[int, CannotGrade] = {}
    for place, check in enumerate(case.checks):
        try:
            finding = _finding(check, reply, calls)
        except CannotGrade as error:
            errors[place] = error
            continue
        findings.append((check, finding))
        if finding.problem is not None and not finding.credit:
            break
    result = _result(findings)
    if result.passed:
        return _undecided(result, errors) if errors else result
    # The rubric is not asked of a failed answer, which must not outrank one that fails it alone.
    return result.model_copy(update={"credit": None}) if case.has_rubric else result


def _undecided(rest: CheckResult, errors: dict[int, CannotGrade]) -> CheckResult:
    """A judge's help gives a grade only where it can decide every check that is left."""
    if stuck := [each for each in errors.values() if not isinstance(each, Unsure | NeedsJudge)]:
        return CheckResult(passed=None, reason=str(stuck[0]))
    first = min(errors.values(), key=lambda each: isinstance(each, NeedsJudge))
    unsure = isinstance(first, Unsure)
    changes = {"reason": "unsure: " * unsure + str(first), "unsure": unsure}
    return rest.model_copy(update={"passed": None, "for_judge": tuple(errors), **changes})


def _finding(check: Check, reply: Reply, calls: Sequence[ToolCall]) -> Finding:
    if check.type not in ("tool_call", "rubric") and not reply.text.strip():
        return check.missed(f"no reply after {describe_calls(calls[-1:])}")
    if check.needs_own_words and not reply.own_words.strip():
        return check.missed("only the prompt, repeated")
    return check.examine(reply)


def _result(findings: list[tuple[Check, Finding]]) -> CheckResult:
    """An answer earns what its worst check gives it."""
    failures = [(f.credit or 0, check, f.problem) for check, f in findings if f.problem is not None]
    if failures:
        credit, check, problem = min(failures, key=lambda failure: failure[0])
        reason = f"expected {check.demand}, found {shorten(problem, 300)}"
    else:
        credit, reason = 0, f"found {shorten('; '.join(c.demand for c, _ in findings), 300)}"
    return CheckResult(
        passed=not failures,
        reason=reason,
        credit=credit or None,
        fields=next((f.fields for _, f in findings if f.fields), None),
        chosen=next((f.chosen for _, f in findings if f.chosen is not None), None),
    )


def _failure(check: Check, found: str) -> CheckResult:
    return _result([(check, check.missed(found))])
