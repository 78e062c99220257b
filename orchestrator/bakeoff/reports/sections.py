"""The sections that more than one kind of work shows."""

from bakeoff.records import figures
from bakeoff.records.figures import UNKNOWN
from bakeoff.records.report import EntrantReport, Report, Usage
from bakeoff.reports.blocks import Block, Bullets, Quote, Row, Section, Tone
from bakeoff.reports.metric_columns import ENTRANT, GPU, HOST, Metric, read, shown_in
from bakeoff.reports.tabulate import table
from bakeoff.scoring.significance import LEVEL

_TONES: dict[str, Tone] = {"EXCELLENT": "good", "GOOD": "good", "MARGINAL": "warn"}


def leaderboard(report: Report, verdict: Metric, brief: bool) -> Section:
    metrics = shown_in("brief" if brief else "leaderboard")

    def cell(entrant: EntrantReport, metric: Metric) -> str:
        if metric.bounds.endswith("_interval") and not brief:
            return figures.with_interval(read(entrant, metric.key), read(entrant, metric.bounds))
        return "~" * bool(metric.key == "tps" and entrant.tps and entrant.estimated) + metric.spell(
            entrant
        )

    rows = [
        Row(
            [
                figures.whole(each.rank),
                f"{each.name} (THINK)" if each.think else each.name,
                *(cell(each, metric) for metric in metrics),
                outcome or UNKNOWN,
            ],
            each.index,
            strong=each.name == report.recommendation.pick,
            tone=_TONES.get(outcome, "bad") if outcome else None,
        )
        for each in report.entrants
        for outcome in [each.broken_limit or each.verdict if each.status == "done" else each.status]
    ]
    remarks = [
        f"{each.name} is {state}: {why.rstrip('.')}."
        for each in report.entrants
        for state, why in (
            # The notes say why one failed or was dropped.
            ("not ranked", each.status not in ("failed", "dropped") and each.reason),
            ("disqualified", each.disqualified),
        )
        if why
    ]
    intro = f"Ranked by {ENTRANT[report.ranked_by].label}."
    if report.suite and not brief:
        intro += " Brackets hold 95% intervals."
    blocks = table(["#", "Entrant", *metrics, verdict], rows, words=(1, len(metrics) + 2))
    return Section("Leaderboard", intro, blocks + ([Bullets(remarks, "bad")] if remarks else []))


def leads(report: Report) -> Section:
    advice = report.recommendation
    blocks: list[Block] = []
    index = {each.name: each.index for each in report.entrants}
    for measure, title, leader in (
        ("pick", "Quality", advice.pick),
        ("score", "Score", advice.pick or advice.best_score),
        ("quality", "Quality", advice.best_answers),
        ("tps", "TPS", advice.pick or advice.fastest),
    ):
        rows = [
            Row(
                [
                    lead.other,
                    f"{lead.difference:+.1f}",
                    figures.whole(lead.cases or None),
                    "<0.001" if lead.p_value < 0.001 else f"{lead.p_value:.3f}",
                    "clear" if lead.clear else "too close",
                    figures.whole(lead.more_cases),
                ],
                index[lead.other],
            )
            for lead in advice.leads
            if (lead.measure, lead.leader) == (measure, leader)
        ]
        whose = {"pick": "Answers and wait", "quality": "Answers alone"}.get(measure, title)
        headings = ["Against", f"Lead in {title}", "Cases", "p", "Result", "Cases to add"]
        blocks += table(headings, rows, title=f"{whose}: the lead of {leader}")
    intro = f"A lead is clear when p, corrected for the number of comparisons, is at most {LEVEL}."
    if report.suite:
        intro = f"Entrants are compared case by case, on the cases graded for both. {intro}"
        intro += " Cases to add is about how many more would settle a close call."
    return Section("How sure", intro, blocks)


def system_prompts(report: Report) -> Section:
    users: dict[str, dict[int, str]] = {}
    for index, each in enumerate(report.plan.entrants):
        if each.system:
            users.setdefault(each.system, {})[index] = each.label
    quotes: list[Block] = [
        Quote(", ".join(labels.values()), min(labels), "system prompt", [("Text", prompt)])
        for prompt, labels in users.items()
    ]
    return Section("System prompts", "Each is put before a case's own.", quotes)


def telemetry(report: Report) -> Section:
    def cells(source: object, metrics: list[Metric]) -> list[str]:
        usages: list[tuple[Metric, Usage | None]] = [(m, read(source, m.key)) for m in metrics]
        return [
            f"{m.format(u.average)} / {m.with_unit(u.peak)}" if u else UNKNOWN for m, u in usages
        ]

    of_gpu, of_host = shown_in("telemetry", GPU), shown_in("telemetry", HOST)
    hosts, gpus = [], []
    for each in report.entrants:
        if used := each.telemetry:
            hosts.append(Row([each.name, *cells(used, of_host)], each.index))
            for gpu in used.gpus:
                name = f"{each.name}, GPU {gpu.index}" if len(used.gpus) > 1 else each.name
                gpus.append(Row([name, *cells(gpu, of_gpu)], each.index))
    blocks = table(["Entrant", *(metric.label for metric in of_gpu)], gpus)
    intro = "Average / peak for the whole machine, read every 2 seconds while the entrant worked."
    if any(each.telemetry and each.telemetry.shared for each in report.entrants):
        intro += (
            " The entrants were loaded side by side, so memory and power are everyone's together."
        )
    return Section("Telemetry", intro, blocks + table(["Entrant", *of_host], hosts))
