"""The judge's part of a run, which starts when every entrant is gone."""

import copy
from dataclasses import replace

from bakeoff.engine.judge_requests import UnansweredError
from bakeoff.engine.marking import Asked, Marking
from bakeoff.engine.provisioning import Provisioner
from bakeoff.engine.served_judge import ServedJudge, judge_model
from bakeoff.records.errors import OutsideError
from bakeoff.records.events import Event, Judged, JudgeSeated, Released
from bakeoff.records.figures import counted
from bakeoff.records.plan import Entrant, Judge
from bakeoff.records.run import EntrantState, Run
from bakeoff.scoring.judge_standing import why_marks_do_not_count
from bakeoff.serving.journal import Journal
from bakeoff.serving.live import JUDGE
from bakeoff.serving.resources import Resources
from bakeoff.work.answers.conversation import as_judged, history
from bakeoff_judge.audit import built_in_pairs
from bakeoff_judge.grades import Judgement
from bakeoff_judge.plants import Plant, anchored, plants_for, summarise
from bakeoff_judge.suite import Case

SHORT_CHECK = "the short built-in set"
_NONE = Judgement(marks=None, reason="")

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
        answers = judgeable(self._run, self._judge)
        if not answers or not (self._run.judge_only or self._unmarked(answers)):
            return
        self._journal.live.stage(JUDGE, "loading")
        real = {case.id: state.answers[case.id].transcript.text for state, case in answers}
        cases = [self._run.cases[name] for name in real if self._run.draws[name] == 1]
        plants = plants_for(cases or [answers[0][1]], real)
        questions = [*map(self._question, answers), *map(self._planted, plants)]
        texts = [question.texts for question in questions]
        model = await judge_model(
            self._resources, provisioner, entrant, self._run.id, self._judge, texts
        )
        try:
            await model.open()
            served_judge = ServedJudge(self._resources, model, self._judge, self._run.plan.slots)
            await self._mark_all(served_judge, answers, plants)
            await self._replace_marks()
        except UnansweredError as error:
            raise OutsideError(await model.explain(str(error))) from error
        finally:
            await model.close()
            await self._journal.record(Released(entrant=None))

    async def _mark_all(
        self, served_judge: ServedJudge, answers: list[_Answer], plants: list[Plant]
    ) -> None:
        run, live = self._run, self._journal.live
        seated = run.seated if run.seated and run.seated.key == served_judge.key else None
        owed = self._unmarked(answers) if seated else answers
        audit = await served_judge.remembered_audit()
        pairs = () if audit else built_in_pairs(short=True)
        # The marks so far were anchored on these, so the rest must be too.
        found = seated.plants if seated else None
        plants = [] if found or (audit and not audit.trusted) else plants
        marking = Marking(self._resources, self._journal, served_judge, self._deadline)
        questions = [*map(self._planted, plants), *map(self._question, owed)]
        await marking.prepare(questions, len(pairs), done=len(answers) - len(owed))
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

        async def keep(place: int, judgement: Judgement, reused: bool) -> None:
            state, case = owed[place]
            judgement = anchored(judgement, found, case, state.answers[case.id].transcript.text)
            await self._record(
                Judged(entrant=state.label, case_id=case.id, judgement=judgement, reused=reused)
            )

        live.stage(JUDGE, "judging")
        await marking.mark(questions[len(plants) :], keep)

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
            label: replace(state, judgements=dict(state.judgements))
            for label, state in self._run.entrants.items()
        }
        for event in self._held:
            trial.apply(event)
        if why := why_marks_do_not_count(trial):
            raise OutsideError(why)
        lost = sum(
            bool(self._run.entrants[event.entrant].judgements.get(event.case_id, _NONE).marks)
            for event in self._held
            if event.type == "judged" and not event.judgement.marks
        )
        if lost:
            raise OutsideError(f"it gave no marks to {counted(lost, 'answer')} that had them")

    def _question(self, answer: _Answer) -> Asked:
        state, case = answer
        text, earlier = state.answers[case.id].transcript.text, history(self._run, state, case)
        return Asked(as_judged(self._run, case), text, tuple(earlier), explain=True)

    def _planted(self, plant: Plant) -> Asked:
        return Asked(as_judged(self._run, plant.case), plant.text, (), explain=False)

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
