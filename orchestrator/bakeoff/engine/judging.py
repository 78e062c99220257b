"""The judge's part of a run, which starts when every entrant is gone."""

import copy
from dataclasses import replace

from bakeoff.engine.judge_requests import UnansweredError
from bakeoff.engine.judge_tasks import Shown, ToMark, ToSettle
from bakeoff.engine.marking import Marking
from bakeoff.engine.provisioning import Provisioner
from bakeoff.engine.served_judge import ServedJudge, judge_model
from bakeoff.records.errors import OutsideError
from bakeoff.records.events import Checked, Event, Judged, JudgeSeated, Released
from bakeoff.records.figures import counted
from bakeoff.records.plan import Entrant, Judge
from bakeoff.records.run import EntrantState, Run
from bakeoff.scoring.judge_standing import why_marks_do_not_count
from bakeoff.serving.journal import Journal
from bakeoff.serving.live import JUDGE
from bakeoff.serving.resources import Resources
from bakeoff.work.answers.conversation import as_judged, history
from bakeoff_judge.audit import built_in_pairs
from bakeoff_judge.grades import CheckResult, Judgement
from bakeoff_judge.plants import Plant, anchored, plants_for, summarise
from bakeoff_judge.suite import Case

SHORT_CHECK = "the short built-in set"

_Answer = tuple[EntrantState, Case]


