"""A report, a case and a comparison, as the terminal shows them."""

from collections.abc import Iterable, Sequence

from rich.text import Text

from bakeoff.cli.terminal import plain, tell, tell_table
from bakeoff.records import figures as f
from bakeoff.records.answers import CaseDetail
from bakeoff.records.comparison import Comparison
from bakeoff.records.report import ContextSweep, EntrantReport, Report, Usage
from bakeoff.reports.titles import telemetry_scope, verdict_title
from bakeoff.scoring.cautions import warning_lines
from bakeoff_judge.grades import CRITERIA

_VERDICT_STYLES = {"EXCELLENT": "green", "GOOD": "green", "MARGINAL": "yellow"}
_MEANINGS = {
    "Quality": "checks passed and the judge's marks, of 100.",
    "Wait": "a typical whole reply, for one user.",
    "Score": "tok/s, first token and Quality; it orders the table.",
    "Verdict": "how well it suits this machine and this work.",
    "Hardware fit": "speed and memory here; answers were not tested.",
    "TTFT": "the time to the first token, thinking or not.",
    "Fit": "speed and memory for this machine, of 100.",
    "Global": "30% Fit and 70% Quality; it gives the Verdict.",
    "Checks": "the pass rate of cases with an exact check.",
    "Judge": "its mean mark for the other cases, of 100.",
}
_BLOCKS = "▏▎▍▌▋▊▉█"


def tell_report(report: Report, *, in_full: bool) -> None:
    tell(_heading(report), "dim")
    tell()
    if not report.plan.sweep:
        _tell_leaderboard(report)
    if in_full:
        _tell_speeds(report)
        _tell_grades(report)
        _tell_costs(report)
        _tell_system_prompts(report)
    for entrant in report.entrants:
        if entrant.sweep:
            _tell_sweep(entrant.name, entrant.sweep)
    _tell_cautions(report)
    tell(report.recommendation.sentence, "bold")
    for detail in report.recommendation.details:
        tell(detail)
    if in_full:
        tell(f"\nHash {report.hash}\nFingerprint {report.fingerprint}", "dim")


def _heading(report: Report) -> str:
    parts = [f"Run {report.id}", report.status]
    if report.suite:
        parts.append(f"{report.suite.name} ({f.counted(report.suite.cases, 'case')})")
    if report.judge:
        parts.append(f"judge: {report.judge.title}")
    if machine := report.machine:
        hardware = [gpu.name for gpu in machine.gpus] or [machine.cpu]
        parts += [f"{', '.join(hardware)}, {f.capacity(machine.ram_bytes)}", str(report.mode)]
        parts.append(f.seconds(report.duration_s))
    return " · ".join(parts)


def _name(entrant: EntrantReport, picked: bool) -> Text:
    name = plain(entrant.name, "bold" if picked else "")
    return name.append(" THINK", "magenta") if entrant.think else name


def _verdict(entrant: EntrantReport) -> Text:
    if entrant.status != "done":
        return plain(entrant.status, "red" if entrant.status == "failed" else "dim")
    if entrant.broken_limit:
        return plain(entrant.broken_limit, "red")
    return plain(entrant.verdict or f.UNKNOWN, _VERDICT_STYLES.get(entrant.verdict or "", "red"))


def _tell_leaderboard(report: Report) -> None:
    """Few enough columns for a narrow terminal, each explained below it."""
    pick, entrants = report.recommendation.pick, report.entrants
    columns: dict[str, list[str | Text]] = {
        ">#": [f.whole(e.rank) for e in entrants],
        "Model": [_name(e, e.name == pick) for e in entrants],
        ">Quality": [f.points(e.quality) for e in entrants],
        ">Wait": [f.seconds(e.wait_s) for e in entrants],
        ">tok/s": [("~" if e.estimated and e.tps else "") + f.number(e.tps) for e in entrants],
        ">TTFT": [f.milliseconds(None if report.suite else e.ttft_ms) for e in entrants],
        ">Memory": [f.size(None if report.suite else e.memory_bytes) for e in entrants],
        ">Score": [f.points(e.score) for e in entrants],
        verdict_title(report): [_verdict(e) for e in entrants],
    }
    _tell_explained(list(columns), list(zip(*columns.values(), strict=True)))


