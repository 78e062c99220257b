"""The sentence that leads a run with a reference, and what a reader must know to trust it."""

from collections.abc import Iterator, Sequence
from typing import get_args

from bakeoff.records import figures
from bakeoff.records.closeness import Closeness, Nearness
from bakeoff.records.report import Recommendation
from bakeoff.scoring.assessment import Assessment
from bakeoff.scoring.entrant_notes import refused_prompts
from bakeoff.scoring.recommendation import with_ending
from bakeoff.scoring.user_limits import obstacles


def led_by_closeness(
    advice: Recommendation,
    reference: Assessment,
    contenders: Sequence[Assessment],
    missing: Sequence[Assessment],
) -> Recommendation:
    """Speaks of the pick, or else of the nearest. The pick's own sentence comes second."""
    run = reference.run
    held = {each: found for each in contenders if (found := each.report.closeness)}
    on_pick = f"{advice.sentence.removesuffix(with_ending('', run, missing))}."
    outcome: Nearness = "too_few_cases"
    closest = advice.closest
    if held:
        named = next((each for each in held if each.name == advice.pick), None) or min(
            held, key=lambda e: (get_args(Nearness).index(held[e].outcome), -held[e].difference)
        )
        outcome, closest = held[named].outcome, closest and named.name
        sentence = _sentence(named, held[named], len(held))
    else:
        sentence = f"There are too few graded cases to hold any model against {reference.name}"
    if advice.pick and outcome == "too_few_cases":
        on_pick = on_pick.replace("Run ", "If you must choose now, run ", 1)
    in_doubt = any(each.cut_short() or each.unsure for each in contenders)
    adds_to_it = advice.pick or not held or in_doubt
    return advice.model_copy(
        update={
            "sentence": with_ending(sentence, run, missing),
            "closeness": outcome,
            "closest": closest,
            "details": (*[on_pick] * bool(adds_to_it), *advice.details),
        }
    )


def on_fairness(logged: Assessment) -> Iterator[str]:
    """Where the logged reply is both an answer and what answers are graded against."""
    run = logged.run
    cases = list(run.cases.values())[: logged.grading.suite_size]
    own = [case for case in cases if run.is_own_key(case.id)]
    if checked := sum(bool(case.checks) for case in own):
        yield (
            f"On {figures.counted(checked, 'checked case')}, the key is the logged reply itself: "
            f"{logged.name} cannot fail there, and any other answer counts as wrong even if the "
            "log was. Add `expected` to the rows where you know better."
        )
    if len(own) > checked and not logged.grading.judge_left_out:
        yield (
            f"On {figures.counted(len(own) - checked, 'open case')}, the judge marked the logged "
            "reply like any other, and was not given it as a reference."
        )


def _sentence(named: Assessment, found: Closeness, contenders: int) -> str:
    name, reference, within = named.name, found.reference, f"{found.within:g}"
    size = named.grading.suite_size
    cases = figures.counted(found.cases, "case")
    cases = cases if found.cases == size else f"the {cases} of {size:,} graded for both"
    gap = (
        f"{_gap(found.difference, ' points')} in Quality over {cases} "
        f"({100 * found.confidence:.3g}% interval: {_range(found)})"
    )
    if found.outcome == "not_close_enough":
        start = f"No model is close enough to {reference}: the nearest, {name},"
        start = start if contenders > 1 else f"{name} is not close enough to {reference}: it"
        return f"{start} is {gap}, and you allow {within}"
    ruled_out = " and ".join(obstacles(named.report, named.run.plan.needs))
    if found.outcome == "close_enough":
        refused = len(refused_prompts(named.state))
        unanswered = refused and f"it could not answer {figures.counted(refused, 'case')}"
        but = f", but {ruled_out or unanswered}" if ruled_out or unanswered else ""
        return f"{name} is close enough to {reference}{but}: it is {gap}, and you allow {within}"
    rest = f"; about {found.more_cases:,} more would settle it" if found.more_cases else ""
    points = "point" if found.within == 1 else "points"
    return (
        f"There are too few cases to say whether {name} is within {within} {points} of "
        f"{reference}: it is {gap}{f'; in any case, {ruled_out}' if ruled_out else rest}"
    )


def _gap(difference: float, unit: str = "") -> str:
    if unit and abs(difference) < 0.05:
        return "level"
    return f"{abs(difference):.1f}{unit} {'behind' if difference < 0 else 'ahead'}"


def _range(found: Closeness) -> str:
    if found.low < 0 <= found.high:
        return f"{_gap(found.low)} to {_gap(found.high)}"
    nearer, further = sorted((found.low, found.high), key=abs)
    return f"{abs(nearer):.1f} to {_gap(further)}"
