"""The two things that a judge does with an answer: mark it, or settle its undecided checks."""

from dataclasses import dataclass
from typing import ClassVar, Protocol, TypeVar

from bakeoff_judge.checks.spec import RubricCheck
from bakeoff_judge.grades import CheckResult, Judgement
from bakeoff_judge.record import Record
from bakeoff_judge.rubric import Ask, judge_answer
from bakeoff_judge.settling import settle
from bakeoff_judge.suite import Case

V = TypeVar("V", bound=Record)


@dataclass(frozen=True)
class Shown:
    """An answer as the judge sees it."""

    case: Case
    text: str
    history: tuple[tuple[str, str], ...]

    @property
    def texts(self) -> list[str | None]:
        case, earlier = self.case, (text for turn in self.history for text in turn)
        return [case.system, case.prompt, case.reference, self.text, *earlier]


class Task(Protocol[V]):
    @property
    def shown(self) -> Shown: ...

    @property
    def verdict_type(self) -> type[V]: ...

    @property
    def texts(self) -> list[str | None]:
        """All that its longest question quotes."""

    @property
    def identity(self) -> list[object]:
        """All that its verdict depends on, beside the judge."""

    async def carry_out(self, ask: Ask, prompt: str | None) -> V: ...

    def undone(self, reason: str) -> V: ...

    def is_done(self, verdict: V) -> bool: ...


@dataclass(frozen=True)
class ToMark:
    verdict_type: ClassVar = Judgement

    shown: Shown
    explain: bool

    @property
    def texts(self) -> list[str | None]:
        return self.shown.texts

    @property
    def identity(self) -> list[object]:
        return [self.texts, self.explain]

    async def carry_out(self, ask: Ask, prompt: str | None) -> Judgement:
        shown = self.shown
        return await judge_answer(
            ask, shown.case, shown.text, history=shown.history, prompt=prompt, explain=self.explain
        )

    def undone(self, reason: str) -> Judgement:
        return Judgement(marks=None, reason=reason)

    def is_done(self, verdict: Judgement) -> bool:
        return verdict.marks is not None


@dataclass(frozen=True)
class ToSettle:
    """`undecided` is what the rules made of the answer."""

    verdict_type: ClassVar = CheckResult

    shown: Shown
    undecided: CheckResult

    @property
    def texts(self) -> list[str | None]:
        rubrics = [c.value for c in self.shown.case.checks if isinstance(c, RubricCheck)]
        return [*self.shown.texts, max(rubrics, key=len, default=None)]

    @property
    def identity(self) -> list[object]:
        checks = [check.model_dump(mode="json") for check in self.shown.case.checks]
        return [self.shown.texts, checks, self.undecided.model_dump(mode="json")]

    async def carry_out(self, ask: Ask, prompt: str | None) -> CheckResult:
        shown = self.shown
        return await settle(ask, shown.case, shown.text, self.undecided, shown.history)

    def undone(self, reason: str) -> CheckResult:
        reason = f"{self.undecided.reason}. {reason}"
        return self.undecided.model_copy(update={"reason": reason, "by_judge": True})

    def is_done(self, verdict: CheckResult) -> bool:
        return verdict.passed is not None
