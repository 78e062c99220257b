"""Whether a batch would save more time than it costs, going by the probes and answers so far."""

from collections.abc import Collection
from itertools import pairwise
from os.path import commonprefix
from statistics import fmean

from bakeoff.records.run import EntrantState, Run
from bakeoff.scoring.probes import Speed, measure_speed
from bakeoff.work.answers.conversation import prompt_tokens
from bakeoff_judge.suite import Case

TYPICAL_TOKENS = 100
# The least that batching saves of the time spent writing one answer at a time.
BATCH_SAVING = 0.3
SERVER_START_S = 0.5
# Until a few answers are in, they may all turn out to be one word long.
ANSWERS_TO_GO_BY, UNSEEN_RISK = 4, 10
_BYTES_PER_TOKEN = 4


def repays_batch(
    run: Run, state: EntrantState, cases: Collection[Case], slots: int, load_s: float | None
) -> bool:
    """Besides the load, each slot has to read the opening that one slot would read only once."""
    speed = measure_speed(state.probes)
    if not speed.tps:
        return False
    lengths = [each.sample.tokens for each in state.answers.values() if each.sample.tokens]
    seen = len(lengths) >= ANSWERS_TO_GO_BY
    typical = fmean(lengths) if seen else TYPICAL_TOKENS
    writing_s = sum(min(run.token_cap(state, case), typical) for case in cases) / speed.tps.median
    reading_s = (slots - 1) * _shared_tokens(state, cases) * (speed.ms_per_prompt_token or 0) / 1000
    cost_s = SERVER_START_S + (load_s or 0) + reading_s * (1 if seen else UNSEEN_RISK)
    return writing_s * BATCH_SAVING > cost_s


def seconds_alone(speed: Speed, case: Case) -> float:
    """A rough guess, from the probes, at how long one answer takes."""
    tokens = min(case.max_tokens or TYPICAL_TOKENS, TYPICAL_TOKENS)
    return (speed.time_ms(tokens, prompt_tokens(case)) or 0) / 1000


def _shared_tokens(state: EntrantState, cases: Collection[Case]) -> float:
    texts = sorted(f"{case.system or ''}{case.prompt}" for case in cases)
    shared = [len(commonprefix(pair).encode()) for pair in pairwise(texts)]  # noqa: RUF071
    return (len((state.entrant.system or "").encode()) + fmean(shared or [0])) / _BYTES_PER_TOKEN
