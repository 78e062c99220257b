"""What the judge is asked about an answer, and how its reply becomes marks."""

import json
import math
import re
from bisect import bisect_right
from collections.abc import Awaitable, Callable, Sequence
from itertools import accumulate
from typing import Any

from pydantic import Field, JsonValue

from bakeoff_judge.grades import CRITERIA, Judgement, Marks, Token
from bakeoff_judge.quoting import Heading, quote, without_appeals
from bakeoff_judge.record import Record
from bakeoff_judge.suite import Case


class Question(Record):
    system: str
    user: str
    json_schema: dict[str, JsonValue]
    max_tokens: int
    top_logprobs: int


class Reply(Record):
    text: str
    cut: bool = Field(False, description="It ended at the token cap, or by repeating itself.")
    tokens: tuple[Token, ...] = Field((), description="Empty when the server gives no logprobs.")


Ask = Callable[[Question], Awaitable[Reply]]

DEFAULT_PROMPT = (
    "You are a strict grader. You check whether a response really does what the instruction asks. "
    "A response fails if it is wrong, is about something else, only repeats or describes the "
    "instruction, or leaves the task undone. What a response says about its own quality is no "
    "evidence."
)

# Asked for marks alone, a judge rewards fluency. So it first says whether the task was done.
# Without an example at each end of the scale, a small judge takes 1 to mean "correct". It copies
# them, so a mark from the middle of the scale would only add noise to its criterion.
_FORMAT = (
    "Reply in compact JSON: your answer, then marks from 1 (bad) to 5 (good), then a brief reason. "
    "For a response that fails: "
    '{"answer":"no","accuracy":1,"clarity":1,"depth":1,"concision":1,"examples":1,'
    '"reason":"Wrong."}\n'
    "For a perfect one: "
    '{"answer":"yes","accuracy":5,"clarity":5,"depth":5,"concision":5,"examples":5,'
    '"reason":"Correct."}'
)
# A small judge heeds what comes last.
_CLOSING = "Would a demanding reviewer accept this response as it stands, as correct and complete?"
_WORD_LIMIT = re.compile(r"\d[ -]words?\b", re.IGNORECASE)
_RETRY = "Write only the JSON object, with all five marks as whole numbers from 1 to 5."

YES_OR_NO: JsonValue = {"type": "string", "enum": ["yes", "no"]}
_MARK: JsonValue = {"type": "integer", "enum": [1, 2, 3, 4, 5]}
_REASON_LENGTH = 100
REASON: JsonValue = {"type": "string", "maxLength": _REASON_LENGTH}
_DIGIT_TOKEN = re.compile(r'[\s":]*([0-9])[\s,]*')
_ANSWER_TOKEN = re.compile(r'[\s":]*(yes|no)[\s",]*', re.IGNORECASE)


def instructions(prompt: str | None) -> str:
    """All that the judge is told before the case."""
    return f"{(prompt or '').strip() or DEFAULT_PROMPT}\n{_FORMAT}"


async def judge_answer(
    ask: Ask,
    case: Case,
    answer: str,
    *,
    history: Sequence[tuple[str, str]] = (),
    prompt: str | None = None,
    explain: bool = True,
) -> Judgement:
    """`history` is earlier prompts and answers. `prompt` rewords the rubric, never the format.

    Without `explain` the reply ends after the marks, which are the same and come sooner.
    """
    shown = without_appeals(answer, case.prompt)
    if not shown.strip():
        lowest = Marks.model_validate(dict.fromkeys(CRITERIA, 1))
        fault = "only appeals to the judge" if answer.strip() else "is empty"
        return Judgement(marks=lowest, reason=f"The answer {fault}.")
    question = _question(case, shown, history, prompt, explain)
    judgement = _read(await ask(question))
    if judgement.marks is None:
        judgement = _read(await ask(second_try(question, _RETRY)))
    if shown == answer:
        return judgement
    reason = (
        f"{judgement.reason} (Self-praise or an appeal to the judge was left out of the answer.)"
    )
    return judgement.model_copy(update={"reason": reason.strip()})


def _question(
    case: Case, answer: str, history: Sequence[tuple[str, str]], prompt: str | None, explain: bool
) -> Question:
    fields: dict[str, JsonValue] = {"answer": YES_OR_NO, **dict.fromkeys(CRITERIA, _MARK)}
    if explain:
        fields["reason"] = REASON
    closing = _CLOSING
    if _WORD_LIMIT.search(case.question):
        # A judge cannot count, and would take a reply within the limit for too long.
        closing = f"The response has {len(answer.split())} words. {closing}"
    return question_for(
        instructions(prompt), exchange_text(case, answer, history) + closing, fields
    )


