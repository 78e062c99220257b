"""The judge's part of a run, which starts when every entrant is gone."""

import asyncio
import math
from collections.abc import Callable, Sequence
from time import monotonic

from bakeoff import __version__
from bakeoff.engine.asking import UnansweredError, asker
from bakeoff.engine.bench import Bench, take_bench
from bakeoff.engine.capacity import context_for, slots_that_fit, tokens_at_most
from bakeoff.engine.conversation import history
from bakeoff.engine.journal import Journal
from bakeoff.engine.live import JUDGE
from bakeoff.engine.seat import Seat
from bakeoff.engine.supplies import Confirm, Supplies
from bakeoff.engine.tasks import together
from bakeoff.records.errors import BakeoffError
from bakeoff.records.events import Judged, JudgeSeated, Released
from bakeoff.records.plan import Entrant, Judge, RuntimeChoice
from bakeoff.records.settings import Settings
from bakeoff.scoring.run import EntrantState, Run
from bakeoff.store.database import Store
from bakeoff_judge.audit import Pair, audit_judge, built_in_pairs
from bakeoff_judge.grades import JudgeAudit, Judgement
from bakeoff_judge.record import digest
from bakeoff_judge.rubric import DEFAULT_PROMPT, Ask, judge_answer
from bakeoff_judge.suite import Case

SHORT_CHECK = "the short built-in set"
# Every slot reads the rubric afresh, so each must have a few answers to mark.
_QUESTIONS_PER_SLOT = 8
_LEAST_CONTEXT = 1024
_REPLY_TOKENS = 384


class Chair:
    """The judge on its server. The model is loaded only if there is something to ask it."""

    def __init__(self, bench: Bench, seat: Seat, judge: Judge, slots: int | None) -> None:
        self.seat = seat
        self.judge = judge
        self._bench = bench
        self._slots = slots
        serving = seat.serving
        self.known = bool(serving.model.digest and serving.server_version)
        model = serving.model.digest or [serving.model.name, seat.entrant.endpoint]
        self.key = digest(
            [model, serving.server_version, judge.prompt or DEFAULT_PROMPT, __version__]
        )

    async def sit(self, questions: int) -> Ask:
        seat, slots = self.seat, self._slots
        if not seat.loaded:
            if slots is None and seat.ours:
                now = await self._bench.monitor.read()
                slots = slots_that_fit(seat.serving, self._bench.machine, now)
                slots = min(slots, math.ceil(questions / _QUESTIONS_PER_SLOT))
            await seat.load_batched(min(slots or 1, questions), None)
        return asker(seat.client, seat.request((), 1), seat.serving.slots)

    async def remembered_audit(self) -> JudgeAudit | None:
        return await self._bench.store.cache.get(self.key, JudgeAudit) if self.known else None

    async def audit(
        self, pairs: Sequence[Pair], source: str, on_pair: Callable[[], None] | None
    ) -> JudgeAudit:
        ask = await self.sit(len(pairs))
        audit = await audit_judge(
            ask, pairs, source=source, prompt=self.judge.prompt, on_pair=on_pair
        )
        await self._bench.store.cache.put(self.key, audit, None)
        return audit


