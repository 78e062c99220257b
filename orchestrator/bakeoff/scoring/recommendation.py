"""Which entrant to run, in a sentence, and how sure that is."""

from collections.abc import Callable, Iterator, Sequence

from bakeoff.records.plan import Needs
from bakeoff.scoring import figures
from bakeoff.scoring.entrants import Assessment
from bakeoff.scoring.formulas import reaches
from bakeoff.scoring.leads import Leads
from bakeoff.scoring.report import EntrantReport, Lead, Measure, Recommendation
from bakeoff.scoring.run import Run

_NAMES: dict[Measure, str] = {"score": "Score", "quality": "Quality"}
_OUTCOMES = {"score": "recommended", "quality": "recommended", "tps": "fastest"}
_TITLES: tuple[tuple[str, Measure, Callable[[float], str]], ...] = (
    ("Best Score", "score", figures.points),
    ("Best answers", "quality", figures.points),
    ("Fastest", "tps", figures.rate),
)


def hardware_obstacles(entrant: EntrantReport, needs: Needs) -> list[str]:
    """What rules an entrant out, whatever its answers."""
    obstacles = [entrant.disqualified] if entrant.disqualified else []
    if needs.min_tps and (entrant.tps is None or entrant.tps < needs.min_tps):
        speed = "an unknown speed" if entrant.tps is None else figures.rate(entrant.tps)
        obstacles.append(f"{speed} does not meet your minimum of {needs.min_tps:g} tok/s")
    if needs.max_memory_bytes and (entrant.memory_bytes or 0) > needs.max_memory_bytes:
        obstacles.append(
            f"it takes {figures.size(entrant.memory_bytes)}, "
            f"over your limit of {figures.size(needs.max_memory_bytes)}"
        )
    return obstacles


def obstacles(entrant: EntrantReport, needs: Needs) -> list[str]:
    found = hardware_obstacles(entrant, needs)
    if entrant.quality is not None and not reaches(entrant.quality, needs.min_quality):
        found.append(
            f"its Quality of {figures.points(entrant.quality)} "
            f"is under the floor of {needs.min_quality:g}"
        )
    if entrant.verdict == "NOT RECOMMENDED" and not found:
        slow = entrant.counts.too_slow
        cause = f", with {figures.counted(slow, 'answer')} too slow to count" if slow else ""
        found.append(f"its Global of {figures.points(entrant.global_score)} is too low{cause}")
    return found


