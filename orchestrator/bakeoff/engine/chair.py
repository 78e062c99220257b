"""The judge on its server, and the check of its worth."""

from collections.abc import Callable, Sequence

from bakeoff import __version__
from bakeoff.engine.asking import asker
from bakeoff.engine.bench import Bench, take_bench
from bakeoff.engine.capacity import context_for, judge_slots, slots_that_fit, tokens_at_most
from bakeoff.engine.judges import save_standing
from bakeoff.engine.seat import Seat
from bakeoff.engine.supplies import Confirm, Supplies
from bakeoff.records.errors import InputError
from bakeoff.records.plan import Entrant, Judge, RuntimeChoice
from bakeoff.records.settings import Settings
from bakeoff.store.database import Store
from bakeoff_judge.audit import PAIRS_FOR_STANDING, Pair, audit_judge
from bakeoff_judge.grades import JudgeAudit
from bakeoff_judge.record import digest
from bakeoff_judge.rubric import Ask, instructions

_LEAST_CONTEXT = 2048
# The closing question, and the longest reply: that of a second try.
_REPLY_TOKENS = 1100


class Chair:
    """The model is loaded only if there is something to ask it."""

    def __init__(self, bench: Bench, seat: Seat, judge: Judge, slots: int | None) -> None:
        self.seat = seat
        self.judge = judge
        self._bench = bench
        self._slots = slots
        serving = seat.serving
        self.known = bool(serving.model.digest and serving.server_version)
        model = serving.model.digest or [serving.model.name, seat.entrant.endpoint]
        self.key = digest([model, instructions(judge.prompt)])
        # After an upgrade it is the same judge, but its verdicts are asked for again.
        self.cache_key = digest([self.key, serving.server_version, __version__])

    async def sit(self, questions: int) -> Ask:
        seat, slots = self.seat, self._slots
        if not seat.loaded:
            if slots is None and seat.ours:
                machine, now = self._bench.machine, await self._bench.monitor.read()
                fit = slots_that_fit(seat.serving, machine, now, loaded=False)
                slots = judge_slots(questions, fit, machine)
            await seat.load_batched(min(slots or 1, questions), None)
        return asker(seat.client, seat.request((), 1), seat.serving.slots)

    async def remembered_audit(self) -> JudgeAudit | None:
        return await self._bench.store.cache.get(self.cache_key, JudgeAudit)

    async def audit(
        self, pairs: Sequence[Pair], source: str, on_pair: Callable[[], None] | None
    ) -> JudgeAudit:
        ask = await self.sit(len(pairs))
        return await audit_judge(
            ask, pairs, source=source, prompt=self.judge.prompt, on_pair=on_pair
        )

    async def remember(self, audit: JudgeAudit, *, for_later_runs: bool = True) -> None:
        if for_later_runs:
            await self._bench.store.cache.put(self.cache_key, audit, None)
        await save_standing(self._bench.store, self.judge, audit)


async def check_judge(
    store: Store,
    settings: Settings,
    judge: Judge,
    pairs: Sequence[Pair],
    source: str,
    *,
    save: bool = False,
    runtime: RuntimeChoice = "auto",
    confirm: Confirm | None = None,
    on_pair: Callable[[], None] | None = None,
) -> JudgeAudit:
    """With `save`, later runs with this judge go by the result."""
    require_enough(pairs, save)
    async with take_bench(store, settings) as bench:
        supplies = Supplies(settings, bench.machine, runtime, confirm)
        entrant = await supplies.place(judge, None)
        await supplies.agree_on([entrant])
        await supplies.fetch(entrant, lambda _: None)
        texts = [[p.prompt, p.reference, max(p.better, p.worse, key=len)] for p in pairs]
        seat = await judge_seat(bench, supplies, entrant, "judge-check", judge, texts)
        try:
            await seat.open()
            chair = Chair(bench, seat, judge, None)
            audit = await chair.audit(pairs, source, on_pair)
            if save:
                await chair.remember(audit)
            return audit
        finally:
            await seat.close()


def require_enough(pairs: Sequence[Pair], save: bool) -> None:
    if save and len(set(pairs)) < PAIRS_FOR_STANDING:
        raise InputError(
            f"A judge's standing needs {PAIRS_FOR_STANDING} different pairs, and this trial has "
            f"{len(set(pairs))}; give more, or try it without saving."
        )


async def judge_seat(
    bench: Bench,
    supplies: Supplies,
    entrant: Entrant,
    run_id: str,
    judge: Judge,
    questions: Sequence[Sequence[str | None]],
) -> Seat:
    """With just enough context for the longest question, which leaves room for more slots."""
    rubric = tokens_at_most([instructions(judge.prompt)]) + _REPLY_TOKENS
    ctx = context_for(rubric + max(map(tokens_at_most, questions)), _LEAST_CONTEXT)
    return Seat(bench, await supplies.runtime(entrant), entrant, run_id, "judge", ctx)
