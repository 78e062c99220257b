"""One case put to one entrant, again and with more room until no default of ours cuts it short."""

import asyncio
from collections.abc import Sequence

from bakeoff.clients.loops import makes_progress
from bakeoff.records.events import Served
from bakeoff.records.sample import Options, Sample, Step, Transcript
from bakeoff.scoring.probes import measure_speed
from bakeoff.serving.capacity import context_for
from bakeoff.serving.entrant_job import EntrantJob
from bakeoff.serving.thinker_options import as_thinker
from bakeoff.work.answers import conversation
from bakeoff.work.answers.slowdown import SlowdownWatch
from bakeoff.work.answers.token_caps import GROWTH, TokenCaps
from bakeoff.work.speed.measuring import shows_thinking
from bakeoff_judge.suite import Case


class Replying:
    def __init__(self, job: EntrantJob) -> None:
        self._job, self._run, self._state, self._model = job, job.run, job.state, job.model
        self.tokens = 0
        self.context_wanted = 0
        self.may_widen = job.model.entrant.ctx is None
        self._testing_for_thinking = asyncio.Lock()
        self._tested_for_thinking = False

    def options(self, case: Case) -> Options:
        return self._job.probed.options.model_copy(update={"seed": self._run.draws[case.id]})

    async def reply(self, case: Case, slowdown: SlowdownWatch) -> Transcript | None:
        """None where it must be asked again once the context is `context_wanted`."""
        return await conversation.converse(case, lambda steps: self._step(case, steps, slowdown))

    async def _step(
        self, case: Case, steps: Sequence[Step], slowdown: SlowdownWatch
    ) -> Sample | None:
        room: TokenCaps | None = TokenCaps.at_first(self._run, self._state, case)
        cut = None
        while room:
            knew, cap = self._state.is_thinker, self._cap(room)
            sample = await self._chat(case, steps, cap, slowdown)
            if failure := sample.failure:
                if failure.kind == "too_long" and self._widen(None):
                    return None
                # A server may refuse a larger cap outright.
                return cut if cut and failure.kind in ("too_long", "refused") else sample
            if not knew and await self._turns_out_to_think(sample, room):
                return await self._step(case, steps, slowdown)
            if sample.finish != "length":
                return sample
            if not makes_progress(sample.thinking + sample.message.text):
                return sample.model_copy(update={"finish": "repeat"})
            context_is_full = not sample.estimated and (sample.tokens or cap) < cap
            if context_is_full and self._model.serving.options.num_ctx:
                return None if self._widen((sample.prompt_tokens or 0) + room.most) else sample
            cut, room = sample, room.after(sample) if cap == room.cap else None
        return cut

    def _cap(self, room: TokenCaps) -> int:
        """Ollama ends a reply where its context does, so it can be given all the room at once."""
        if not (room.is_ours and self._model.serving.options.num_ctx):
            return room.cap
        tps = measure_speed(self._state.probes).tps
        in_time = (
            int(tps.median * self._job.resources.settings.request_seconds / 2) if tps else room.most
        )
        return max(room.cap, min(room.most, in_time))

    def _widen(self, enough: int | None) -> bool:
        serving = self._model.serving
        if not (self.may_widen and (now := serving.options.num_ctx)):
            return False
        wanted = min(context_for(enough, 0), now * GROWTH) if enough else now * 2
        wanted = min(wanted, serving.model.trained_context or now)
        self.context_wanted = max(self.context_wanted, wanted)
        return wanted > now

    async def _turns_out_to_think(self, sample: Sample, room: TokenCaps) -> bool:
        """Where a template opens the thinking, a reply that is cut short looks like an answer."""
        thinks = bool(sample.thinking_tokens)
        if not thinks and sample.finish == "length" and not room.is_ours:
            async with self._testing_for_thinking:
                if not self._tested_for_thinking:
                    self._tested_for_thinking = True
                    if await shows_thinking(self._job):
                        await self._job.journal.record(as_thinker(self._state))
            return self._state.is_thinker
        if thinks and not self._state.is_thinker:
            await self._job.journal.record(as_thinker(self._state))
        return thinks

    async def _chat(
        self, case: Case, steps: Sequence[Step], cap: int, slowdown: SlowdownWatch
    ) -> Sample:
        run, model = self._run, self._model
        loaded = model.serving.options.model_dump(include={"num_ctx", "num_thread"})
        messages = conversation.messages(run, self._state, case, steps)
        request = model.request(messages, cap).model_copy(
            update={
                "tools": case.tools,
                "response_format": case.response_format,
                "options": self.options(case).model_copy(update=loaded),
                "stop_loops": conversation.stops_loops(run, case),
                "progress_from": run.token_cap(self._state, case),
            }
        )
        with self._job.journal.live.stream(self._job.label) as on_text:
            sample = await model.client.chat(request, on_text and slowdown.watch(on_text))
        self.tokens += sample.tokens or 0
        known = self._state.answer_serving or self._job.probed
        if model.serving.refused != known.refused:
            event = Served(entrant=self._job.label, purpose="answers", serving=model.serving)
            await self._job.journal.record(event)
        return sample
