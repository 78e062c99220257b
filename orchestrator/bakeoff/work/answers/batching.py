"""How many answers an entrant writes at once, in what order, and when it is loaded again."""

import math
from collections.abc import Collection

from bakeoff.records.errors import OutsideError
from bakeoff.records.events import Served
from bakeoff.records.sample import Options
from bakeoff.scoring.memory_use import is_on_gpu
from bakeoff.scoring.probes import measure_speed
from bakeoff.serving.capacity import slots_that_fit, slots_that_pay
from bakeoff.serving.entrant_job import EntrantJob
from bakeoff.work.answers.batch_gain import ANSWERS_TO_GO_BY, repays_batch
from bakeoff.work.answers.conversation import prompt_tokens
from bakeoff.work.answers.slowdown import SlowdownWatch
from bakeoff_judge.suite import Case


class Batching:
    def __init__(self, job: EntrantJob) -> None:
        self._job, self._run, self._state, self._model = job, job.run, job.state, job.model
        self._think_again_at = math.inf
        self._reload_pays = True

    async def make_room(self, cases: list[Case]) -> None:
        """Loads the model again only if more slots or fewer threads call for it."""
        model, probed = self._model, self._job.probed
        self._think_again_at = math.inf
        on_gpu = is_on_gpu(probed.residency)
        threads = model.cores if on_gpu else max(model.cores // self._job.sharers, 1)
        if model.loaded and model.batched:
            return
        slots = await self.slots_for(cases)
        if model.loaded and slots == 1 and model.serving.options.num_thread in (None, threads):
            return
        await self._load(slots, threads)

    def should_reload(self, slowdown: SlowdownWatch, unasked: Collection[Case]) -> bool:
        serving = self._model.serving
        if serving.slots == 1:
            return len(self._state.answers) >= self._think_again_at
        if not (self._model.ours and slowdown.calls_for_reload(serving.load_s or 0)):
            return False
        # What these cases do not repay, fewer will not.
        self._reload_pays = (
            self._reload_pays
            and serving.slots <= len(unasked)
            and repays_batch(self._run, self._state, unasked, serving.slots, serving.load_s)
        )
        return self._reload_pays

    async def reload(self, cases: list[Case]) -> None:
        serving = self._model.serving
        if serving.slots == 1:
            await self.make_room(cases)
        else:
            await self._load(serving.slots, serving.options.num_thread)

    def order_in_batch(self, case: Case) -> tuple[int, str, str]:
        """Long answers first, or the last would keep every other slot idle; then like with like.

        Ollama gives a prompt the free slot whose last prompt began most like it, and computes
        slots together only while they stay in order. Scattered lookalikes would shuffle them.
        """
        return -self._run.token_cap(self._state, case), case.system or "", case.prompt

    async def _load(self, slots: int, threads: int | None) -> None:
        model, probed = self._model, self._job.probed
        self._job.show("loading", at_once(slots))
        await model.load_batched(slots, probed.residency, threads)
        now = model.serving
        if (now.model.digest, now.server_version) != (probed.model.digest, probed.server_version):
            raise OutsideError("The model or its server has changed; start a new run.")
        await self._job.journal.record(
            Served(entrant=self._job.label, purpose="answers", serving=model.serving)
        )

    async def slots_for(self, cases: list[Case]) -> int:
        asked, probed = self._run.plan.slots, self._job.probed
        if asked or not self._model.ours:
            return min(asked or 1, len(cases))
        now = await self._job.resources.monitor.read()
        ctx = min(self._model.ctx, probed.model.trained_context or self._model.ctx)
        sized = probed.model_copy(update={"options": Options(num_ctx=ctx)})
        fit = slots_that_fit(
            sized, self._job.resources.machine, now, self._job.sharers, loaded=self._model.loaded
        )
        most = min(fit, self._slots_within_deadlines(cases), len(cases))
        slots = slots_that_pay(most, is_on_gpu(probed.residency))
        load_s = probed.load_s if self._model.loaded else None
        if slots == 1 or repays_batch(self._run, self._state, cases, slots, load_s):
            return slots
        # The answers may turn out longer than those so far.
        self._think_again_at = max(ANSWERS_TO_GO_BY, 2 * len(self._state.answers))
        return 1

    def _slots_within_deadlines(self, cases: list[Case]) -> int:
        """On a CPU, each of n answers at once can take n times as long as it would alone."""
        settings, speed = self._job.resources.settings, measure_speed(self._state.probes)
        cap = max(self._run.token_cap(self._state, case) for case in cases)
        prompt = max(map(prompt_tokens, cases))
        silent, whole = (speed.time_ms(tokens, prompt) or 1 for tokens in (1, cap))
        spare = min(settings.stall_seconds / silent, settings.request_seconds / whole) * 1000
        return max(int(spare / 2 / self._job.sharers), 1)


def at_once(slots: int) -> str | None:
    return f"{slots} at once" if slots > 1 else None
