"""A suite's part of a report: what was asked, how it was judged, and its leaderboard."""

from collections.abc import Iterator

from bakeoff.records import figures
from bakeoff.records.history import Board
from bakeoff.records.report import Gate, Report, SuiteSummary
from bakeoff.records.run import Run
from bakeoff.scoring.formulas import MIN_GRADED, reaches
from bakeoff.scoring.grading import Grading
from bakeoff.scoring.judge_standing import judge_report, not_judged_again
from bakeoff.scoring.warnings import judge_cautions
from bakeoff.work.answers.mistakes import Mistakes
from bakeoff_judge.checks.grading import GRADERS_VERSION
from bakeoff_judge.checks.spec import NOT_SHARED, shorten
from bakeoff_judge.record import digest


def with_grading(report: Report, run: Run, grading: Grading) -> Report:
    judge = judge_report(run, grading.judge_left_out)
    suite = run.suite and SuiteSummary(
        name=run.suite.name,
        hash=run.planned.suite_hash,
        built_in=run.suite.built_in,
        cases=len(run.suite.cases),
        checked=sum(case.is_exact for case in run.suite.cases),
        graders=run.graders,
        regradable=_is_regradable(run),
    )
    gate = _gate(report)
    notes = (*_notes(run, grading, report), *report.notes)
    return report.model_copy(
        update={
            "suite": suite,
            "entrants": tuple(map(Mistakes(run).added_to, report.entrants)),
            "judge": judge,
            "not_judged_again": not_judged_again(run),
            "gate": gate,
            "notes": (gate.sentence, *notes) if gate else notes,
            "warnings": tuple(judge_cautions(run, judge)),
        }
    )


def board_of(run: Run, report: Report) -> Board | None:
    if report.suite is None or run.suite is None:
        return None
    judged = report.judge and report.judge.counted and report.suite.checked < report.suite.cases
    seated = run.seated if judged else None
    own, prompt = not run.suite.built_in, " ".join(run.suite.cases[0].prompt[:200].split())
    # The first version adds nothing, so that its boards keep their keys.
    graders = () if run.graders == (1,) else run.graders
    marking = seated and seated.key + " unaided" * run.withholds_references
    return Board(
        key=digest([report.suite.hash, run.comparable_caps, marking, *graders])[:16],
        suite=report.suite.name,
        cases=report.suite.cases,
        judge=seated.judge.model if seated else None,
        max_tokens=run.plan.max_tokens,
        graders=run.graders,
        suite_hash=report.suite.hash if own else None,
        first_prompt=shorten(prompt, 40) if own and prompt != NOT_SHARED else None,
    )


def _is_regradable(run: Run) -> bool:
    return any(version < GRADERS_VERSION for version in run.graders)


def _gate(report: Report) -> Gate | None:
    if (least := report.plan.fail_under) is None or report.status in ("queued", "running"):
        return None
    under = {
        each.name: figures.points(each.quality) if each.quality is not None else "none"
        for each in report.entrants
        if (each.quality is None or not reaches(each.quality, least))
        and not report.plan.entrants[each.index].logged
    }
    listed = ", ".join(f"{name} has {quality}" for name, quality in under.items())
    outcome = f"Failed: {listed}" if under else "Passed"
    return Gate(
        under=tuple(under), sentence=f"Each entrant needs a Quality of {least:g}. {outcome}."
    )


def _notes(run: Run, grading: Grading, report: Report) -> Iterator[str]:
    if grading.left_out:
        yield from _judge_notes(run, grading)
    elif run.judge_failed:
        yield f"The judge failed: {run.judge_failed.rstrip('.')}."
    if not run.is_open and any(each.counts.unsure for each in report.entrants):
        why = f", as {grading.judge_left_out}" if run.seated and grading.judge_left_out else ""
        yield (
            f"No judge has read out the unsure answers{why}; "
            f"`bakeoff judge {run.id} --judge MODEL` does."
        )
    if setback := not_judged_again(run):
        yield setback
    if _is_regradable(run):
        yield (
            "An earlier release's graders checked these answers; on the machine that ran it, "
            f"`bakeoff regrade {run.id}` uses today's."
        )
    if report.ranked_by == "quality":
        yield "No speed could be measured, so there is no Score and the ranking is by Quality."
    drawn = set().union(*(state.drawn for state in run.entrants.values()))
    if not run.is_open and run.rounds and len(drawn) < len(run.cases):
        asked, cases = len(drawn) // run.plan.repeat, grading.suite_size
        yield f"The run stopped after {asked:,} of {cases:,} cases, drawn at random."
    if run.plan.repeat > 1:
        yield f"Each case was asked {run.plan.repeat} times, and counts once, by its mean grade."
        if not any(s.serving and s.serving.options.temperature for s in run.entrants.values()):
            yield "At temperature 0 repeats differ little; enter a model with @temp= to vary them."


def _judge_notes(run: Run, grading: Grading) -> Iterator[str]:
    rubrics = sum(run.cases[name].has_rubric for name in grading.left_out)
    sizes = {"open case": len(grading.left_out) - rubrics, "rubric case": rubrics}
    kinds = [kind for kind, size in sizes.items() if size]
    left_out = " and ".join(figures.counted(sizes[kind], kind) for kind in kinds)
    checked, starred = grading.has_checks, grading.starred_alone()
    basis = " and ".join(name for name, used in (("Checks", checked), ("stars", starred)) if used)
    effect = f"Quality is {basis} alone" if basis else "There is no Quality"
    yield f"{effect}, with {left_out} left out: {grading.judge_left_out}."
    if not run.is_open:
        cases = f"the {kinds[0]}s" if len(kinds) == 1 else "them"
        yield f"`bakeoff judge {run.id} --judge MODEL` grades {cases}."
    if any(grading.left_out & state.stars.keys() for state in run.entrants.values()):
        enough = "" if checked else f", and Quality needs {MIN_GRADED:.0%} of the cases"
        yield (
            "Without a judge, an open case counts once every entrant's answer to it has "
            f"stars{enough}."
        )
