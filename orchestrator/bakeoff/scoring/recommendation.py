"""Which entrant to run, in a sentence, and how sure that is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from bakeoff.records import figures
from bakeoff.records.plan import Needs, Pick
from bakeoff.records.report import Basis, EntrantReport, Lead, Measure, Recommendation
from bakeoff.records.run import Run
from bakeoff.scoring import pick_sentence
from bakeoff.scoring.assessment import Assessment
from bakeoff.scoring.formulas import UNFELT_WAIT_S, reaches
from bakeoff.scoring.merit import basis_for, best_first, merit_of
from bakeoff.scoring.significance import Leads
from bakeoff.scoring.user_limits import obstacles, speed_obstacles

_TITLES: tuple[tuple[str, Measure, Callable[[float], str]], ...] = (
    ("Best Score", "score", figures.points),
    ("Best answers", "quality", figures.points),
    ("Fastest", "tps", figures.rate),
)
# A rival with answers no better, whose wait is this many times as long, has nothing to offer.
_FAR_SLOWER = 2


@dataclass(frozen=True)
class _Choice:
    """`lead` is over the rival, the one that is least surely behind."""

    named: Assessment
    good_enough: bool
    basis: Basis
    rival: EntrantReport | None
    lead: Lead | None
    certainty: Literal["clear", "quicker", "too_close"] | None


def recommend(
    run: Run,
    ranked: Sequence[Assessment],
    unranked: Sequence[Assessment],
    ranked_by: Measure,
    pick: Pick | None,
) -> Recommendation:
    reports = [entrant.report for entrant in ranked]
    # Drawing stopped because of what a dropped entrant's cases showed: a test would overstate it.
    finishers = [entrant for entrant in ranked if not entrant.state.dropped] or ranked
    basis = basis_for(pick, ranked_by, finishers)
    draft = Recommendation(
        sentence="No entrant is ranked yet." if run.is_open else "No entrant could be ranked.",
        outcome="nothing",
        pick=None,
        basis=basis,
        closest=None,
        best_score=_best(reports, "score"),
        best_answers=_best(reports, "quality"),
        fastest=_best(reports, "tps"),
        certainty=None,
        rival=None,
        more_cases=None,
        incomplete=bool(unranked) or run.status != "done",
        details=(),
        leads=(),
    )
    if not ranked:
        return draft.model_copy(update={"sentence": with_ending(draft.sentence, run)})

    leads = Leads(finishers)
    choice = _choose(run, finishers, leads, basis)
    named, lead, certainty = choice.named, choice.lead, choice.certainty
    if doubt := _doubt(choice, ranked):
        certainty = certainty and "too_close"
    sentence = _sentence(run, choice, doubt)
    on_answers = leads.of(draft.best_answers, "quality") if basis in ("pick", "score") else []
    outcome = "fastest" if basis == "tps" else "recommended"
    # Speed alone says nothing of which model to run for a suite.
    is_pick = choice.good_enough and not (basis == "tps" and run.suite)
    return draft.model_copy(
        update={
            "sentence": with_ending(sentence, run, unranked),
            "outcome": outcome if choice.good_enough else "none_good_enough",
            "pick": named.name if is_pick else None,
            "closest": None if choice.good_enough else named.name,
            "certainty": certainty,
            "rival": lead and lead.other,
            "more_cases": lead and lead.more_cases,
            "details": tuple(_details(choice, ranked, leads, draft)),
            "leads": tuple(dict.fromkeys([*leads.of(named.name, choice.basis), *on_answers])),
        }
    )


def _choose(run: Run, finishers: Sequence[Assessment], leads: Leads, basis: Basis) -> _Choice:
    needs = run.plan.needs
    eligible = [each for each in finishers if not obstacles(each.report, needs)]
    eligible = [each for each in eligible if _is_close(each.report)] or eligible
    if not eligible and basis != "tps":
        basis = "quality"
    named, *others = best_first(eligible or _least_hindered(finishers, needs), basis)
    rivals = {each.name: each.report for each in others}
    over_rivals = [each for each in leads.of(named.name, basis) if each.other in rivals]
    doubts = [each for each in over_rivals if not each.clear]

    def offers_nothing(lead: Lead) -> bool:
        ours, theirs = named.report.wait_s or 0, rivals[lead.other].wait_s or 0
        felt = theirs > _FAR_SLOWER * max(ours, UNFELT_WAIT_S)
        return basis == "pick" and felt and lead.difference >= 0

    contested = [each for each in doubts if not offers_nothing(each)]
    lead = max(contested or over_rivals, key=lambda each: each.p_value, default=None)
    outlasted = not named.state.dropped and any(s.dropped for s in run.entrants.values())
    return _Choice(
        named=named,
        good_enough=bool(eligible),
        basis=basis,
        rival=rivals[lead.other] if lead else None,
        lead=lead,
        certainty="too_close"
        if contested
        else "quicker"
        if doubts
        else "clear"
        if lead or outlasted
        else None,
    )


def _is_close(entrant: EntrantReport) -> bool:
    return entrant.closeness is not None and entrant.closeness.outcome == "close_enough"


def _least_hindered(entrants: Sequence[Assessment], needs: Needs) -> list[Assessment]:
    hindrances = [len(speed_obstacles(entrant.report, needs)) for entrant in entrants]
    return [each for each, n in zip(entrants, hindrances, strict=True) if n == min(hindrances)]


def _doubt(choice: _Choice, ranked: Sequence[Assessment]) -> str | None:
    """A sentence on answers that count as wrong, but might have changed the pick."""
    if capped := _held_back(choice, ranked, Assessment.cut_short):
        cut = figures.counted(len(capped.cut_short()), "answer")
        return f"The token cap may have decided this: it cut off {cut} of {capped.name}"
    if unread := _held_back(choice, ranked, lambda each: each.unsure):
        unsure = figures.counted(len(unread.unsure), "unsure answer")
        return f"A judge might change this, by reading out {unsure} of {unread.name}"
    return None


def _held_back(
    choice: _Choice, ranked: Sequence[Assessment], cases_of: Callable[[Assessment], list[str]]
) -> Assessment | None:
    """One that would be the pick, had its answers to those cases come out right."""
    named, needs = choice.named, choice.named.run.plan.needs
    to_beat = merit_of(named, choice.basis).worth(named.report.quality)
    for each in ranked:
        if (each is named and choice.good_enough) or not cases_of(each):
            continue
        quality = each.quality_if_right(cases_of(each)) or 0
        wins = not choice.good_enough or merit_of(each, choice.basis).worth(quality) > to_beat
        if wins and reaches(quality, needs.min_quality) and not speed_obstacles(each.report, needs):
            return each
    return None


def _sentence(run: Run, choice: _Choice, doubt: str | None) -> str:
    named, rival, lead = choice.named.report, choice.rival, choice.lead
    grading = choice.named.grading
    judged = not grading.judge_left_out and None in grading.groups
    if doubt and lead:
        lead = lead.model_copy(update={"clear": False, "more_cases": None})
    if not choice.good_enough:
        many = f"None is good enough: {named.name} came closest, but"
        start = many if len(run.contenders) > 1 else f"{named.name} is not good enough:"
        sentence = f"{start} {' and '.join(obstacles(named, run.plan.needs))}"
    elif choice.basis == "tps":
        sentence = pick_sentence.on_speed(named, rival, lead)
    elif choice.basis == "score" and rival and lead:
        sentence = pick_sentence.on_score(named, rival, lead)
    elif len(run.contenders) == 1 and not named.closeness:
        sentence = f"{named.name} is good enough to run: "
        sentence += pick_sentence.on_answers_and_wait(named, None, judged)
    else:
        sentence = f"Run {named.name}: {pick_sentence.on_answers_and_wait(named, rival, judged)}"
        sentence += "" if doubt else _how_sure(choice)
    return f"{sentence}. {doubt}" if doubt else sentence


def _how_sure(choice: _Choice) -> str:
    if not choice.lead and choice.named.report.closeness:
        return ""
    if not choice.lead:
        return ". The others cannot win" if choice.certainty else ". It alone is good enough"
    if choice.certainty == "too_close":
        return f". That is too close to call{pick_sentence.to_settle(choice.lead)}"
    return f". {choice.named.name} is clearly better for this work" * choice.lead.clear


def _best(entrants: Sequence[EntrantReport], figure: Measure) -> str | None:
    return next((entrant.name for entrant in _at_the_top(entrants, figure)), None)


def _at_the_top(entrants: Sequence[EntrantReport], figure: Measure) -> list[EntrantReport]:
    known = [entrant for entrant in entrants if getattr(entrant, figure) is not None]
    top = max((getattr(entrant, figure) for entrant in known), default=0)
    return [entrant for entrant in known if getattr(entrant, figure) == top]


def _details(
    choice: _Choice, ranked: Sequence[Assessment], leads: Leads, best: Recommendation
) -> Iterator[str]:
    named, rival, needs = choice.named.report, choice.rival, choice.named.run.plan.needs
    reports = {entrant.name: entrant.report for entrant in ranked}
    if choice.good_enough and named.verdict == "NOT RECOMMENDED":
        yield from _why_poor_verdict(named, list(reports.values()))
    if choice.certainty == "quicker" and choice.lead:
        to_settle = pick_sentence.to_settle(choice.lead)
        yield (
            f"On {figures.counted(choice.lead.cases, 'case')}, it cannot be ruled out that "
            f"{choice.lead.other} is worth its wait on others{to_settle}."
        )
    elif rival and choice.basis in ("pick", "score"):
        pair = {named.name, rival.name}
        for lead in (each for name in pair for each in leads.of(name, "quality")):
            if lead.other in pair and lead.clear:
                yield f"The answers of {lead.leader} are clearly better than those of {lead.other}."
            elif lead.other in pair and choice.certainty == "clear":
                yield f"On answers alone, {lead.leader} and {lead.other} could not be told apart."
    order = [each.name for each in best_first(ranked, choice.basis)]
    for name, entrant in reports.items():
        best_score = name == best.best_score and (entrant.score or 0) > (named.score or 0)
        ahead = best_score or order.index(name) < order.index(named.name)
        start = f"{name} has the best Score" if best_score else f"{name} would come first"
        if ahead and (ruled_out := obstacles(entrant, needs)):
            yield f"{start}, but {' and '.join(ruled_out)}."
        elif ahead and _is_close(named) and not _is_close(entrant):
            yield f"{start}, but there are too few cases to say that it is close enough."
        elif best_score and choice.basis == "pick":
            yield f"{start}, {_why_not_by_score(entrant, named)}."
    if len(ranked) > 1 and best.best_answers:
        yield " ".join(
            f"{title}: {' and '.join(e.name for e in top)} ({spell(getattr(top[0], figure))})."
            for title, figure, spell in _TITLES
            if (top := _at_the_top(list(reports.values()), figure))
        )


def _why_poor_verdict(pick: EntrantReport, entrants: Sequence[EntrantReport]) -> Iterator[str]:
    slow = pick.counts.too_slow
    cause = f"{figures.counted(slow, 'answer')} took too long" if slow else "it runs slowly"
    yield f"Its verdict is still NOT RECOMMENDED, because {cause} on this machine."
    if all(each.counts.thought for each in entrants if each.model == pick.model):
        yield f"It thinks before it answers; {pick.model}@think=off may do as well, and far sooner."


def _why_not_by_score(entrant: EntrantReport, pick: EntrantReport) -> str:
    if (entrant.wait_s or 0) > (pick.wait_s or 0):
        waits = f"{figures.seconds(entrant.wait_s)} against {figures.seconds(pick.wait_s)}"
        return f"which leaves out how long a whole reply takes: {waits}"
    qualities = f"{figures.points(entrant.quality)} against {figures.points(pick.quality)}"
    return f"but its speed does not make up for its answers: Quality {qualities}"


def with_ending(sentence: str, run: Run, unranked: Sequence[Assessment] = ()) -> str:
    """It says so if the run is not whole."""
    sentence = sentence.removesuffix(".")
    if run.is_open:
        return f"{sentence}; the run is not finished."
    if len(unranked) == 1:
        return f"{sentence}; the run is incomplete, as {unranked[0].name} is not ranked."
    if unranked:
        return f"{sentence}; the run is incomplete, as {len(unranked)} entrants are not ranked."
    return f"{sentence}." if run.status == "done" else f"{sentence}; the run is incomplete."