class Judging:
    """When a run is judged again, nothing is stored until the new marks are whole and count."""

    def __init__(
        self, resources: Resources, journal: Journal, judge: Judge, deadline: float | None
    ) -> None:
        self._resources = resources
        self._journal = journal
        self._run = journal.run
        self._judge = judge
        self._deadline = deadline
        self._held: list[Event] = []

    async def mark_answers(self, provisioner: Provisioner, entrant: Entrant) -> None:
        run = self._run
        answers, undecided = judgeable(run, self._judge), left_to_judge(run)
        if not (run.judge_only or self._unmarked(answers) or self._unsettled(undecided)):
            return
        self._journal.live.stage(JUDGE, "loading")
        real = {case.id: state.answers[case.id].transcript.text for state, case in answers}
        cases = [run.cases[name] for name in real if run.draws[name] == 1]
        plants = plants_for(cases or [answers[0][1]], real) if answers else []
        marks = [*map(self._to_mark, answers), *map(self._planted, plants)]
        texts = [t.texts for t in marks] + [t.texts for t in map(self._to_settle, undecided)]
        model = await judge_model(
            self._resources, provisioner, entrant, self._run.id, self._judge, texts
        )
        try:
            await model.open()
            served_judge = ServedJudge(self._resources, model, self._judge, self._run.plan.slots)
            await self._mark_all(served_judge, answers, undecided, plants)
            await self._replace_marks()
        except UnansweredError as error:
            raise OutsideError(await model.explain(str(error))) from error
        finally:
            await model.close()
            await self._journal.record(Released(entrant=None))

    async def _mark_all(
        self,
        served_judge: ServedJudge,
        answers: list[_Answer],
        undecided: list[_Answer],
        plants: list[Plant],
    ) -> None:
        run, live = self._run, self._journal.live
        seated = run.seated if run.seated and run.seated.key == served_judge.key else None
        owed = self._unmarked(answers) if seated else answers
        unsettled = self._unsettled(undecided) if seated else undecided
        audit = await served_judge.remembered_audit()
        pairs = () if audit else built_in_pairs(short=True)
        # The marks so far were anchored on these, so the rest must be too.
        found = seated.plants if seated else None
        plants = [] if found or (audit and not audit.trusted) else plants
        marking = Marking(self._resources, self._journal, served_judge, self._deadline)
        questions = [*map(self._planted, plants), *map(self._to_mark, owed)]
        to_settle = [] if audit and not audit.trusted else list(map(self._to_settle, unsettled))
        done = len(answers) - len(owed) + len(undecided) - len(unsettled)
        await marking.prepare([*questions, *to_settle], len(pairs), done)
        live.stage(JUDGE, "judging", "checking the judge")
        if audit is None:
            audit = await served_judge.audit(pairs, SHORT_CHECK, lambda: live.advance(JUDGE))
            # Without a digest, the same name may be another model next time.
            await served_judge.remember(audit, for_later_runs=served_judge.known)
        if plants and audit.trusted:
            marked: list[tuple[Plant, Judgement]] = []

            async def note(place: int, judgement: Judgement, _: bool) -> None:
                marked.append((plants[place], judgement))

            await marking.mark(questions[: len(plants)], note)
            found = summarise(marked)
        await self._record(
            JudgeSeated(
                judge=self._judge,
                key=served_judge.key,
                serving=served_judge.model.serving,
                audit=audit,
                plants=found,
            )
        )
        if not audit.trusted or (found and found.fooled):
            self._refuse_if_worse()
            # Its marks are still shown, but a check has only one result.
            to_settle = []

        async def keep(place: int, judgement: Judgement, reused: bool) -> None:
            state, case = owed[place]
            judgement = anchored(judgement, found, case, state.answers[case.id].transcript.text)
            await self._record(
                Judged(entrant=state.label, case_id=case.id, judgement=judgement, reused=reused)
            )

        async def decide(place: int, result: CheckResult, _: bool) -> None:
            state, case = unsettled[place]
            graders = state.graders[case.id]
            await self._record(
                Checked(entrant=state.label, case_id=case.id, result=result, graders=graders)
            )

        live.stage(JUDGE, "judging")
        await marking.mark(questions[len(plants) :], keep)
        await marking.mark(to_settle, decide)

    async def _record(self, event: Event) -> None:
        if self._run.judge_only:
            self._held.append(event)
        else:
            await self._journal.record(event)

    async def _replace_marks(self) -> None:
        self._refuse_if_worse()
        if self._held:
            await self._journal.record(*self._held)

    def _refuse_if_worse(self) -> None:
        """Marks that count give way only to others that count, for every answer that had one."""
        if not self._held or why_marks_do_not_count(self._run):
            return
        trial = copy.copy(self._run)
        trial.entrants = {
            label: replace(state, judgements=dict(state.judgements), checks=dict(state.checks))
            for label, state in self._run.entrants.items()
        }
        for event in self._held:
            trial.apply(event)
        if why := why_marks_do_not_count(trial):
            raise OutsideError(why)
        lost = sum(
            _lost(self._run.entrants[event.entrant], event)
            for event in self._held
            if isinstance(event, Judged | Checked)
        )
        if lost:
            raise OutsideError(f"it gave no marks to {counted(lost, 'answer')} that had them")

    def _shown(self, answer: _Answer) -> Shown:
        state, case = answer
        text, earlier = state.answers[case.id].transcript.text, history(self._run, state, case)
        return Shown(as_judged(self._run, case), text, tuple(earlier))

    def _to_mark(self, answer: _Answer) -> ToMark:
        return ToMark(self._shown(answer), explain=True)

    def _planted(self, plant: Plant) -> ToMark:
        return ToMark(Shown(as_judged(self._run, plant.case), plant.text, ()), explain=False)

    def _to_settle(self, answer: _Answer) -> ToSettle:
        state, case = answer
        return ToSettle(self._shown(answer), state.for_judge[case.id])

    @staticmethod
    def _unsettled(answers: list[_Answer]) -> list[_Answer]:
        return [(state, case) for state, case in answers if state.checks[case.id].passed is None]

    @staticmethod
    def _unmarked(answers: list[_Answer]) -> list[_Answer]:
        return [
            (state, case)
            for state, case in answers
            if case.id not in state.judgements or not state.judgements[case.id].marks
        ]


def judgeable(run: Run, judge: Judge) -> list[_Answer]:
    """Case by case, so that a judge which stops early has treated all entrants alike."""
    return [
        (state, case)
        for case in run.judged_cases(judge)
        for state in run.entrants.values()
        if state.has_answer(case.id)
    ]


def left_to_judge(run: Run) -> list[_Answer]:
    """Those whose checks the rules could not decide, though a judge may have since."""
    return [
        (state, case)
        for case in run.cases.values()
        for state in run.entrants.values()
        if case.id in state.for_judge
    ]


def _lost(state: EntrantState, event: Judged | Checked) -> bool:
    if event.type == "judged":
        old = state.judgements.get(event.case_id)
        return bool(old and old.marks and not event.judgement.marks)
    return state.checks[event.case_id].passed is not None and event.result.passed is None