def recommend(
    run: Run, ranked: Sequence[Assessment], unranked: Sequence[Assessment], measure: Measure
) -> Recommendation:
    """`ranked` is best first by `measure`."""
    reports = [entrant.report for entrant in ranked]
    draft = Recommendation(
        sentence="No entrant is ranked yet." if run.is_open else "No entrant could be ranked.",
        outcome="nothing",
        pick=None,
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
    if run.plan.sweep:
        return _context(run, [entrant.report for entrant in (*ranked, *unranked)], draft)
    if not ranked:
        return draft.model_copy(update={"sentence": _ending(draft.sentence, run, ())})

    # Drawing stopped because of what a dropped entrant's cases showed: a test would overstate it.
    finishers = [entrant for entrant in ranked if not entrant.state.dropped] or ranked
    outlasted = not finishers[0].state.dropped and any(s.dropped for s in run.entrants.values())
    needs, leads = run.plan.needs, Leads(finishers)
    eligible = [each.report for each in finishers if not obstacles(each.report, needs)]
    named, *rivals = eligible or _closest([each.report for each in finishers], needs)
    by_name = {rival.name: rival for rival in rivals}
    over_all = leads.of(named.name, measure if eligible or measure == "tps" else "quality")
    # The rival to speak of is the one that is least surely behind.
    lead = _weakest([each for each in over_all if each.other in by_name])
    on_answers = leads.of(draft.best_answers, "quality") if measure == "score" else []

    if eligible:
        rival = by_name[lead.other] if lead else None
        sentence = _pick(named, rival, lead, measure, len(reports), outlasted)
    else:
        many = f"None is good enough: {named.name} came closest, but"
        start = many if len(run.entrants) > 1 else f"{named.name} is not good enough:"
        sentence = f"{start} {' and '.join(obstacles(named, needs))}"
    clear = lead.clear if lead else outlasted
    return draft.model_copy(
        update={
            "sentence": _ending(sentence, run, unranked),
            "outcome": _OUTCOMES[measure] if eligible else "none_good_enough",
            "pick" if eligible else "closest": named.name,
            "certainty": "clear" if clear else lead and "too_close",
            "rival": lead and lead.other,
            "more_cases": lead and lead.more_cases,
            "details": tuple(_details(named, reports, needs, on_answers, draft)),
            "leads": tuple(dict.fromkeys([*over_all, *on_answers])),
        }
    )


def _weakest(leads: Sequence[Lead]) -> Lead | None:
    return max(leads, key=lambda lead: (lead.p_value, -lead.difference), default=None)


def _best(entrants: Sequence[EntrantReport], figure: Measure) -> str | None:
    return next((entrant.name for entrant in _at_the_top(entrants, figure)), None)


def _at_the_top(entrants: Sequence[EntrantReport], figure: Measure) -> list[EntrantReport]:
    known = [entrant for entrant in entrants if getattr(entrant, figure) is not None]
    top = max((getattr(entrant, figure) for entrant in known), default=0)
    return [entrant for entrant in known if getattr(entrant, figure) == top]


def _closest(entrants: Sequence[EntrantReport], needs: Needs) -> list[EntrantReport]:
    """Those that the fewest hardware limits rule out, best answers first."""
    fewest = min(len(hardware_obstacles(entrant, needs)) for entrant in entrants)
    near = [entrant for entrant in entrants if len(hardware_obstacles(entrant, needs)) == fewest]
    return sorted(near, key=lambda entrant: -(entrant.quality or 0))


def _pick(
    pick: EntrantReport,
    rival: EntrantReport | None,
    lead: Lead | None,
    measure: Measure,
    entrants: int,
    outlasted: bool,
) -> str:
    if measure == "tps":
        speed = figures.rate(pick.tps)
        if not rival or not lead:
            claim = f"{pick.name} runs at {speed}"
        elif lead.clear:
            claim = f"{pick.name} is clearly faster than {rival.name}, at {speed}"
            claim += f" against {figures.rate(rival.tps)}"
        else:
            claim = f"{pick.name} ({speed}) and {rival.name} ({figures.rate(rival.tps)})"
            claim += " are too close to call"
        return f"{claim}; with no Quality, this run ranks by speed alone"
    if not rival or not lead:
        facts = f"with Quality {figures.points(pick.quality)} at {figures.rate(pick.tps)}"
        facts = facts.removesuffix(f" at {figures.UNKNOWN}")
        if entrants == 1 and not outlasted:
            return f"{pick.name} is good enough to run, {facts}"
        why = "the others cannot win" if outlasted else "it alone is good enough"
        return f"Run {pick.name}, {facts}: {why}"
    ours, theirs = (figures.points(getattr(each, measure)) for each in (pick, rival))
    if lead.clear:
        return (
            f"Run {pick.name}: its {_NAMES[measure]} of {ours} "
            f"is clearly better than {theirs} for {rival.name}"
        )
    return (
        f"Run {pick.name}, though it is too close to call against {rival.name} "
        f"({_NAMES[measure]} {ours} against {theirs}){_to_settle(lead)}"
    )


def _to_settle(lead: Lead) -> str:
    return f"; about {lead.more_cases:,} more cases would settle it" if lead.more_cases else ""


def _details(
    named: EntrantReport,
    ranked: Sequence[EntrantReport],
    needs: Needs,
    on_answers: Sequence[Lead],
    best: Recommendation,
) -> Iterator[str]:
    if len(ranked) > 1 and best.best_answers:
        yield " ".join(
            f"{title}: {' and '.join(e.name for e in top)} ({spell(getattr(top[0], figure))})."
            for title, figure, spell in _TITLES
            if (top := _at_the_top(ranked, figure))
        )
    lead = _weakest([each for each in on_answers if each.other == named.name] or on_answers)
    if lead and lead.clear:
        yield f"The answers of {lead.leader} are clearly better than those of {lead.other}."
    elif lead:
        yield f"On answers, {lead.leader} and {lead.other} are too close to call{_to_settle(lead)}."
    for entrant in ranked[: ranked.index(named)]:
        if ruled_out := obstacles(entrant, needs):
            yield f"{entrant.name} ranks higher, but {' and '.join(ruled_out)}."


def _ending(sentence: str, run: Run, unranked: Sequence[Assessment]) -> str:
    sentence = sentence.removesuffix(".")
    if run.is_open:
        return f"{sentence}; the run is not finished."
    if len(unranked) == 1:
        return f"{sentence}; the run is incomplete, as {unranked[0].name} is not ranked."
    if unranked:
        return f"{sentence}; the run is incomplete, as {len(unranked)} entrants are not ranked."
    return f"{sentence}." if run.status == "done" else f"{sentence}; the run is incomplete."


def _context(run: Run, reports: Sequence[EntrantReport], draft: Recommendation) -> Recommendation:
    sweeps = sorted(
        ((entrant.sweep, entrant.name) for entrant in reports if entrant.sweep),
        key=lambda each: -(each[0].usable_ctx or 0),
    )
    sentences = [sweep.sentence for sweep, _ in sweeps] or ["No length has been measured."]
    return draft.model_copy(
        update={
            "sentence": _ending(sentences[0], run, ()),
            "outcome": "context" if sweeps else "nothing",
            "pick": sweeps[0][1] if sweeps and sweeps[0][0].usable_ctx else None,
            "incomplete": run.status != "done",
            "details": tuple(sentences[1:]),
        }
    )
