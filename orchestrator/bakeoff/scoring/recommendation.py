"""Which entrant to run, in a sentence, and how sure that is."""

from collections.abc import Sequence

from bakeoff.records.plan import Needs
from bakeoff.scoring import figures
from bakeoff.scoring.entrants import Assessment
from bakeoff.scoring.formulas import reaches
from bakeoff.scoring.leads import leads
from bakeoff.scoring.report import EntrantReport, Lead, Measure, Recommendation
from bakeoff.scoring.run import Run

_NAMES: dict[Measure, str] = {"score": "Score", "quality": "Quality", "tps": "speed"}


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
    needs = run.plan.needs
    reports = [entrant.report for entrant in ranked]
    # Drawing stopped on what these cases showed, so a test on them would overstate it.
    finishers = [entrant for entrant in ranked if not entrant.state.dropped] or ranked
    standing = [entrant.report for entrant in finishers]
    eligible = [entrant for entrant in standing if not obstacles(entrant, needs)]
    found = {measure: leads(finishers, measure)}
    if measure == "score":
        found["quality"] = leads(finishers, "quality")
    draft = Recommendation(
        sentence="",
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
        working = run.status in ("queued", "running")
        why = "No entrant is ranked yet" if working else "No entrant could be ranked"
        return draft.model_copy(update={"sentence": f"{why}, so the run is incomplete."})

    if eligible:
        named, rivals = eligible[0], eligible[1:]
        against = [found[measure][named.name, rival.name] for rival in rivals]
    else:
        named, against = _closest(standing, needs, found.get("quality", {}))
    # The rival to speak of is the one least surely behind.
    lead = max(against, key=lambda each: (each.p_value, -each.difference), default=None)
    outlasted = len(finishers) < len(ranked)
    if eligible:
        rival = next((each for each in standing if lead and each.name == lead.other), None)
        sentence = _pick(named, rival, lead, measure, len(reports), outlasted)
    else:
        verb = "is not good enough:" if len(reports) == 1 else "came closest, but"
        lead_in = "" if len(reports) == 1 else "None is good enough: "
        sentence = f"{lead_in}{named.name} {verb} {' and '.join(obstacles(named, needs))}"

    details = _details(named, reports, needs, measure, found, draft)
    if not eligible and lead:
        details.insert(0, _on_answers(lead))
    settled = "clear" if (lead.clear if lead else outlasted) else None
    return draft.model_copy(
        update={
            "sentence": f"{sentence}{_incompleteness(run, unranked)}.",
            "outcome": ("fastest" if measure == "tps" else "recommended")
            if eligible
            else "none_good_enough",
            "pick" if eligible else "closest": named.name,
            "certainty": settled or ("too_close" if lead else None),
            "rival": lead and lead.other,
            "more_cases": lead and lead.more_cases,
            "details": tuple(dict.fromkeys(details)),
            "leads": tuple(
                each
                for pairs in found.values()
                for each in pairs.values()
                if each.leader in (named.name, draft.best_score, draft.best_answers)
            ),
        }
    )


def _best(entrants: Sequence[EntrantReport], figure: Measure) -> str | None:
    known = [entrant for entrant in entrants if getattr(entrant, figure) is not None]
    return max(known, key=lambda entrant: getattr(entrant, figure)).name if known else None


def _closest(
    standing: Sequence[EntrantReport], needs: Needs, on_answers: dict[tuple[str, str], Lead]
) -> tuple[EntrantReport, list[Lead]]:
    """The best answers among those with the fewest other obstacles, and its leads over them."""
    fewest = min(len(hardware_obstacles(entrant, needs)) for entrant in standing)
    near = [entrant for entrant in standing if len(hardware_obstacles(entrant, needs)) == fewest]
    closest = max(near, key=lambda entrant: entrant.quality or 0)
    pairs = [(closest.name, entrant.name) for entrant in near]
    return closest, [on_answers[pair] for pair in pairs if pair in on_answers]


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
        if entrants == 1:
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


def _on_answers(lead: Lead) -> str:
    if lead.clear:
        return f"The answers of {lead.leader} are clearly better than those of {lead.other}."
    return f"On answers, {lead.leader} and {lead.other} are too close to call{_to_settle(lead)}."


def _details(
    named: EntrantReport,
    reports: Sequence[EntrantReport],
    needs: Needs,
    measure: Measure,
    found: dict[Measure, dict[tuple[str, str], Lead]],
    best: Recommendation,
) -> list[str]:
    details = []
    if len(reports) > 1 and measure != "tps":
        by_name = {entrant.name: entrant for entrant in reports}
        titles = [
            f"{title}: {name} ({spell(getattr(by_name[name], figure))})."
            for title, name, figure, spell in (
                ("Best Score", best.best_score, "score", figures.points),
                ("Best answers", best.best_answers, "quality", figures.points),
                ("Fastest", best.fastest, "tps", figures.rate),
            )
            if name
        ]
        details.append(" ".join(titles))
    if measure == "score":
        behind = [each for each in found["quality"].values() if each.leader == best.best_answers]
        passed_over = [each for each in behind if each.other == named.name]
        if behind:
            details.append(_on_answers(max(passed_over or behind, key=lambda each: each.p_value)))
    details += [
        f"{entrant.name} ranks higher, but {' and '.join(found_obstacles)}."
        for entrant in reports[: reports.index(named)]
        if (found_obstacles := obstacles(entrant, needs))
    ]
    return details


def _incompleteness(run: Run, unranked: Sequence[Assessment]) -> str:
    if len(unranked) == 1:
        return f"; the run is incomplete, as {unranked[0].name} is not ranked"
    if unranked:
        return f"; the run is incomplete, as {len(unranked)} entrants are not ranked"
    if run.status in ("queued", "running"):
        return "; the run is not finished"
    return "" if run.status == "done" else "; the run is incomplete"


def _context(run: Run, reports: Sequence[EntrantReport], draft: Recommendation) -> Recommendation:
    sweeps = sorted(
        ((entrant.sweep, entrant.name) for entrant in reports if entrant.sweep),
        key=lambda each: -(each[0].usable_ctx or 0),
    )
    sentences = [sweep.sentence for sweep, _ in sweeps] or ["No length has been measured."]
    return draft.model_copy(
        update={
            "sentence": f"{sentences[0].removesuffix('.')}{_incompleteness(run, ())}.",
            "outcome": "context" if sweeps else "nothing",
            "pick": sweeps[0][1] if sweeps and sweeps[0][0].usable_ctx else None,
            "incomplete": run.status != "done",
            "details": tuple(sentences[1:]),
        }
    )
