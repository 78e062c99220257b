"""The recommendation's first sentence: what the pick gives, and what its rival would."""

from bakeoff.records import figures
from bakeoff.records.report import EntrantReport, Lead

# Waits within this ratio of each other feel the same.
_ALIKE = 1.15


def on_answers_and_wait(pick: EntrantReport, rival: EntrantReport | None, judged: bool) -> str:
    """`judged` says that the judge's marks are part of Quality."""
    ours, theirs = _results(pick, rival or pick, judged)
    wait = f", in {figures.seconds(pick.wait_s)} a reply" if pick.wait_s is not None else ""
    if not rival:
        return f"it {ours}{wait}"
    pace = pace_beside(rival, pick)
    return f"it {ours}{wait}. {rival.name} {f'{pace} and ' if pace else ''}{theirs}"


def pace_beside(entrant: EntrantReport, other: EntrantReport) -> str | None:
    if not (entrant.wait_s and other.wait_s):
        return None
    ratio = max(entrant.wait_s, other.wait_s) / min(entrant.wait_s, other.wait_s)
    if ratio < _ALIKE:
        return "is about as quick"
    times = f"{ratio:,.{1 if ratio < 2.95 else 0}f}".removesuffix(".0")
    quicker = entrant.wait_s < other.wait_s
    return f"is {times} times quicker" if quicker else f"takes {times} times as long"


def on_score(pick: EntrantReport, rival: EntrantReport, lead: Lead) -> str:
    ours, theirs = figures.points(pick.score), figures.points(rival.score)
    if lead.clear:
        return (
            f"Run {pick.name}: its Score of {ours} is clearly better than {theirs} for {rival.name}"
        )
    return (
        f"Run {pick.name}, though it is too close to call against {rival.name} "
        f"(Score {ours} against {theirs}){to_settle(lead)}"
    )


def on_speed(pick: EntrantReport, rival: EntrantReport | None, lead: Lead | None) -> str:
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


def to_settle(lead: Lead) -> str:
    return f"; about {lead.more_cases:,} more cases would settle it" if lead.more_cases else ""


def _results(pick: EntrantReport, rival: EntrantReport, judged: bool) -> tuple[str, str]:
    """In passes and marks, unless stars, partial credit or weights make those mislead."""
    one, two = pick.counts, rival.counts
    passes = one.passed * two.checked - two.passed * one.checked
    weighted = (pick.checks or 0) - (rival.checks or 0)
    agree = (passes > 0, passes < 0) == (weighted > 1e-6, weighted < -1e-6)
    judged = judged and pick.judge is not None and rival.judge is not None
    graded_finer = one.starred or two.starred or one.partly_right or two.partly_right
    if graded_finer or not agree or not (one.checked or judged):
        ours, theirs = (f"got Quality {figures.points(each.quality)}" for each in (pick, rival))
        return ours, theirs
    marks = figures.whole(pick.judge), figures.whole(rival.judge)
    if not one.checked:
        return f"got {marks[0]} of 100 from the judge", f"got {marks[1]}"
    ours = f"got {one.passed:,} of {one.checked:,}"
    theirs = f"got {two.passed:,}" + f" of {two.checked:,}" * (one.checked != two.checked)
    if not judged:
        return ours, theirs
    return (
        f"{ours} checks right and {marks[0]} of 100 from the judge",
        f"{theirs} right and {marks[1]} from the judge",
    )
