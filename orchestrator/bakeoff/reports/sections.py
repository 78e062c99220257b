"""The evidence in a document. A section with nothing to show is left out."""

from collections.abc import Callable, Iterable, Sequence

from bakeoff.records import figures
from bakeoff.records.answers import CaseDetail
from bakeoff.records.figures import UNKNOWN
from bakeoff.records.report import EntrantReport, Report, Usage
from bakeoff.reports import charts, method
from bakeoff.reports.blocks import Block, Bullets, Facts, Quote, Row, Section
from bakeoff.reports.tables import by_entrant, shaded, table
from bakeoff.reports.titles import telemetry_scope, verdict_title
from bakeoff.scoring.cautions import warning_lines
from bakeoff.scoring.leads import LEVEL
from bakeoff_judge.grades import CRITERIA

MAX_CATEGORIES = 36
_CATEGORIES_ACROSS = 6


def of_report(report: Report, worst: Sequence[CaseDetail]) -> list[Section]:
    found = [
        _context(report),
        _leaderboard(report),
        _leads(report),
        _warnings(report),
        _speed(report),
        _answers(report),
        _categories(report),
        _judge(report),
        _criteria(report),
        _cost(report),
        _worst(report, worst),
        _telemetry(report),
        _system_prompts(report),
        *method.of_report(report),
    ]
    return [section for section in found if section.blocks]


def _leaderboard(report: Report) -> Section:
    if report.plan.sweep:
        return Section("Leaderboard", "", [])
    headings = ["Rank", "Entrant", "Score", "Quality", "tok/s", "TTFT", "Wait", "Memory"]
    headings.append(verdict_title(report))
    rows = [
        Row(
            [
                figures.whole(each.rank),
                f"{each.name} (THINK)" if each.think else each.name,
                figures.with_interval(each.score, each.score_interval),
                figures.with_interval(each.quality, each.quality_interval),
                "~" * each.estimated + figures.number(each.tps),
                figures.milliseconds(each.ttft_ms),
                figures.seconds(each.wait_s),
                figures.size(each.memory_bytes),
                each.broken_limit
                or each.verdict
                or (UNKNOWN if each.status == "done" else each.status),
            ],
            each.index,
            strong=each.name == report.recommendation.pick,
        )
        for each in report.entrants
    ]
    remarks = [
        f"{each.name} is {state}: {why.rstrip('.')}."
        for each in report.entrants
        for state, why in (
            ("not ranked", None if each.rank else each.reason),
            ("disqualified", each.disqualified),
        )
        if why
    ]
    measure = {"score": "Score", "quality": "Quality", "tps": "speed"}[report.ranked_by]
    intro = f"Ranked by {measure}. TTFT is the time to the first token"
    if report.suite:
        intro += "; Wait is for a whole reply, for one user. Brackets hold 95% intervals"
    blocks = table(headings, rows, words=(1,)) + ([Bullets(remarks)] if remarks else [])
    blocks += charts.score_bars(report) + charts.quality_against_speed(report)
    return Section("Leaderboard", f"{intro}.", blocks)


