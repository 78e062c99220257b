"""A run's answers: a light grid of cases by entrants, and the full detail of a case."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from bakeoff.records.answers import Answer, CaseDetail, Cell, Flag, Grid, Row
from bakeoff.records.errors import NotFoundError
from bakeoff.records.events import Event
from bakeoff.records.run import EntrantState, Run
from bakeoff.records.sample import Sample, Transcript
from bakeoff.scoring.formulas import longest_wait_s
from bakeoff.scoring.grading import Grading, check_grade, is_unsure, judge_grade, star_grade
from bakeoff.scoring.probes import measure_speed
from bakeoff.scoring.reply_endings import ran_out_thinking, said_nothing
from bakeoff.work.answers.conversation import as_judged
from bakeoff_judge.checks.spec import describe_check, shorten
from bakeoff_judge.suite import Case

# Grades this far apart, out of 100, are a disagreement.
_DISAGREEMENT = 50


def answer_grid(events: Sequence[Event]) -> Grid:
    sheet = _Sheet(events)
    return Grid(
        entrants=tuple(sheet.run.entrants),
        rows=tuple(sheet.row(index) for index in sheet.asked()),
    )


def case_detail(events: Sequence[Event], case_id: str) -> CaseDetail:
    sheet = _Sheet(events)
    if case_id not in sheet.run.cases:
        raise NotFoundError(f"run {sheet.run.id} has no case {case_id!r}; pick one from its grid")
    return sheet.detail(list(sheet.run.cases).index(case_id), sheet.states)


def case_details(events: Sequence[Event]) -> Iterator[CaseDetail]:
    sheet = _Sheet(events)
    return (sheet.detail(index, sheet.states) for index in sheet.asked())


def worst_answers(events: Sequence[Event], limit: int = 6) -> list[CaseDetail]:
    """Each holds one answer graded under 50, or partly right. Entrants alternate, so that one
    cannot fill the list, and a miss comes first where the others got the case right."""
    sheet = _Sheet(events)
    grades = sheet.grading.grades
    totals = [sum(filter(None, row)) for row in zip(*grades.values(), strict=True)]
    worst_first = [
        sorted(
            (grade, -totals[index], index, state.index)
            for index, grade in enumerate(grades[state.label])
            if grade is not None
            if grade < 0.5 or 0 < (check_grade(state, sheet.grading.cases[index]) or 0) < 1
        )
        for state in sheet.states
    ]
    misses = [miss for row in zip_longest(*worst_first) for miss in sorted(filter(None, row))]
    return [sheet.detail(index, [sheet.states[place]]) for *_, index, place in misses[:limit]]


def describe_grading(case: Case) -> str:
    if case.checks:
        demands = "; ".join(map(describe_check, case.checks))
        return f"{demands[0].upper()}{demands[1:]}."
    return f"Marked by the judge{', against a reference answer' if case.reference else ''}."


def prompt_start(case: Case) -> str:
    return shorten(" ".join(case.prompt[:400].split()), 140)


class _Sheet:
    def __init__(self, events: Sequence[Event]) -> None:
        self.run = Run.from_events(events)
        self.grading = Grading(self.run)
        self.states = list(self.run.entrants.values())
        self._speeds = [measure_speed(state.probes) for state in self.states]

    def asked(self) -> list[int]:
        """The places in the suite of the cases that any entrant owes."""
        owed = {case.id for label in self.run.entrants for case in self.run.owed(label)}
        return [index for index, case in enumerate(self.grading.cases) if case.id in owed]

    def row(self, index: int) -> Row:
        case = self.grading.cases[index]
        cells = tuple(self._cell(index, state) for state in self.states)
        grades = [cell.grade for cell in cells if cell.grade is not None]
        return Row(
            case_id=case.id,
            prompt=prompt_start(case),
            category=case.category,
            graded_by="checks" if case.is_exact else "judge",
            any_failed=any(cell.is_wrong or "failed" in cell.flags for cell in cells),
            entrants_disagree=bool(grades) and max(grades) - min(grades) >= _DISAGREEMENT,
            graders_disagree=any("disputed" in cell.flags for cell in cells),
            cells=cells,
        )

    def detail(self, index: int, states: Sequence[EntrantState]) -> CaseDetail:
        case = self.grading.cases[index]
        return CaseDetail(
            case_id=case.id,
            prompt=case.prompt,
            system=case.system,
            category=case.category,
            reference=case.reference,
            grading=describe_grading(as_judged(self.run, case)),
            answers=tuple(self._answer(index, state) for state in states),
            messages=case.messages,
            tools=case.tools,
            response_format=case.response_format,
        )

    def _answer(self, index: int, state: EntrantState) -> Answer:
        case, cell = self.grading.cases[index], self._cell(index, state)
        answered = state.answers.get(case.id)
        transcript = answered.transcript if answered else Transcript((), Sample())
        return Answer(
            grade=cell.grade,
            flags=cell.flags,
            stars=cell.stars,
            entrant=state.label,
            text=transcript.text,
            messages=tuple(transcript.messages) if transcript.tool_calls else (),
            thinking=transcript.thinking,
            tokens=transcript.tokens,
            wait_s=self._speeds[state.index].wait_s(self.run, answered) if answered else None,
            check=state.checks.get(case.id),
            judgement=state.judgements.get(case.id),
            failure=transcript.sample.failure,
        )

    def _cell(self, index: int, state: EntrantState) -> Cell:
        case, grade = self.grading.cases[index], self.grading.grades[state.label][index]
        answered, stars = state.answers.get(case.id), state.stars.get(case.id)
        if not answered or answered.sample.failure:
            return Cell(grade=None, flags=("failed" if answered else "not_asked",), stars=stars)
        sample = answered.sample
        opinions = [check_grade(state, case), judge_grade(state, case), stars and star_grade(stars)]
        given = [100 * opinion for opinion in opinions if opinion is not None]
        wait_s = self._speeds[state.index].wait_s(self.run, answered)
        flags: dict[Flag, bool] = {
            "ungraded": grade is None,
            "unsure": is_unsure(state, case),
            "empty": said_nothing(sample),
            "cut_off": sample.finish == "length",
            "repeated": sample.finish == "repeat",
            "ran_out_thinking": ran_out_thinking(sample),
            "too_slow": (wait_s or 0) > longest_wait_s(case.category, self.run.plan.needs),
            "reused": answered.reused,
            "partly_right": 0 < (check_grade(state, case) or 0) < 1,
            "disputed": len(given) > 1 and max(given) - min(given) > _DISAGREEMENT,
        }
        return Cell(
            grade=None if grade is None else 100 * grade,
            flags=tuple(flag for flag, raised in flags.items() if raised),
            stars=stars,
        )