def _tell_explained(headers: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> None:
    meanings = [
        f"{name}: {_MEANINGS[name]}" for name in tell_table(headers, rows) if name in _MEANINGS
    ]
    if meanings:
        tell("\n".join(meanings) + "\n", "dim")


def _tell_speeds(report: Report) -> None:
    has_gpu = bool(report.machine and report.machine.gpus)
    thinks = any(each.think for each in report.entrants)
    _tell_explained(
        ("Model", ">TTFT", ">First answer", ">Load", ">Memory", ">On GPU", ">Fit", ">Global"),
        (
            (
                e.name,
                f.milliseconds(e.ttft_ms if report.suite else None),
                f.milliseconds(e.first_answer_ms if thinks else None),
                f.seconds(e.load_s),
                f.size(e.memory_bytes if report.suite else None),
                f.percent(e.gpu_share if has_gpu else None),
                f.points(e.fit),
                f.points(e.global_score if report.suite else None),
            )
            for e in report.entrants
        ),
    )


def _tell_grades(report: Report) -> None:
    entrants = report.entrants
    _tell_explained(
        ("Model", ">Quality (95%)", ">Score (95%)", ">Checks", ">Judge"),
        (
            (
                e.name,
                f.with_interval(e.quality, e.quality_interval),
                f.with_interval(e.score, e.score_interval),
                f.points(e.checks),
                f.points(e.judge),
            )
            for e in entrants
        ),
    )
    scores = [{c.name: c.score for c in entrant.categories} for entrant in entrants]
    names = [f">{entrant.name}" for entrant in entrants]
    categories = dict.fromkeys(name for by_name in scores for name in by_name)
    tell_table(
        ("Category", *names),
        ([name, *(f.points(by_name.get(name)) for by_name in scores)] for name in categories),
    )
    tell_table(
        ("Judge's marks", *(f">{criterion}" for criterion in CRITERIA)),
        ([e.name, *(f.points(getattr(e.criteria, c, None)) for c in CRITERIA)] for e in entrants),
    )
    tell_table(
        ("Model", ">Graded", ">Cut off", ">Ran out thinking", ">Reused"),
        (
            (
                e.name,
                f"{e.counts.graded}/{e.counts.cases}" if e.counts.cases else "",
                *(
                    str(n or "")
                    for n in (e.counts.cut_off, e.counts.ran_out_thinking, e.counts.reused)
                ),
            )
            for e in entrants
        ),
    )


def _tell_costs(report: Report) -> None:
    tell_table(
        ("Per right answer", ">Time", ">Tokens", ">Energy", ">Per token", "Energy from"),
        (
            (
                e.name,
                f.seconds(e.cost.seconds),
                f.whole(e.cost.tokens),
                f.joules(e.cost.joules),
                f.joules(e.cost.joules_per_token),
                e.cost.energy_source or "",
            )
            for e in report.entrants
            if e.cost
        ),
    )

    def both(usage: Usage | None, scale: float = 1) -> str:
        return f"{usage.average / scale:.0f}/{usage.peak / scale:.0f}" if usage else f.UNKNOWN

    rows = []
    for e in report.entrants:
        if host := e.telemetry:
            rows.append([e.name, "host", both(host.cpu), both(host.ram_used_bytes, 1e6), "", ""])
            for gpu in host.gpus:
                usage = both(gpu.utilization), both(gpu.memory_used_bytes, 1e6)
                heat = both(gpu.power_watts), both(gpu.temperature_c)
                rows.append(["", f"GPU {gpu.index}", *usage, *heat])
    tell_table(("Average/peak", "", ">Busy %", ">Memory MB", ">Watts", ">°C"), rows)
    if scope := telemetry_scope(report):
        tell(f"{scope}\n", "dim")


def _tell_system_prompts(report: Report) -> None:
    for entrant in report.plan.entrants:
        if entrant.system:
            tell(f"System prompt of {entrant.label}", "bold")
            tell(f"{entrant.system}\n")


def _tell_sweep(name: str, sweep: ContextSweep) -> None:
    fastest = max((step.tps or 0 for step in sweep.steps), default=0)

    def plot(tps: float | None) -> Text:
        whole, part = divmod(round(80 * tps / fastest) if tps else 0, 8)
        return plain("█" * whole + (_BLOCKS[part - 1] if part else ""), "cyan")

    tell(name, "bold")
    tell_table(
        (">num_ctx", ">Prefill/s", ">tok/s", "", ">TTFT", ">Memory", ">On GPU", ">Recall"),
        (
            (
                plain(f.whole(step.ctx), "red" if step.problem else "green"),
                f.number(step.prefill_tps),
                f.number(step.tps),
                plot(step.tps),
                f.milliseconds(step.ttft_ms),
                f.size(step.memory_bytes),
                f.percent(step.gpu_share),
                f.percent(step.recall),
            )
            for step in sweep.steps
        ),
    )
    for step in sweep.steps:
        if step.problem:
            tell(f"At {step.ctx:,}: {step.problem}", "dim")


def _tell_cautions(report: Report) -> None:
    lines = [(report.reason, "red")] if report.reason else []
    lines += [(note, "") for note in report.notes]
    for entrant in report.entrants:
        # The notes already say why one failed or was dropped.
        unranked = entrant.reason if entrant.status not in ("failed", "dropped") else None
        lines += [(f"{entrant.name}: {w}", "red") for w in (unranked, entrant.disqualified) if w]
    lines += [(text, "yellow") for text in warning_lines(report.entrants)]
    lines += [(f"{warning.message} {warning.fix}", "yellow") for warning in report.warnings]
    for text, style in lines:
        tell(f"! {text}", style)
    if lines:
        tell()


def tell_case(case: CaseDetail) -> None:
    tell(f"{case.case_id} · {case.category} · {case.grading}", "dim")
    tell(case.prompt, "bold")
    for answer in case.answers:
        flags = (flag.replace("_", " ") for flag in answer.flags)
        facts = filter(None, [f.points(answer.grade), *flags, "★" * (answer.stars or 0)])
        style = "dim" if answer.grade is None else "green" if answer.grade >= 50 else "red"
        tell(f"\n{answer.entrant}: {' · '.join(facts)}", style)
        tell(answer.text)
        if answer.check:
            tell(f"→ {answer.check.reason}", "dim")
        if judgement := answer.judgement:
            gave = f" gave {f.points(judgement.marks.score)}" if judgement.marks else ""
            tell(f"→ The judge{gave}: {judgement.reason}", "dim")
        if answer.failure:
            tell(f"→ {answer.failure.message}", "dim")
    tell()


def tell_comparison(comparison: Comparison) -> None:
    changes = [("", change) for change in comparison.changes]
    changes += [(e.name, change) for e in comparison.entrants for change in e.changes]
    tell_table(
        ("Changed", "Model", "Before", "After"),
        ((c.what, name, c.before or f.UNKNOWN, c.after or f.UNKNOWN) for name, c in changes),
    )
    for entrant in comparison.entrants:
        tell(entrant.name, "bold")
        if entrant.failure:
            tell(f"  {entrant.failure}", "red")
        for shift in entrant.shifts:
            tell(f"  {shift.sentence}", {"worse": "red", "better": "green"}.get(shift.outcome, ""))
        for note in entrant.notes:
            tell(f"  {note}", "dim")
        for flip in entrant.flips:
            tell(
                f"  {'Passes' if flip.passes_now else 'Fails'} now: {flip.case_id}, {flip.prompt}",
                "dim",
            )
    for side, names in (("earlier", comparison.only_before), ("later", comparison.only_after)):
        if names:
            tell(f"Only in the {side} run: {', '.join(names)}")
    for note in comparison.notes:
        tell(note, "dim")
    style = "red" if comparison.regressed else "yellow" if comparison.not_compared else ""
    tell(f"\n{comparison.sentence}", f"bold {style}")
