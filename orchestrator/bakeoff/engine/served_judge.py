"""The judge on its server, and the check of its worth."""

from collections.abc import Callable, Sequence

from bakeoff.engine.judge_choice import save_standing
from bakeoff.engine.judge_requests import asker
from bakeoff.engine.provisioning import Confirm, Provisioner
from bakeoff.records.errors import InputError
from bakeoff.records.plan import Entrant, Judge, RuntimeChoice
from bakeoff.records.settings import Settings
from bakeoff.records.version import __version__
from bakeoff.serving.capacity import context_for, judge_slots, slots_that_fit, tokens_at_most
from bakeoff.serving.resources import Resources, reserve_machine
from bakeoff.serving.served_model import ServedModel
from bakeoff.store.database import Store
from bakeoff_judge.audit import PAIRS_FOR_STANDING, Pair, audit_judge
from bakeoff_judge.grades import JudgeAudit
from bakeoff_judge.record import digest
from bakeoff_judge.rubric import Ask, instructions

_LEAST_CONTEXT = 2048
# The closing question, and the longest reply: that of a second try.
_REPLY_TOKENS = 1100


class ServedJudge:
    """The model is loaded only if there is something to ask it."""

    def __init__(
        self, resources: Resources, model: ServedModel, judge: Judge, slots: int | None
    ) -> None:
        self.model = model
        self.prompt = judge.prompt
        self._judge = judge
        self._resources = resources
        self._slots = slots
        serving = model.serving
        self.known = bool(serving.model.digest and serving.server_version)
        identity = serving.model.digest or [serving.model.name, model.entrant.endpoint]
        self.key = digest([identity, instructions(judge.prompt)])
        # After an upgrade it is the same judge, but its verdicts are asked for again.
        self.cache_key = digest([self.key, serving.server_version, __version__])

    async def asker(self, questions: int) -> Ask:
        model, slots = self.model, self._slots
        if not model.loaded:
            if slots is None and model.ours:
                machine, now = self._resources.machine, await self._resources.monitor.read()
                fit = slots_that_fit(model.serving, machine, now, loaded=False)
                slots = judge_slots(questions, fit, machine)
            await model.load_batched(min(slots or 1, questions), None)
        return asker(model.client, model.request((), 1), model.serving.slots)

    async def remembered_audit(self) -> JudgeAudit | None:
        return await self._resources.store.cache.get(self.cache_key, JudgeAudit)

    async def audit(
        self, pairs: Sequence[Pair], source: str, on_pair: Callable[[], None] | None
    ) -> JudgeAudit:
        ask = await self.asker(len(pairs))
        return await audit_judge(ask, pairs, source=source, prompt=self.prompt, on_pair=on_pair)

    async def remember(self, audit: JudgeAudit, *, for_later_runs: bool = True) -> None:
        if for_later_runs:
            await self._resources.store.cache.put(self.cache_key, audit, None)
        await save_standing(self._resources.store, self._judge, audit)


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
    async with reserve_machine(store, settings) as resources:
        provisioner = Provisioner(settings, resources.machine, runtime, confirm)
        entrant = await provisioner.locate_judge(judge, None)
        await provisioner.agree_on([entrant])
        await provisioner.fetch(entrant, lambda _: None)
        texts = [[p.prompt, p.reference, max(p.better, p.worse, key=len)] for p in pairs]
        model = await judge_model(resources, provisioner, entrant, "judge-check", judge, texts)
        try:
            await model.open()
            served_judge = ServedJudge(resources, model, judge, None)
            audit = await served_judge.audit(pairs, source, on_pair)
            if save:
                await served_judge.remember(audit)
            return audit
        finally:
            await model.close()


def require_enough(pairs: Sequence[Pair], save: bool) -> None:
    if save and len(set(pairs)) < PAIRS_FOR_STANDING:
        raise InputError(
            f"A judge's standing needs {PAIRS_FOR_STANDING} different pairs, and this trial has "
            f"{len(set(pairs))}; give more, or try it without saving."
        )


async def judge_model(
    resources: Resources,
    provisioner: Provisioner,
    entrant: Entrant,
    run_id: str,
    judge: Judge,
    questions: Sequence[Sequence[str | None]],
) -> ServedModel:
    """With just enough context for the longest question, which leaves room for more slots."""
    rubric = tokens_at_most([instructions(judge.prompt)]) + _REPLY_TOKENS
    ctx = context_for(rubric + max(map(tokens_at_most, questions)), _LEAST_CONTEXT)
    return ServedModel(resources, await provisioner.runtime(entrant), entrant, run_id, "judge", ctx)
