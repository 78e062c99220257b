"""Drawing a suite in rounds, to stop when the winner is sure or the time is spent."""

import random
from collections import defaultdict
from time import monotonic

from bakeoff.records.run import EntrantState, Run
from bakeoff.scoring.probes import measure_speed
from bakeoff.work.answers.batch_gain import seconds_alone
from bakeoff.work.answers.conversation import turns
from bakeoff_judge.suite import Case

FIRST_ROUND, LEAST_ROUND = 32, 16
GROWTH = 0.2
# Each round loads the models again, so it lasts at least this many times as long as that.
LOADS_PER_ROUND = 5
# Of the time that is left, what one round may plan to take; and what the judge is left.
ROUND_SHARE = 0.6
JUDGE_SHARE = 0.3


def in_rounds(run: Run) -> bool:
    return bool(run.cases and (run.plan.until_sure or run.plan.budget_s))


class Rounds:
    def __init__(self, run: Run, deadline: float | None) -> None:
        self._run = run
        self._deadline = deadline
        # How long rounds really took, and how long the probes suggested.
        self._took = self._guessed = 0.0
        self._started = 0.0
        self._conversations = _shuffled_conversations(run)
        if deadline and run.judge and not all(case.is_exact for case in run.cases.values()):
            self._deadline = deadline - (deadline - monotonic()) * JUDGE_SHARE

    def draw(self, racing: list[EntrantState]) -> list[Case]:
        """The next cases for all of `racing`; none when the suite or the time is used up."""
        drawn = {case_id for round_ in self._run.rounds for case_id in round_.case_ids}
        repeat = self._run.plan.repeat
        size = max(LEAST_ROUND * repeat, len(drawn) * GROWTH) if drawn else FIRST_ROUND * repeat
        loading = sum(state.serving.load_s or 0 for state in racing if state.serving)
        now = monotonic()
        if self._started:
            self._took += now - self._started
        pace = self._took / self._guessed if self._guessed else 1
        allowed = (self._deadline - now) * ROUND_SHARE if self._deadline else float("inf")
        speeds = [measure_speed(state.probes) for state in racing]
        cases: list[Case] = []
        guess = 0.0
        for conversation in self._conversations:
            if conversation[0].id in drawn:
                continue
            cost = sum(seconds_alone(speed, case) for speed in speeds for case in conversation)
            full = len(cases) >= size and (not guess or guess * pace >= loading * LOADS_PER_ROUND)
            if full or ((guess + cost) * pace > allowed and (drawn or cases)):
                break
            cases += conversation
            guess += cost
        self._guessed += guess
        self._started = now
        return cases


def _shuffled_conversations(run: Run) -> list[list[Case]]:
    """The same order in every run of a suite, so that a later run reuses the answers."""
    by_first_turn = defaultdict(list)
    # A conversation's repeats are drawn with it.
    places, size = {name: n for n, name in enumerate(run.cases)}, len(run.cases) // run.plan.repeat
    for case in run.cases.values():
        by_first_turn[places[turns(run, case)[0].id] % size].append(case)
    conversations = list(by_first_turn.values())
    random.Random(run.planned.suite_hash).shuffle(conversations)
    if not run.judge:
        # Nothing would grade the open ones.
        conversations.sort(key=lambda cases: not any(case.is_exact for case in cases))
    return conversations
