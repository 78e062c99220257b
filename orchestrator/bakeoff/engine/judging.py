"""The judge's part of a run, which starts when every entrant is gone."""

from collections.abc import Iterator
from itertools import groupby
from time import monotonic

from bakeoff.engine.asking import UnansweredError
from bakeoff.engine.bench import Bench
from bakeoff.engine.chair import Chair, judge_seat
from bakeoff.engine.conversation import history
from bakeoff.engine.journal import Journal
from bakeoff.engine.lifecycle import requeue
from bakeoff.engine.live import JUDGE
from bakeoff.engine.seat import MAX_FAILURES_IN_A_ROW
from bakeoff.engine.supplies import Confirm, Supplies, with_demo_store
from bakeoff.engine.tasks import together
from bakeoff.records.errors import BakeoffError, InputError
from bakeoff.records.events import Judged, JudgeSeated, Released
from bakeoff.records.plan import Entrant, Judge
from bakeoff.records.settings import Settings
from bakeoff.scoring.run import EntrantState, Run
from bakeoff.store.database import Store
from bakeoff.telemetry.machine import describe_machine
from bakeoff_judge.audit import built_in_pairs
from bakeoff_judge.grades import Judgement
from bakeoff_judge.record import digest
from bakeoff_judge.rubric import Ask, judge_answer
from bakeoff_judge.suite import Case

SHORT_CHECK = "the short built-in set"

_Answer = tuple[EntrantState, Case]


class Judging:
    def __init__(
        self, bench: Bench, journal: Journal, judge: Judge, deadline: float | None
    ) -> None:
        self._bench = bench
        self._journal = journal
        self._run = journal.run
        self._judge = judge
        self._deadline = deadline
        self._failures_in_a_row = 0

    async def hold(self, supplies: Supplies, entrant: Entrant) -> None:
        answers = _judgeable(self._run, self._judge)
        if not answers or not (self._run.judge_only or self._unmarked(answers)):
            return
        self._journal.live.stage(JUDGE, "loading")
        texts = [self._texts(state, case) for state, case in answers]
        seat = await judge_seat(self._bench, supplies, entrant, self._run.id, self._judge, texts)
        try:
            await seat.open()
            await self._mark_all(
                Chair(self._bench, seat, self._judge, self._run.plan.slots), answers
            )
        except UnansweredError as error:
            raise BakeoffError(await seat.explain(str(error))) from error
        finally:
            await seat.close()
            await self._journal.record(Released(entrant=None))

    async def _mark_all(self, chair: Chair, answers: list[_Answer]) -> None:
        run, live = self._run, self._journal.live
        same_judge = run.seated is not None and run.seated.key == chair.key
        owed = self._unmarked(answers) if same_judge else answers
        remembered = [await self._remembered(chair, *answer) for answer in owed]
        fresh = [answer for answer, found in zip(owed, remembered, strict=True) if not found]
        audit = await chair.remembered_audit()
        pairs = () if audit else built_in_pairs(short=True)
        live.expect(JUDGE, len(answers) - len(fresh), len(answers) + len(pairs))
        ask = await chair.sit(len(fresh) + len(pairs)) if fresh or pairs else None
        if audit is None:
            live.stage(JUDGE, "judging", "checking the judge")
            audit = await chair.audit(pairs, SHORT_CHECK, lambda: live.advance(JUDGE))
            # Without a digest, the same name may be another model next time.
            if chair.known:
                await chair.remember(audit)
        await self._journal.record(
            JudgeSeated(judge=self._judge, key=chair.key, serving=chair.seat.serving, audit=audit),
            *(
                Judged(entrant=state.label, case_id=case.id, judgement=found, reused=True)
                for (state, case), found in zip(owed, remembered, strict=True)
                if found
            ),
        )
        if ask:
            live.stage(JUDGE, "judging")
            slots = chair.seat.serving.slots

            async def work_through(piles: Iterator[list[_Answer]]) -> None:
                for pile in piles:
                    for answer in pile:
                        await self._mark(chair, ask, *answer)

            piles = iter(_piles(fresh, slots))
            await together(work_through(piles) for _ in range(slots))

    async def _mark(self, chair: Chair, ask: Ask, state: EntrantState, case: Case) -> None:
        text, earlier = state.answers[case.id].sample.text, history(self._run, state, case)
        if self._deadline and monotonic() > self._deadline:
            raise BakeoffError("The time budget ran out before it had marked every answer.")
        try:
            judgement = await judge_answer(
                ask, case, text, history=earlier, prompt=self._judge.prompt
            )
        except UnansweredError as error:
            self._failures_in_a_row += error.failure.kind != "too_long"
            hopeless = self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW
            if hopeless or await chair.seat.is_lost(error.failure):
                raise
            judgement = Judgement(marks=None, reason=f"The judge did not reply. {error}")
        else:
            self._failures_in_a_row = 0
        await self._journal.record(
            Judged(entrant=state.label, case_id=case.id, judgement=judgement)
        )
        self._journal.live.advance(JUDGE)
        if judgement.marks and chair.known and self._run.plan.cache:
            await self._bench.store.cache.put(
                self._key(chair, state, case), judgement, self._run.id
            )

    async def _remembered(self, chair: Chair, state: EntrantState, case: Case) -> Judgement | None:
        if not (chair.known and self._run.plan.cache):
            return None
        return await self._bench.store.cache.get(self._key(chair, state, case), Judgement)

    def _key(self, chair: Chair, state: EntrantState, case: Case) -> str:
        return digest([chair.cache_key, self._texts(state, case)])

    def _texts(self, state: EntrantState, case: Case) -> list[str | None]:
        earlier = [text for turn in history(self._run, state, case) for text in turn]
        return [
            case.system,
            case.prompt,
            case.reference,
            state.answers[case.id].sample.text,
            *earlier,
        ]

    @staticmethod
    def _unmarked(answers: list[_Answer]) -> list[_Answer]:
        return [
            (state, case)
            for state, case in answers
            if case.id not in state.judgements or not state.judgements[case.id].marks
        ]


async def requeue_for_judge(
    store: Store, settings: Settings, run: Run, judge: Judge, confirm: Confirm | None = None
) -> None:
    """Looks for the judge first, so that a misspelt name leaves the run as it was."""
    if not _judgeable(run, judge):
        raise InputError("This run has no open answers; --judge-all marks checked ones too.")
    settings = with_demo_store(settings, judge)
    supplies = Supplies(settings, await describe_machine(), run.plan.runtime, confirm)
    await supplies.agree_on([await supplies.place(judge, run.plan.endpoint)])
    await requeue(store, run.id, judge)


def _piles(answers: list[_Answer], slots: int) -> list[list[_Answer]]:
    """A slot that marks all the answers to a case reads the case only once."""
    by_case = [list(pile) for _, pile in groupby(answers, key=lambda answer: answer[1].id)]
    return by_case if len(by_case) >= slots else [[answer] for answer in answers]


def _judgeable(run: Run, judge: Judge) -> list[_Answer]:
    """Case by case, so that a judge which stops early has treated all entrants alike."""
    return [
        (state, case)
        for case in run.judged_cases(judge)
        for state in run.entrants.values()
        if state.has_answer(case.id)
    ]