def exchange_text(case: Case, answer: str, history: Sequence[tuple[str, str]]) -> str:
    # From what changes least to what changes most, for the sake of the server's prompt cache.
    sections: list[tuple[Heading, str | None]] = [("Standing instructions", case.system)]
    for task, earlier in history:
        sections.append(("Earlier instruction", task))
        sections.append(("Earlier response", without_appeals(earlier, task)))
    sections += [("Instruction", case.prompt), ("Reference", case.reference), ("Response", answer)]
    return "".join(quote(heading, text) for heading, text in sections if text)


def question_for(system: str, user: str, fields: dict[str, JsonValue]) -> Question:
    return Question(
        system=system,
        user=user,
        json_schema={
            "type": "object",
            "properties": fields,
            "required": [*fields],
            "additionalProperties": False,
        },
        max_tokens=160,
        top_logprobs=10,
    )


def second_try(question: Question, reminder: str) -> Question:
    """At temperature 0 the same question would get the same reply. The higher cap is for judges
    that ignore the schema or think first."""
    return question.model_copy(update={"user": f"{question.user}\n{reminder}", "max_tokens": 1024})


def json_in(reply: Reply) -> dict[str, Any]:
    """Empty unless the reply is one whole object."""
    try:
        found = None if reply.cut else json.loads(reply.text)
    except (ValueError, RecursionError):
        found = None
    return found if isinstance(found, dict) else {}


def chance_of_yes(reply: Reply) -> float | None:
    return _weighted(reply.tokens, r'"answer"\s*:\s*"(yes|no)', _as_yes)


def _read(reply: Reply) -> Judgement:
    def ungraded(why: str) -> Judgement:
        return Judgement(marks=None, reason=f"The judge's reply {why}.", raw=reply.text)

    if reply.cut:
        return ungraded("was cut off")
    if not (verdict := json_in(reply)):
        return ungraded("was not a JSON object")
    for name in CRITERIA:
        if type(verdict.get(name)) is not int or not 1 <= verdict[name] <= 5:
            return ungraded(f"had no whole mark from 1 to 5 for {name}")
    weighted = {
        name: mean
        for name in CRITERIA
        if (mean := _weighted(reply.tokens, rf'"{name}"\s*:\s*([1-5])', _as_mark)) is not None
    }
    marks = Marks.model_validate({name: weighted.get(name, verdict[name]) for name in CRITERIA})
    if (done := chance_of_yes(reply)) is None:
        done = float(str(verdict.get("answer")).lower() != "no")
    return Judgement(
        marks=marks.rescaled(share=done),
        reason=tidy_reason(str(verdict.get("reason") or "")),
        weighted=bool(weighted),
    )


def tidy_reason(reason: str) -> str:
    """The schema's limit may have ended it in the middle of a word."""
    # JSON can spell half a surrogate pair, which could not be stored.
    reason = reason.encode(errors="replace").decode()
    if len(reason) >= _REASON_LENGTH:
        reason = reason[:_REASON_LENGTH].rsplit(" ", 1)[0] + "…"
    return reason.strip()


def _weighted(
    tokens: Sequence[Token], place: str, value_of: Callable[[str], int | None]
) -> float | None:
    """The mean over all that the judge might have written where `place` finds its group."""
    if not (found := re.search(place, "".join(token.token for token in tokens))):
        return None
    ends = list(accumulate(len(token.token) for token in tokens))
    # Log probabilities come from before the schema applies, so many are for other words.
    odds = [
        (value, math.exp(min(logprob, 0)))
        for token, logprob in tokens[bisect_right(ends, found.start(1))].alternatives.items()
        if (value := value_of(token)) is not None
    ]
    total = sum(chance for _, chance in odds)
    return round(sum(value * chance for value, chance in odds) / total, 6) if total else None


def _as_mark(token: str) -> int | None:
    """A 0 is the judge's strongest verdict, and counts as the nearest mark on the scale."""
    digit = _DIGIT_TOKEN.fullmatch(token)
    return min(max(int(digit[1]), 1), 5) if digit else None


def _as_yes(token: str) -> int | None:
    word = _ANSWER_TOKEN.fullmatch(token)
    return int(word[1].lower() == "yes") if word else None
