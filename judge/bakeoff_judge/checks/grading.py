"""Grades an answer against its case's checks."""

import re
from collections.abc import Sequence

from bakeoff_judge.checks import spec
from bakeoff_judge.checks.base import Reply
from bakeoff_judge.checks.calls import calls_problem, describe_calls
from bakeoff_judge.checks.limits import MAX_ANSWER_CHARS, CannotGrade
from bakeoff_judge.checks.reading.lazy import lazy
from bakeoff_judge.grades import CheckResult
from bakeoff_judge.messages import ToolCall
from bakeoff_judge.suite import Case

_THINK_TAG = lazy(r"<(/?)(?:think|thinking)>", re.I)
_LEAST_ECHO_CHARS = 30


def grade_answer(case: Case, answer: str, calls: Sequence[ToolCall] = ()) -> CheckResult:
    """Fails if any check fails; else ungraded if any could not be run. Safe in any thread.

    `answer` is the text of the last reply, and `calls` are those of every step.
    """
    if not case.checks:
        return CheckResult(passed=None, reason="this case has no check; only a judge can grade it")
    reply = strip_thinking(answer)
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
    own_words = _without_echo(reply, case.prompt)
    ungraded = None
    for check in case.checks:
        if check.type != "tool_call" and not reply.strip():
            return _failure(check, f"no reply after {describe_calls(calls[-1:])}")
        if check.needs_own_words and not own_words.strip():
            return _failure(check, "only the prompt, repeated")
        try:
            if (found_instead := check.problem(Reply(reply, own_words, case.question))) is not None:
                return _failure(check, found_instead)
        except CannotGrade as error:
            ungraded = ungraded or CheckResult(passed=None, reason=str(error))
    demands = "; ".join(check.demand for check in case.checks)
    return ungraded or CheckResult(passed=True, reason=f"found {spec.shorten(demands, 300)}")


def strip_thinking(answer: str) -> str:
    """Without <think> blocks. One may be unclosed, or opened by the model's prompt template."""
    kept: list[str] = []
    start: int | None = 0
    for tag in _THINK_TAG.finditer(answer):
        if tag[1]:
            if start is not None:
                kept.clear()
            start = tag.end()
        elif start is not None:
            kept.append(answer[start : tag.start()])
            start = None
    return "".join(kept) + ("" if start is None else answer[start:])


def _without_echo(reply: str, prompt: str) -> str:
    """A prompt's facts often hold the value, so repeating it must not pass for an answer."""
    through_question = prompt[: max(map(prompt.rfind, "?？؟")) + 1]
    for echo in (prompt.strip(), through_question.strip()):
        # A very short prompt, such as "2 + 2", may be part of the working.
        if len(echo) >= _LEAST_ECHO_CHARS:
            reply = _without_near_copy(reply.replace(echo, "\n"), echo)
    return reply


def _without_near_copy(reply: str, echo: str) -> str:
    """Small models change a word or two, but start and end as the prompt does."""
    ending, slack = echo[-15:], len(echo) // 10
    at = reply.find(ending, len(echo) - len(ending) - slack, len(echo) + slack)
    return reply[at + len(ending) :] if at >= 0 and reply.startswith(echo[:8]) else reply


def _failure(check: spec.Check, found: str) -> CheckResult:
    return CheckResult(
        passed=False, reason=f"expected {check.demand}, found {spec.shorten(found, 300)}"
    )