class Judging:
    def __init__(
        self, bench: Bench, journal: Journal, judge: Judge, deadline: float | None
    ) -> None:
        self._bench = bench
        self._journal = journal
        self._run = journal.run
        self._judge = judge
        self._deadline = deadline

    async def hold(self, supplies: Supplies, entrant: Entrant) -> None:
        answers = judgeable(self._run, self._judge)
        if not answers or not (self._run.judge_only or self._unmarked(answers)):
            return
        self._journal.live.stage(JUDGE, "loading")
        texts = [self._texts(state, case) for state, case in answers]
        seat = await _seat(self._bench, supplies, entrant, self._run.id, self._judge, texts)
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

    async def _mark_all(self, chair: Chair, answers: list[tuple[EntrantState, Case]]) -> None:
        run, live = self._run, self._journal.live
        same_judge = run.seated is not None and run.seated.key == chair.key
        owed = self._unmarked(answers) if same_judge else answers
        remembered = [await self._remembered(chair, *answer) for answer in owed]
        fresh = [answer for answer, found in zip(owed, remembered, strict=True) if not found]
        audit = await chair.remembered_audit()
        pairs = () if audit else built_in_pairs(short=True)
        live.expect(JUDGE, 0, len(fresh) + len(pairs))
        ask = await chair.sit(len(fresh) + len(pairs)) if fresh or pairs else None
        if audit is None:
            live.stage(JUDGE, "judging", "checking the judge")
            audit = await chair.audit(pairs, SHORT_CHECK, lambda: live.advance(JUDGE))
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
            slots = asyncio.Semaphore(chair.seat.serving.slots)
            await together(self._mark(chair, ask, slots, *answer) for answer in fresh)

    async def _mark(
        self, chair: Chair, ask: Ask, slots: asyncio.Semaphore, state: EntrantState, case: Case
    ) -> None:
        text, earlier = state.answers[case.id].sample.text, history(self._run, state, case)
        async with slots:
            if self._deadline and monotonic() > self._deadline:
                raise BakeoffError("The time budget ran out before it had marked every answer.")
            try:
                judgement = await judge_answer(
                    ask, case, text, history=earlier, prompt=self._judge.prompt
                )
            except UnansweredError as error:
                if error.failure.kind != "too_long":
                    raise
                judgement = Judgement(marks=None, reason=f"The judge could not read it. {error}")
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
        return digest([chair.key, self._texts(state, case)])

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
    def _unmarked(answers: list[tuple[EntrantState, Case]]) -> list[tuple[EntrantState, Case]]:
        return [
            (state, case)
            for state, case in answers
            if case.id not in state.judgements or not state.judgements[case.id].marks
        ]


def judged_cases(run: Run, judge: Judge) -> list[Case]:
    return [case for case in run.cases.values() if judge.all_cases or not case.checks]


def judgeable(run: Run, judge: Judge) -> list[tuple[EntrantState, Case]]:
    """Case by case, so that a judge which stops early has treated all entrants alike."""
    return [
        (state, case)
        for case in judged_cases(run, judge)
        for state in run.entrants.values()
        if state.has_answer(case.id)
    ]


async def check_judge(
    store: Store,
    settings: Settings,
    judge: Judge,
    pairs: Sequence[Pair],
    source: str,
    *,
    runtime: RuntimeChoice = "auto",
    confirm: Confirm | None = None,
    on_pair: Callable[[], None] | None = None,
) -> JudgeAudit:
    """Later runs with this judge go by the result."""
    async with take_bench(store, settings) as bench:
        supplies = Supplies(settings, bench.machine, runtime, confirm)
        entrant = await supplies.place(judge, None)
        await supplies.agree_on([entrant])
        await supplies.fetch(entrant, lambda _: None)
        texts = [[p.prompt, p.reference, max(p.better, p.worse, key=len)] for p in pairs]
        seat = await _seat(bench, supplies, entrant, "judge-check", judge, texts)
        try:
            await seat.open()
            return await Chair(bench, seat, judge, None).audit(pairs, source, on_pair)
        finally:
            await seat.close()


async def _seat(
    bench: Bench,
    supplies: Supplies,
    entrant: Entrant,
    run_id: str,
    judge: Judge,
    questions: Sequence[Sequence[str | None]],
) -> Seat:
    """With just enough context for the longest question, which leaves room for more slots."""
    rubric = tokens_at_most([judge.prompt or DEFAULT_PROMPT]) + _REPLY_TOKENS
    ctx = context_for(rubric + max(map(tokens_at_most, questions)), _LEAST_CONTEXT)
    return Seat(bench, await supplies.runtime(entrant), entrant, run_id, "judge", ctx)
