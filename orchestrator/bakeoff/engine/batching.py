"""How many answers an entrant writes at once, in what order, and when it is loaded again."""

from collections.abc import Collection

from bakeoff.engine.bench import Bench
from bakeoff.engine.capacity import repays_reload, slots_that_fit, slots_that_pay, tokens_at_most
from bakeoff.engine.journal import Journal
from bakeoff.engine.seat import Seat
from bakeoff.engine.stride import Stride
from bakeoff.engine.turn import Turn
from bakeoff.records.errors import BakeoffError
from bakeoff.records.events import Served
from bakeoff.scoring.footprint import is_on_gpu
from bakeoff.scoring.probes import Speed, measure_speed
from bakeoff_judge.suite import Case

TYPICAL_TOKENS = 100


class Batching(Turn):
    def __init__(self, bench: Bench, journal: Journal, seat: Seat, sharers: int) -> None:
        super().__init__(bench, journal, seat, sharers)
        self._speed = measure_speed(self._state.probes)

    async def make_room(self, cases: list[Case]) -> None:
        """Loads the model again only if more slots or fewer threads call for it."""
        seat, probed = self._seat, self._probed
        on_gpu = is_on_gpu(probed.residency)
        threads = seat.cores if on_gpu else max(seat.cores // self._sharers, 1)
        if seat.loaded and seat.batched:
            return
        slots = await self._slots(cases)
        if seat.loaded and slots == 1 and seat.serving.options.num_thread in (None, threads):
            return
        await self._load(slots, threads)

    def should_reload(self, stride: Stride, unasked: Collection[Case]) -> bool:
        serving = self._seat.serving
        return (
            self._seat.ours
            and 1 < serving.slots <= len(unasked)
            and stride.calls_for_reload(serving.load_s or 0)
            and self._repays_reload(unasked, serving.load_s)
        )

    async def reload(self) -> None:
        serving = self._seat.serving
        await self._load(serving.slots, serving.options.num_thread)

    def place_in_line(self, case: Case) -> tuple[int, str, str]:
        """Long answers first, or the last would keep every other slot idle; then like with like.

        Ollama gives a prompt the free slot whose last prompt began most like it, and computes
        slots together only while they stay in order. Scattered lookalikes would shuffle them.
        """
        return -self._run.token_cap(self._state, case), case.system or "", case.prompt

    async def _load(self, slots: int, threads: int | None) -> None:
        seat, probed = self._seat, self._probed
        self._journal.live.stage(self._label, "loading", at_once(slots))
        await seat.load_batched(slots, probed.residency, threads)
        now = seat.serving
        if (now.model.digest, now.server_version) != (probed.model.digest, probed.server_version):
            raise BakeoffError("The model or its server has changed; start a new run.")
        await self._journal.record(
            Served(entrant=self._label, purpose="answers", serving=seat.serving)
        )

    async def _slots(self, cases: list[Case]) -> int:
        asked, probed = self._run.plan.slots, self._probed
        if asked or not self._seat.ours:
            return min(asked or 1, len(cases))
        if self._seat.loaded and not self._repays_reload(cases, probed.load_s):
            return 1
        # Free memory is read now, and a model that is not in it still has to fit.
        held = probed if self._seat.loaded else probed.model_copy(update={"residency": None})
        now = await self._bench.monitor.read()
        fit = slots_that_fit(held, self._bench.machine, now, self._sharers)
        most = min(fit, self._slots_within_deadlines(cases), len(cases))
        return slots_that_pay(most, is_on_gpu(probed.residency))

    def _slots_within_deadlines(self, cases: list[Case]) -> int:
        """On a CPU, each of n answers at once can take n times as long as it would alone."""
        settings = self._bench.settings
        cap = max(self._run.token_cap(self._state, case) for case in cases)
        prompt = max(tokens_at_most([case.system, case.prompt]) for case in cases)
        silent, whole = (self._speed.time_ms(tokens, prompt) or 1 for tokens in (1, cap))
        spare = min(settings.stall_seconds / silent, settings.request_seconds / whole) * 1000
        return max(int(spare / 2 / self._sharers), 1)

    def _repays_reload(self, cases: Collection[Case], load_s: float | None) -> bool:
        return repays_reload(sum(seconds_alone(self._speed, case) for case in cases), load_s)


def at_once(slots: int) -> str | None:
    return f"{slots} at once" if slots > 1 else None


def seconds_alone(speed: Speed, case: Case) -> float:
    """A rough guess, from the probes, at how long one answer takes."""
    tokens = min(case.max_tokens or TYPICAL_TOKENS, TYPICAL_TOKENS)
    return (speed.time_ms(tokens, tokens_at_most([case.prompt])) or 0) / 1000
