"""The one fold of a run's events into its current state. Any prefix of a run is a state."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

from bakeoff.records import events as ev
from bakeoff.records.errors import InputError
from bakeoff.records.hardware import Machine, Reading
from bakeoff.records.plan import Entrant, Judge, Mode
from bakeoff.records.repeats import with_repeats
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
    timings: int = 0
    thinks: bool = False
    failed: str | None = None
    dropped: str | None = None
    drawn: set[str] = field(default_factory=set)
    answers: dict[str, ev.Answered] = field(default_factory=dict)
    checks: dict[str, CheckResult] = field(default_factory=dict)
    # What the rules made of the answers that they left to a judge, whatever it has said since.
    for_judge: dict[str, CheckResult] = field(default_factory=dict)
    graders: dict[str, int] = field(default_factory=dict)
    judgements: dict[str, Judgement] = field(default_factory=dict)
    stars: dict[str, int] = field(default_factory=dict)
    steps: dict[int, ev.Stepped] = field(default_factory=dict)
    meters: list[ev.Metered] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)

    @property
    def is_thinker(self) -> bool:
        told = self.serving is not None and bool(self.serving.think)
        return self.thinks or told or any(probe.thinking_tokens for probe in self.probes)

    def has_answer(self, case_id: str) -> bool:
        answer = self.answers.get(case_id)
        return answer is not None and answer.sample.failure is None


@dataclass
class Rejudging:
    """A new judging whose marks are not in yet, and how the run stood before it."""

    judge: Judge
    status: ev.Status
    reason: str | None
    failure: str | None = None


class Run:
    def __init__(self, planned: ev.Planned) -> None:
        self.planned = planned
        self.id = planned.run_id
        self.plan = planned.plan.as_stored()
        self.suite = planned.suite
        copies = with_repeats(self.suite.cases if self.suite else (), self.plan.repeat)
        self.cases = {case_id: case for case_id, (case, _) in copies.items()}
        self.draws = {case_id: draw for case_id, (_, draw) in copies.items()}
        self.entrants = {
            entrant.label: EntrantState(entrant, entrant.label, index)
            for index, entrant in enumerate(self.plan.entrants)
        }
        self.status: ev.Status = "queued"
        self.reason: str | None = None
        self.machine: Machine | None = None
        self.mode: Mode | None = None
        self.rounds: list[ev.Round] = []
        # The judge whose marks are or will be the run's, and whether grading is all that was asked.
        self.judge: Judge | None = self.plan.judge
        self.judge_only = False
        self.seated: ev.JudgeSeated | None = None
        self.judge_failed: str | None = None
        self.rejudging: Rejudging | None = None
        # Time at work, so without the wait in a queue or before a resume.
        self.duration_s: float | None = None
        self._working_since: datetime | None = None
        self._finished_as: ev.Status | None = None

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
            case "requeued" | "judge_seated" | "judge_failed" | "ended":
                self._apply_to_course(event)
            case "started":
                self.status, self.machine, self.mode = "running", event.machine, event.mode
            case "served" if event.purpose == "probes":
                state = self._entrant(event.entrant)
                state.serving, state.probes, state.timed = event.serving, [], None
            case "served":
                self._entrant(event.entrant).answer_serving = event.serving
            case "probed" if not event.warmup:
                self._entrant(event.entrant).probes.append(event.sample)
            case "thought":
                state = self._entrant(event.entrant)
                state.thinks = True
                if state.serving:
                    state.serving = state.serving.model_copy(update={"options": event.options})
            case "timed":
                state = self._entrant(event.entrant)
                state.timed, state.timings = event, state.timings + 1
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

    @property
    def is_open(self) -> bool:
        return self.status in ("queued", "running")

    @property
    def graders(self) -> tuple[int, ...]:
        """The versions that gave its checks' results."""
        return tuple(
            sorted({v for state in self.entrants.values() for v in state.graders.values()})
        )

    @property
    def judge_at_work(self) -> Judge | None:
        return self.rejudging.judge if self.rejudging and self.judge_only else self.judge

    def owed(self, label: str) -> list[Case]:
        """The cases that an entrant is to answer, in the suite's order."""
        state = self.entrants[label]
        if state.entrant.logged:
            return [case for case in self.cases.values() if case.id in state.answers]
        return [case for case in self.cases.values() if not self.rounds or case.id in state.drawn]

    @property
    def reference(self) -> EntrantState | None:
        states = self.entrants.values()
        return next((s for s in states if s.entrant.identity == self.plan.reference), None)

    @property
    def contenders(self) -> list[str]:
        """The entrants that may be picked."""
        reference = self.reference
        return [k for k, s in self.entrants.items() if s is not reference and not s.entrant.logged]

    def is_own_key(self, case_id: str) -> bool:
        """Whether the case's key is an entrant's own answer, so no fair reference for a judge."""
        answers = (state.answers.get(case_id) for state in self.entrants.values())
        return any(answer and answer.own_key for answer in answers)

    @property
    def withholds_references(self) -> bool:
        return any(self.is_own_key(case.id) for case in self.cases.values() if not case.checks)

    def token_cap(self, state: EntrantState, case: Case) -> int:
        """The first that is tried. Thinking has its own budget, not to crowd out the answer."""
        thinking = self.plan.thinking_tokens if state.is_thinker else 0
        return (case.max_tokens or self.plan.max_tokens) + thinking

    def judged_cases(self, judge: Judge) -> list[Case]:
        return [case for case in self.cases.values() if judge.all_cases or not case.checks]

    def rubrics_due(self, state: EntrantState) -> list[str]:
        """The cases on which its answer failed no other check, so that the rubric decides."""
        return [name for name in state.for_judge if self.cases[name].has_rubric]

    def needs(self, judge: Judge) -> bool:
        """Whether the run is incomplete without it. Unsure answers alone never make it so."""
        return any(judge.all_cases or not case.is_exact for case in self.cases.values())

    def unanswered(self, label: str) -> list[Case]:
        """The owed cases that were never asked, or whose request failed."""
        return [case for case in self.owed(label) if not self.entrants[label].has_answer(case.id)]

    @property
    def comparable_caps(self) -> tuple[object, ...]:
        """Under equal ones, two runs' answers had the same room."""
        plan = self.planned.plan
        return plan.max_tokens, plan.thinking_tokens, *(plan.growing_caps or ())

    def _apply_to_course(
        self, event: ev.Requeued | ev.JudgeSeated | ev.JudgeFailed | ev.Ended
    ) -> None:
        rejudging = self.rejudging if self.judge_only else None
        match event.type:
            case "requeued":
                if event.judge:
                    self.rejudging = Rejudging(event.judge, self.status, self.reason)
                else:
                    self.rejudging = (
                        None if self.rejudging and self.rejudging.failure else self.rejudging
                    )
                    for state in self.entrants.values():
                        state.failed = None
                self.status, self.reason, self.judge_only = "queued", None, bool(event.judge)
            case "judge_seated":
                if self.seated and self.seated.key != event.key:
                    for state in self.entrants.values():
                        state.judgements.clear()
                        state.checks.update(state.for_judge)
                self.seated, self.judge, self.judge_failed = event, event.judge, None
                self.rejudging = None if rejudging else self.rejudging
            case "judge_failed" if rejudging:
                rejudging.failure = event.reason
            case "judge_failed":
                self.judge_failed = event.reason
            case "ended" if rejudging:
                self.status, self.reason = rejudging.status, rejudging.reason
                rejudging.failure = event.reason if event.status == "failed" else rejudging.failure
            case "ended":
                self._end(event)

    def _end(self, event: ev.Ended) -> None:
        """A run that has once reached its end stays finished, however later work on it stops."""
        self.status, self.reason = event.status, event.reason
        if event.status in ("done", "incomplete"):
            self._finished_as = event.status
        elif self._finished_as == "done" and self._is_marked():
            self.status, self.reason = "done", None
        elif self._finished_as:
            self.status = "incomplete"

    def _is_marked(self) -> bool:
        if not self.judge:
            return True
        cases = self.judged_cases(self.judge)
        return all(
            all(case.id in state.judgements for case in cases if state.has_answer(case.id))
            and all(state.checks[name].by_judge for name in self.rubrics_due(state))
            for state in self.entrants.values()
        )

    def _apply_to_answer(self, event: ev.Answered | ev.Checked | ev.Judged | ev.Starred) -> None:
        state, case_id = self._entrant(event.entrant), event.case_id
        match event.type:
            case "answered":
                if case_id in state.answers:
                    # Grades belong to the text that this answer replaces.
                    for grades in (state.checks, state.graders, state.judgements, state.stars):
                        grades.pop(case_id, None)
                    state.for_judge.pop(case_id, None)
                state.answers[case_id] = event
            case "checked":
                state.checks[case_id], state.graders[case_id] = event.result, event.graders
                if not event.result.by_judge:
                    state.for_judge.pop(case_id, None)
                    if event.result.for_judge:
                        state.for_judge[case_id] = event.result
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
