"""Getting the judge's verdicts on a list of answers: remembered ones first, then a slot a case."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from itertools import groupby
from time import monotonic
from typing import NamedTuple

from bakeoff.engine.judge_requests import UnansweredError
from bakeoff.engine.served_judge import ServedJudge
from bakeoff.records.errors import OutsideError
from bakeoff.serving.journal import Journal
from bakeoff.serving.live import JUDGE
from bakeoff.serving.resources import Resources
from bakeoff.serving.served_model import MAX_FAILURES_IN_A_ROW
from bakeoff.serving.tasks import together
from bakeoff_judge.grades import Judgement
from bakeoff_judge.record import digest
from bakeoff_judge.rubric import Ask, judge_answer
from bakeoff_judge.suite import Case

# Told an answer's place in the list, its verdict, and whether that was reused.
OnVerdict = Callable[[int, Judgement, bool], Awaitable[None]]


class Asked(NamedTuple):
    case: Case
    text: str
    history: tuple[tuple[str, str], ...]
    explain: bool

    @property
    def texts(self) -> list[str | None]:
        case, earlier = self.case, (text for turn in self.history for text in turn)
        return [case.system, case.prompt, case.reference, self.text, *earlier]


class Marking:
    def __init__(
        self,
        resources: Resources,
        journal: Journal,
        served_judge: ServedJudge,
        deadline: float | None,
    ) -> None:
        self._cache = (
            resources.store.cache if served_judge.known and journal.run.plan.cache else None
        )
        self._journal = journal
        self._judge = served_judge
        self._deadline = deadline
        self._remembered: dict[str, Judgement] = {}
        self._ask: Ask | None = None
        self._cases = 0
        self._failed_in_a_row: list[str] = []

    async def prepare(self, answers: Sequence[Asked], pairs: int, done: int) -> None:
        """Loads the judge if any of these, or a pair of its audit, has to be asked."""
        self._cases = len({answer.case.id for answer in answers})
        keys = [self._key(answer) for answer in answers]
        for key in keys:
            if self._cache and (found := await self._cache.get(key, Judgement)):
                self._remembered[key] = found
        fresh = pairs + sum(key not in self._remembered for key in keys)
        self._journal.live.expect(JUDGE, (total := done + pairs + len(keys)) - fresh, total)
        self._ask = await self._judge.asker(fresh) if fresh else None

    async def mark(self, answers: Sequence[Asked], on_verdict: OnVerdict) -> None:
        fresh = []
        for place, answer in enumerate(answers):
            if found := self._remembered.get(self._key(answer)):
                await on_verdict(place, found, True)
            else:
                fresh.append(place)

        async def work_through(piles: Iterator[list[int]]) -> None:
            for pile in piles:
                for place in pile:
                    await on_verdict(place, await self._verdict(answers[place]), False)

        # A slot that marks all the answers to a case reads the case only once.
        slots = self._judge.model.serving.slots
        by_case = [list(pile) for _, pile in groupby(fresh, key=lambda n: answers[n].case.id)]
        piles = iter(by_case if len(by_case) >= slots else [[place] for place in fresh])
        await together(work_through(piles) for _ in range(slots))

    async def _verdict(self, answer: Asked) -> Judgement:
        assert self._ask
        if self._deadline and monotonic() > self._deadline:
            raise OutsideError("The time budget ran out before it had marked every answer.")
        try:
            judgement = await judge_answer(
                self._ask,
                answer.case,
                answer.text,
                history=answer.history,
                prompt=self._judge.prompt,
                explain=answer.explain,
            )
        except UnansweredError as error:
            failed = self._failed_in_a_row
            failed += [] if error.failure.is_about_prompt else [answer.case.id]
            # Failing on all the answers to one case may be that case's doing.
            spread = len(set(failed)) >= min(2, self._cases)
            hopeless = spread and len(failed) >= MAX_FAILURES_IN_A_ROW
            if hopeless or await self._judge.model.is_lost(error.failure):
                raise
            judgement = Judgement(marks=None, reason=f"The judge did not reply. {error}")
        else:
            self._failed_in_a_row.clear()
        self._journal.live.advance(JUDGE)
        if judgement.marks and self._cache:
            await self._cache.put(self._key(answer), judgement, self._journal.run.id)
        return judgement

    def _key(self, answer: Asked) -> str:
        return digest([self._judge.cache_key, answer.texts, answer.explain])
