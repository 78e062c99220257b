"""Getting the judge's verdicts on a list of answers: remembered ones first, then a slot a case."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from itertools import groupby
from time import monotonic
from typing import Any

from bakeoff.engine.judge_requests import UnansweredError
from bakeoff.engine.judge_tasks import Task, V
from bakeoff.engine.served_judge import ServedJudge
from bakeoff.records.errors import OutsideError
from bakeoff.serving.journal import Journal
from bakeoff.serving.live import JUDGE
from bakeoff.serving.resources import Resources
from bakeoff.serving.served_model import MAX_FAILURES_IN_A_ROW
from bakeoff.serving.tasks import together
from bakeoff_judge.record import digest
from bakeoff_judge.rubric import Ask

# Told an answer's place in the list, its verdict, and whether that was reused.
OnVerdict = Callable[[int, V, bool], Awaitable[None]]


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
        self._remembered: dict[str, Any] = {}
        self._ask: Ask | None = None
        self._cases = 0
        self._failed_in_a_row: list[str] = []

    async def prepare(self, tasks: Sequence[Task[Any]], pairs: int, done: int) -> None:
        """Loads the judge if any of these, or a pair of its audit, has to be asked."""
        self._cases = len({task.shown.case.id for task in tasks})
        keys = [self._key(task) for task in tasks]
        for key, task in zip(keys, tasks, strict=True):
            if self._cache and (found := await self._cache.get(key, task.verdict_type)):
                self._remembered[key] = found
        fresh = pairs + sum(key not in self._remembered for key in keys)
        self._journal.live.expect(JUDGE, (total := done + pairs + len(keys)) - fresh, total)
        self._ask = await self._judge.asker(fresh) if fresh else None

    async def mark(self, tasks: Sequence[Task[V]], on_verdict: OnVerdict[V]) -> None:
        fresh = []
        for place, task in enumerate(tasks):
            if found := self._remembered.get(self._key(task)):
                await on_verdict(place, found, True)
            else:
                fresh.append(place)

        async def work_through(piles: Iterator[list[int]]) -> None:
            for pile in piles:
                for place in pile:
                    await on_verdict(place, await self._verdict(tasks[place]), False)

        # A slot that marks all the answers to a case reads the case only once.
        slots = self._judge.model.serving.slots
        by_case = [list(pile) for _, pile in groupby(fresh, key=lambda n: tasks[n].shown.case.id)]
        piles = iter(by_case if len(by_case) >= slots else [[place] for place in fresh])
        await together(work_through(piles) for _ in range(slots))

    async def _verdict(self, task: Task[V]) -> V:
        assert self._ask
        if self._deadline and monotonic() > self._deadline:
            raise OutsideError("The time budget ran out before it had marked every answer.")
        try:
            verdict = await task.carry_out(self._ask, self._judge.prompt)
        except UnansweredError as error:
            failed = self._failed_in_a_row
            failed += [] if error.failure.is_about_prompt else [task.shown.case.id]
            # Failing on all the answers to one case may be that case's doing.
            spread = len(set(failed)) >= min(2, self._cases)
            hopeless = spread and len(failed) >= MAX_FAILURES_IN_A_ROW
            if hopeless or await self._judge.model.is_lost(error.failure):
                raise
            verdict = task.undone(f"The judge did not reply. {error}")
        else:
            self._failed_in_a_row.clear()
        self._journal.live.advance(JUDGE)
        if task.is_done(verdict) and self._cache:
            await self._cache.put(self._key(task), verdict, self._journal.run.id)
        return verdict

    def _key(self, task: Task[Any]) -> str:
        return digest([self._judge.cache_key, *task.identity])
