"""One case put to one entrant, again and with more room until no default of ours cuts it short."""

import asyncio

from bakeoff.clients.loops import makes_progress
from bakeoff.engine import conversation
from bakeoff.engine.bench import Bench
from bakeoff.engine.capacity import context_for
from bakeoff.engine.journal import Journal
from bakeoff.engine.probing import shows_thinking
from bakeoff.engine.room import GROWTH, Room
from bakeoff.engine.sampling import as_thinker
from bakeoff.engine.seat import Seat
from bakeoff.engine.stride import Stride
from bakeoff.engine.turn import Turn
from bakeoff.records.events import Served
from bakeoff.records.sample import Options, Sample
from bakeoff.scoring.probes import measure_speed
from bakeoff_judge.suite import Case


class Replying(Turn):
    def __init__(self, bench: Bench, journal: Journal, seat: Seat, sharers: int) -> None:
        super().__init__(bench, journal, seat, sharers)
        self.tokens = 0
        self.context_wanted = 0
        self.may_widen = seat.entrant.ctx is None
        self._sounding = asyncio.Lock()
        self._sounded = False

    def options(self, case: Case) -> Options:
        assert self._state.serving
        return self._state.serving.options.model_copy(update={"seed": self._run.draws[case.id]})

    async def reply(self, case: Case, stride: Stride) -> Sample | None:
        """None where it must be asked again once the context is `context_wanted`."""
        room: Room | None = Room.at_first(self._run, self._state, case)
        cut = None
        while room:
            knew, cap = self._state.is_thinker, self._cap(room)
            sample = await self._chat(case, cap, stride)
            if failure := sample.failure:
                if failure.kind == "too_long" and self._widen(None):
                    return None
                # A server may refuse a larger cap outright.
                return cut if cut and failure.kind in ("too_long", "refused") else sample
            if not knew and await self._turns_out_to_think(sample, room):
                return await self.reply(case, stride)
            if sample.finish != "length":
                return sample
            if not makes_progress(sample.thinking + sample.text):
                return sample.model_copy(update={"finish": "repeat"})
            context_is_full = not sample.estimated and (sample.tokens or cap) < cap
            if context_is_full and self._seat.serving.options.num_ctx:
                return None if self._widen((sample.prompt_tokens or 0) + room.most) else sample
            cut, room = sample, room.after(sample) if cap == room.cap else None
        return cut

    def _cap(self, room: Room) -> int:
        """Ollama ends a reply where its context does, so it can be given all the room at once."""
        if not (room.is_ours and self._seat.serving.options.num_ctx):
            return room.cap
        tps = measure_speed(self._state.probes).tps
        in_time = int(tps.median * self._bench.settings.request_seconds / 2) if tps else room.most
        return max(room.cap, min(room.most, in_time))

    def _widen(self, enough: int | None) -> bool:
        serving = self._seat.serving
        if not (self.may_widen and (now := serving.options.num_ctx)):
            return False
        wanted = min(context_for(enough, 0), now * GROWTH) if enough else now * 2
        wanted = min(wanted, serving.model.trained_context or now)
        self.context_wanted = max(self.context_wanted, wanted)
        return wanted > now

    async def _turns_out_to_think(self, sample: Sample, room: Room) -> bool:
        """Where a template opens the thinking, a reply that is cut short looks like an answer."""
        thinks = bool(sample.thinking_tokens)
        if not thinks and sample.finish == "length" and not room.is_ours:
            async with self._sounding:
                if not self._sounded:
                    self._sounded = True
                    if await shows_thinking(self._journal, self._seat):
                        await self._journal.record(as_thinker(self._state))
            return self._state.is_thinker
        if thinks and not self._state.is_thinker:
            await self._journal.record(as_thinker(self._state))
        return thinks

    async def _chat(self, case: Case, cap: int, stride: Stride) -> Sample:
        run, seat = self._run, self._seat
        loaded = seat.serving.options.model_dump(include={"num_ctx", "num_thread"})
        request = seat.request(conversation.messages(run, self._state, case), cap).model_copy(
            update={
                "options": self.options(case).model_copy(update=loaded),
                "stop_loops": conversation.stops_loops(run, case),
                "progress_from": run.token_cap(self._state, case),
            }
        )
        with self._journal.live.stream(self._label) as on_text:
            sample = await seat.client.chat(request, on_text and stride.watch(on_text))
        self.tokens += sample.tokens or 0
        known = self._state.answer_serving or self._probed
        if seat.serving.refused != known.refused:
            served = Served(entrant=self._label, purpose="answers", serving=seat.serving)
            await self._journal.record(served)
        return sample
