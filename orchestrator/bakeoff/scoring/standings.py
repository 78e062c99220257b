"""A run's entrants assessed and ranked, and the advice that follows."""

from collections.abc import Sequence

from bakeoff.records import figures
from bakeoff.records.plan import DEFAULT_WITHIN, Pick, Weights
from bakeoff.records.report import EntrantReport, Measure, Recommendation
from bakeoff.records.run import Run
from bakeoff.scoring.assessment import Assessment
from bakeoff.scoring.closeness import closeness
from bakeoff.scoring.formulas import MIN_GRADED
from bakeoff.scoring.grading import Grading
from bakeoff.scoring.recommendation import recommend
from bakeoff.scoring.reference_sentence import led_by_closeness, on_fairness
from bakeoff.scoring.user_limits import within_limits

_FROM_LOG = "Its replies come from the log, so it has no speed and no Score."


class Standings:
    def __init__(self, run: Run, weights: Weights, pick: Pick | None, ranks: bool = True) -> None:
        self.run, self.weights, self.pick = run, weights, pick
        self.grading = Grading(run)
        self.entrants = [Assessment(run, s, self.grading, weights) for s in run.entrants.values()]
        self.measured = [each for each in self.entrants if not each.state.entrant.logged]
        self.measure = measure = _measure(self.measured)
        self._why_not = {each: _why_unranked(each, measure) for each in self.entrants if ranks}
        self._ranked = sorted(
            (entrant for entrant, why in self._why_not.items() if not why),
            key=lambda entrant: (bool(entrant.state.dropped), -getattr(entrant.report, measure)),
        )
        self._contenders = [each for each in self._ranked if each.name in run.contenders]
        self.reference = next((e for e in self.entrants if e.state is run.reference), None)
        if self.reference and self.reference.is_graded:
            self._hold_against(self.reference)

    def best_first(self) -> tuple[EntrantReport, ...]:
        return (
            *(each.report.model_copy(update={"rank": n}) for n, each in enumerate(self._ranked, 1)),
            *(
                each.report.model_copy(
                    update={"reason": each.report.reason or self._why_not.get(each)}
                )
                for each in self.entrants
                if each not in self._ranked
            ),
        )

    def recommendation(self) -> Recommendation:
        # One that was dropped before it had answered anything leaves nothing undone.
        missing = [e for e in self.measured if e not in self._ranked and not e.state.dropped]
        advice = recommend(self.run, self._contenders, missing, self.measure, self.pick)
        if self.reference and self.reference.owed and self._contenders:
            advice = led_by_closeness(advice, self.reference, self._contenders, missing)
        logs = [each for each in self.entrants if each.state.entrant.logged]
        fairness = [sentence for each in logs for sentence in on_fairness(each)]
        return advice.model_copy(update={"details": (*advice.details, *fairness)})

    def _hold_against(self, reference: Assessment) -> None:
        plan = self.run.plan
        within = DEFAULT_WITHIN if plan.within is None else plan.within
        for each in self._contenders:
            if differences := self.grading.differences(each.grades, reference.grades):
                found = closeness(differences, reference.name, within, len(self.run.contenders))
                held = each.report.model_copy(update={"closeness": found})
                each.report = within_limits(held, plan.needs)


def _measure(entrants: Sequence[Assessment]) -> Measure:
    if not any(entrant.has_quality_due for entrant in entrants):
        return "tps"
    graded = [entrant.report for entrant in entrants if entrant.is_graded]
    return "quality" if graded and all(each.score is None for each in graded) else "score"


def _why_unranked(entrant: Assessment, measure: Measure) -> str | None:
    if entrant.state.entrant.logged:
        return _FROM_LOG
    if not entrant.state.timed:
        return "It has not been timed."
    if measure != "tps" and not entrant.is_graded:
        return (
            f"Only {entrant.graded} of {figures.counted(entrant.gradable, 'case')} graded; "
            f"a rank needs {MIN_GRADED:.0%}."
        )
    return "Its speed is unknown." if getattr(entrant.report, measure) is None else None
