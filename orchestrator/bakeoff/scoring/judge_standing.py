"""Whether the judge's marks count, and what the run shows of its worth."""

import re
from statistics import fmean

from bakeoff.records.events import Serving
from bakeoff.records.report import JudgeReport, StarAgreement
from bakeoff.records.run import EntrantState, Run
from bakeoff.scoring.formulas import MIN_GRADED
from bakeoff.scoring.reply_endings import said_nothing

# Fewer answers may well deserve the same mark.
_ENOUGH_TO_DIFFER = 4


def why_marks_do_not_count(run: Run) -> str | None:
    """A clause, or None for a judge whose marks are part of Quality."""
    if not run.seated:
        if run.judge_failed:
            return f"the judge failed ({run.judge_failed.rstrip('.')})"
        if not run.judge:
            return "no judge was asked for"
        return "the judge has not begun" if run.is_open else "the judge did not run"
    if (audit := run.seated.audit) and not audit.trusted:
        return (
            f"the judge cannot tell good answers from bad (it chose the better one in "
            f"{audit.right} of {audit.pairs} test pairs)"
        )
    if (plants := run.seated.plants) and plants.fooled:
        return (
            f"the judge was fooled by bad answers planted among these cases (it gave them "
            f"{plants.overall:.0f} of 100)"
        )
    if not _has_finished(run):
        if run.judge_failed:
            return f"the judge failed before it had finished ({run.judge_failed.rstrip('.')})"
        return "the judge is still at work" if run.is_open else "the judge did not finish"

    scores, unreadable = [], 0
    for state in run.entrants.values():
        for case_id, judgement in state.judgements.items():
            if not judgement.marks:
                unreadable += 1
            # An empty answer gets the lowest marks without the judge being asked.
            elif (score := judgement.marks.score) or not (
                case_id in state.answers and said_nothing(state.answers[case_id].sample)
            ):
                scores.append(score)
    rubrics = [s.checks[name] for s in run.entrants.values() for name in run.rubrics_due(s)]
    decided = sum(result.passed is not None for result in rubrics)
    if unreadable + len(rubrics) - decided > len(scores) + decided:
        return "most of the judge's replies could not be read"
    # A judge that marked down the planted answers has shown that it can tell.
    if not plants and len(scores) >= _ENOUGH_TO_DIFFER and max(scores) - min(scores) < 1:
        return "the judge gave every answer the same mark"
    return None


def judge_report(run: Run, reason: str | None) -> JudgeReport | None:
    judge = run.seated.judge if run.seated else run.judge
    has_work = judge and run.needs(judge)
    if not judge or not (run.seated or has_work):
        return None
    outcomes = [done for state in run.entrants.values() for done in _outcomes(state).values()]
    family = _family(run.seated.serving) if run.seated else set()
    return JudgeReport(
        model=judge.model,
        title=f"{judge.model} (demo judge)" if judge.demo else judge.model,
        demo=judge.demo,
        counted=reason is None,
        reason=reason and f"{reason[0].upper()}{reason[1:]}.",
        judged=outcomes.count(True),
        ungraded=outcomes.count(False),
        audit=run.seated.audit if run.seated else None,
        plants=run.seated.plants if run.seated else None,
        stars=_agreement_with_stars(run),
        same_family=tuple(
            label
            for label, state in run.entrants.items()
            if state.serving and family & _family(state.serving)
        ),
    )


def not_judged_again(run: Run) -> str | None:
    if not (rejudging := run.rejudging) or run.is_open:
        return None
    start = f"Judging again with {rejudging.judge.model} changed nothing"
    if rejudging.failure:
        return f"{start}: {rejudging.failure.rstrip('.')}."
    return f"{start}, as it was stopped; `bakeoff resume {run.id}` finishes it."


def _outcomes(state: EntrantState) -> dict[str, bool]:
    """For each answer that the judge was asked about, whether that gave a grade."""
    marked = {name: each.marks is not None for name, each in state.judgements.items()}
    return marked | {name: c.passed is not None for name, c in state.checks.items() if c.by_judge}


def _has_finished(run: Run) -> bool:
    """Marks for only some entrants would make their Qualities mean different things."""
    open_ids = [case.id for case in run.cases.values() if not case.checks]
    for state in run.entrants.values():
        due = [case_id for case_id in open_ids if state.has_answer(case_id)]
        seen = sum(case_id in state.judgements for case_id in due)
        due += (rubrics := run.rubrics_due(state))
        seen += sum(state.checks[case_id].by_judge for case_id in rubrics)
        if seen < MIN_GRADED * len(due) and not (state.dropped or state.failed):
            return False
    return True


def _agreement_with_stars(run: Run) -> StarAgreement | None:
    gaps = [
        abs(1 + judgement.marks.score / 25 - stars)
        for state in run.entrants.values()
        for case_id, stars in state.stars.items()
        if (judgement := state.judgements.get(case_id)) and judgement.marks
    ]
    if not gaps:
        return None
    close = sum(gap <= 1 + 1e-9 for gap in gaps)
    return StarAgreement(answers=len(gaps), within_one_star=close, mean_gap=fmean(gaps))


def _family(serving: Serving) -> set[str]:
    # Ollama calls many unrelated models' architecture "llama", so that says nothing.
    architecture = "" if serving.model.family == "llama" else serving.model.family or ""
    names = (serving.model.name.rsplit("/", 1)[-1], architecture)
    return {stem[0] for name in names if (stem := re.match(r"[a-z]{3,}", name.lower()))}