def _leads(report: Report) -> Section:
    advice = report.recommendation
    blocks: list[Block] = []
    index = {each.name: each.index for each in report.entrants}
    for measure, title, leader in (
        ("pick", "Quality", advice.pick),
        ("score", "Score", advice.pick or advice.best_score),
        ("quality", "Quality", advice.best_answers),
        ("tps", "tok/s", advice.pick or advice.fastest),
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
        whose = {"pick": "Answers and wait", "quality": "Answers alone"}.get(measure, "Lead")
        headings = [f"{whose}: {leader} against", title, "Cases", "p", "Result", "Cases to add"]
        blocks += table(headings, rows)
    intro = f"A lead is clear when p, corrected for the number of comparisons, is at most {LEVEL}."
    if report.suite:
        intro = f"Entrants are compared case by case, on the cases graded for both. {intro}"
        intro += " Cases to add is about how many more would settle a close call."
    return Section("How sure", intro, blocks)


def _warnings(report: Report) -> Section:
    items = [f"{caution.message} {caution.fix}" for caution in report.warnings]
    items += warning_lines(report.entrants)
    return Section("Warnings", "", [Bullets(items)] if items else [])


def _speed(report: Report) -> Section:
    blocks = by_entrant(
        report,
        {
            "tok/s": lambda e: figures.number(e.tps),
            "Range": lambda e: figures.spread(e.tps_spread),
            "By server": lambda e: figures.number(e.server_tps),
            "TTFT": lambda e: figures.milliseconds(e.ttft_ms),
            "First answer": lambda e: figures.milliseconds(e.first_answer_ms),
            "Load": lambda e: figures.seconds(e.load_s),
            "On GPU": lambda e: figures.percent(e.gpu_share),
            "Fit": lambda e: figures.points(e.fit),
            "Global": lambda e: figures.points(e.global_score),
        },
    )
    intro = "Medians of probes made while nothing else of ours ran, with their range."
    return Section("Speed and fit", intro, blocks + charts.speed_bars(report))


def _answers(report: Report) -> Section:
    columns: dict[str, Callable[[EntrantReport], str]] = {
        "Quality": lambda e: figures.points(e.quality),
        "Checks": lambda e: figures.points(e.checks),
        "Judge": lambda e: figures.points(e.judge),
        "Graded": lambda e: f"{e.counts.graded:,} of {e.counts.cases:,}",
        "Failed": lambda e: figures.whole(e.counts.failed or None),
        "Cut off": lambda e: figures.whole(e.counts.cut_off or None),
        "Reused": lambda e: figures.whole(e.counts.reused or None),
        "Starred": lambda e: figures.whole(e.counts.starred or None),
        "Thinking tokens": lambda e: figures.whole(e.thinking_tokens),
    }
    intro = "A request that failed is left out of Quality; an answer that was cut off is graded."
    return Section("Answers", intro, by_entrant(report, columns) if report.suite else [])


def _categories(report: Report) -> Section:
    names = [category.name for category in report.entrants[0].categories]
    blocks: list[Block] = []
    for start in range(0, min(len(names), MAX_CATEGORIES), _CATEGORIES_ACROSS):
        part = slice(start, start + _CATEGORIES_ACROSS)
        scores = [(e, [category.score for category in e.categories[part]]) for e in report.entrants]
        blocks += shaded(names[part], scores, 0, 100)
    intro = "The pass rate of checked cases, from 0 to 100."
    if len(names) > MAX_CATEGORIES:
        intro += f" These are {MAX_CATEGORIES} of {len(names):,}; the CSV export has them all."
    return Section("Categories", intro, blocks)


def _judge(report: Report) -> Section:
    if not (judge := report.judge):
        return Section("Judge", "", [])
    facts = [
        ("Model", judge.title),
        ("Part of Quality", "Yes." if judge.counted else f"No. {judge.reason}"),
        ("Marked", f"{figures.counted(judge.judged, 'answer')}; {judge.ungraded:,} ungraded."),
    ]
    if audit := judge.audit:
        said = (
            f"It chose the better answer in {audit.right} of {audit.pairs} pairs ({audit.source}) "
            f"and tied {audit.tied}; choosing the longer answer gets {audit.longer_right} right."
        )
        facts.append(("Audit", said))
    if plants := judge.plants:
        said = f"It gave {plants.answers} bad answers a median of {figures.points(plants.overall)}"
        facts.append(("Planted answers", f"{said}{', which counts as 0' * judge.counted}."))
    if stars := judge.stars:
        said = (
            f"Within one star on {stars.within_one_star} of "
            f"{figures.counted(stars.answers, 'answer')}; the mean gap is {stars.mean_gap:.1f}."
        )
        facts.append(("Against stars", said))
    return Section("Judge", "", [Facts(facts)])


def _criteria(report: Report) -> Section:
    marks = [
        (each, [getattr(each.criteria, name) for name in CRITERIA])
        for each in report.entrants
        if each.criteria
    ]
    blocks = shaded([name.title() for name in CRITERIA], marks, 1, 5)
    return Section("The judge's marks", "Means, from 1 to 5.", blocks)


def _cost(report: Report) -> Section:
    sources = {"counter": "GPU counter", "power": "power readings", None: UNKNOWN}
    rows = [
        Row(
            [
                each.name,
                figures.seconds(cost.seconds),
                figures.whole(cost.tokens),
                figures.joules(cost.joules),
                figures.joules(cost.joules_per_token),
                sources[cost.energy_source],
            ],
            each.index,
        )
        for each in report.entrants
        if (cost := each.cost)
    ]
    headings = ["Entrant", "Time", "Tokens", "Energy", "Energy a token", "Energy from"]
    intro = "What all answers took, wrong ones and thinking included, for each one that was right."
    return Section("Cost of a right answer", intro, table(headings, rows))


def _context(report: Report) -> Section:
    blocks: list[Block] = []
    headings = ["Context", "Reading", "Writing", "TTFT", "Memory", "On GPU", "Recall"]
    for each in report.entrants:
        if sweep := each.sweep:
            rows = [
                Row(
                    [
                        figures.whole(step.ctx),
                        figures.rate(step.prefill_tps),
                        figures.rate(step.tps),
                        figures.milliseconds(step.ttft_ms),
                        figures.size(step.memory_bytes),
                        figures.percent(step.gpu_share),
                        figures.percent(step.recall),
                        step.problem or "fast and right",
                    ],
                    strong=step.ctx == sweep.usable_ctx,
                )
                for step in sweep.steps
            ]
            blocks += table([*headings, each.name], rows, words=(len(headings),))
    plots = charts.context_plots(report.entrants) if blocks else []
    intro = "Each step times a prompt that nearly fills the context, with facts planted in it."
    if len(report.entrants) == 1 and report.recommendation.pick:
        intro += " The largest usable length is marked."
    return Section("Context", intro, plots + blocks)


def _worst(report: Report, worst: Iterable[CaseDetail]) -> Section:
    index = {each.name: each.index for each in report.entrants}
    quotes: list[Block] = []
    for case in worst:
        for answer in case.answers:
            why = answer.check or answer.judgement
            parts = [("Prompt", case.prompt), ("Answer", answer.text.strip() or "(empty)")]
            parts += [("Check" if answer.check else "Judge", why.reason)] if why else []
            flags = [flag.replace("_", " ") for flag in answer.flags]
            quotes.append(
                Quote(
                    f"{answer.entrant} on {case.case_id} ({case.category})",
                    index[answer.entrant],
                    ", ".join([f"{figures.whole(answer.grade)} of 100", *flags]),
                    [(title, _excerpt(text)) for title, text in parts],
                )
            )
    return Section("The worst answers", "Long texts are shortened here.", quotes)


def _system_prompts(report: Report) -> Section:
    quotes: list[Block] = [
        Quote(each.label, index, "system prompt", [("Text", each.system)])
        for index, each in enumerate(report.plan.entrants)
        if each.system
    ]
    return Section("System prompts", "Each is put before a case's own.", quotes)


def _excerpt(text: str) -> str:
    """The start and the end, where an answer usually concludes."""
    text = "\n".join(line for line in text.splitlines() if line.strip())
    start = "\n".join(text[:400].split("\n")[:6])
    end = "\n".join(text[-200:].split("\n")[-3:])
    return text if len(text) <= len(start) + len(end) + 1 else f"{start} […]\n{end}"


def _telemetry(report: Report) -> Section:
    def both(usage: Usage | None, spell: Callable[[float], str] = figures.whole) -> str:
        return f"{spell(usage.average)} / {spell(usage.peak)}" if usage else UNKNOWN

    hosts, gpus = [], []
    for each in report.entrants:
        if read := each.telemetry:
            memory = [
                both(use, figures.size) for use in (read.ram_used_bytes, read.swap_used_bytes)
            ]
            count = figures.whole(read.cpu.samples if read.cpu else None)
            hosts.append(Row([each.name, both(read.cpu), *memory, count], each.index))
            for gpu in read.gpus:
                name = f"{each.name}, GPU {gpu.index}" if len(read.gpus) > 1 else each.name
                cells = [both(gpu.utilization), both(gpu.memory_used_bytes, figures.size)]
                cells += [both(gpu.power_watts), both(gpu.temperature_c)]
                gpus.append(Row([name, *cells], each.index))
    blocks = table(["Entrant", "GPU, %", "GPU memory", "Power, W", "Temperature, °C"], gpus)
    blocks += table(["Entrant", "CPU, %", "RAM in use", "Swap in use", "Readings"], hosts)
    intro = "Average / peak for the whole machine, read every 2 seconds while the entrant worked."
    return Section("Telemetry", f"{intro} {telemetry_scope(report) or ''}".strip(), blocks)
