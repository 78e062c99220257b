"""The one fold of a run's events into its current state. Any prefix of a run is a state."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

from bakeoff.records import events as ev
from bakeoff.records.errors import InputError
from bakeoff.records.hardware import Machine, Reading
from bakeoff.records.plan import Entrant, Judge, Mode
from bakeoff.records.sample import Sample
from bakeoff_judge.grades import CheckResult, Judgement
from bakeoff_judge.suite import Case

_NOT_WORK = frozenset(("starred", *ev.LIVE_TYPES))


@dataclass
class EntrantState:
    """Answers and grades are keyed by case id. `serving` is the one that the probes used."""

    entrant: Entrant
    label: str
    index: int
    serving: ev.Serving | None = None
    answer_serving: ev.Serving | None = None
    probes: list[Sample] = field(default_factory=list)
    timed: ev.Timed | None = None
    failed: str | None = None
    dropped: str | None = None
    drawn: set[str] = field(default_factory=set)
    answers: dict[str, ev.Answered] = field(default_factory=dict)
    checks: dict[str, CheckResult] = field(default_factory=dict)
    judgements: dict[str, Judgement] = field(default_factory=dict)
    stars: dict[str, int] = field(default_factory=dict)
    steps: dict[int, ev.Stepped] = field(default_factory=dict)
    meters: list[ev.Metered] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)

    def has_answer(self, case_id: str) -> bool:
        answer = self.answers.get(case_id)
        return answer is not None and answer.sample.failure is None


class Run:
    def __init__(self, planned: ev.Planned) -> None:
        self.planned = planned
        self.id = planned.run_id
        self.plan = planned.plan
        self.suite = planned.suite
        self.cases = {case.id: case for case in self.suite.cases} if self.suite else {}
        self.entrants = {
            entrant.label: EntrantState(entrant, entrant.label, index)
            for index, entrant in enumerate(self.plan.entrants)
        }
        self.status: ev.Status = "queued"
        self.reason: str | None = None
        self.machine: Machine | None = None
        self.mode: Mode | None = None
        self.rounds: list[ev.Round] = []
        # The judge that was last asked for, and whether grading is all that was asked.
        self.judge: Judge | None = self.plan.judge
        self.judge_only = False
        self.seated: ev.JudgeSeated | None = None
        self.judge_failed: str | None = None
        # Time at work, so without the wait in a queue or before a resume.
        self.duration_s: float | None = None
        self._working_since: datetime | None = None

    @classmethod
    def from_events(cls, events: Iterable[ev.Event]) -> Self:
        remaining = iter(events)
        first = next(remaining, None)
        if not isinstance(first, ev.Planned):
            raise InputError("this run does not start with its plan; export it again")
        run = cls(first)
        for event in remaining:
            run.apply(event)
        return run

    def apply(self, event: ev.Event) -> None:
        self._keep_time(event)
        match event.type:
            case "answered" | "checked" | "judged" | "starred":
                self._apply_to_answer(event)
            case "telemetry":
                for label in event.entrants:
                    self._entrant(label).readings.append(event.reading)
            case "requeued" if not event.judge:
                self.status, self.reason, self.judge_only = "queued", None, False
                for state in self.entrants.values():
                    state.failed = None
            case "requeued":
                self.status, self.reason, self.judge_only = "queued", None, True
                self.judge = event.judge
            case "started":
                self.status, self.machine, self.mode = "running", event.machine, event.mode
            case "served" if event.purpose == "probes":
                state = self._entrant(event.entrant)
                state.serving, state.probes, state.timed = event.serving, [], None
            case "served":
                self._entrant(event.entrant).answer_serving = event.serving
            case "probed" if not event.warmup:
                self._entrant(event.entrant).probes.append(event.sample)
            case "timed":
                self._entrant(event.entrant).timed = event
            case "round":
                self.rounds.append(event)
                for label in event.entrants:
                    self._entrant(label).drawn.update(event.case_ids)
            case "dropped":
                self._entrant(event.entrant).dropped = event.reason
            case "metered":
                self._entrant(event.entrant).meters.append(event)
            case "stepped":
                self._entrant(event.entrant).steps[event.ctx] = event
            case "entrant_failed":
                self._entrant(event.entrant).failed = event.reason
            case "judge_seated":
                if self.seated and self.seated.key != event.key:
                    for state in self.entrants.values():
                        state.judgements.clear()
                self.seated, self.judge, self.judge_failed = event, event.judge, None
            case "judge_failed":
                self.judge_failed = event.reason
            case "ended":
                self.status, self.reason = event.status, event.reason

    @property
    def is_open(self) -> bool:
        return self.status in ("queued", "running")

    def owed(self, label: str) -> list[Case]:
        """The cases that an entrant is to answer, in the suite's order."""
        drawn = self.entrants[label].drawn
        return [case for case in self.cases.values() if not self.rounds or case.id in drawn]

    def token_cap(self, state: EntrantState, case: Case) -> int:
        """Thinking has a budget of its own, so that it does not crowd out the answer."""
        plan = self.plan
        thinks = (state.serving and state.serving.think) or any(s.thinking for s in state.probes)
        return (case.max_tokens or plan.max_tokens) + (plan.thinking_tokens if thinks else 0)

    def judged_cases(self, judge: Judge) -> list[Case]:
        return [case for case in self.cases.values() if judge.all_cases or not case.checks]

    def unanswered(self, label: str) -> list[Case]:
        """The owed cases that were never asked, or whose request failed."""
        return [case for case in self.owed(label) if not self.entrants[label].has_answer(case.id)]

    def _apply_to_answer(self, event: ev.Answered | ev.Checked | ev.Judged | ev.Starred) -> None:
        state, case_id = self._entrant(event.entrant), event.case_id
        match event.type:
            case "answered":
                if case_id in state.answers:
                    # Grades belong to the text that this answer replaces.
                    for grades in (state.checks, state.judgements, state.stars):
                        grades.pop(case_id, None)
                state.answers[case_id] = event
            case "checked":
                state.checks[case_id] = event.result
            case "judged":
                state.judgements[case_id] = event.judgement
            case "starred" if event.stars:
                state.stars[case_id] = event.stars
            case "starred":
                state.stars.pop(case_id, None)

    def _keep_time(self, event: ev.Event) -> None:
        kind, since = event.type, self._working_since
        if kind in _NOT_WORK:
            return
        # An interruption is noted at the next start, which may be days after the last work.
        late = kind == "requeued" or (event.type == "ended" and event.status == "interrupted")
        if since and not late:
            self.duration_s = (self.duration_s or 0) + max((event.at - since).total_seconds(), 0)
        working = kind == "started" or (since and kind not in ("ended", "requeued"))
        self._working_since = event.at if working else None

    def _entrant(self, label: str) -> EntrantState:
        if label not in self.entrants:
            raise InputError(f"run {self.id} has no entrant {label!r}; export it again")
        return self.entrants[label]
