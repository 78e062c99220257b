"""The sections that let a reader repeat a run: hardware, models and method."""

from collections.abc import Iterator

from bakeoff.records import figures
from bakeoff.records.figures import UNKNOWN
from bakeoff.records.report import Report
from bakeoff.reports.blocks import Facts, Row, Section
from bakeoff.reports.metric_columns import HARDWARE_FIT, VERDICT
from bakeoff.reports.tabulate import table
from bakeoff.scoring import formulas


def of_report(report: Report) -> list[Section]:
    hardware = [Facts(facts)] if (facts := list(_hardware(report))) else []
    headings = ["Entrant", "Size", "Quant", "Context", "Digest", "Server", "Runtime"]
    return [
        Section("Hardware", "", [*hardware]),
        Section("Models", "", table(headings, list(_models(report)))),
        Section("Method", "", [Facts(list(_method(report)))]),
    ]


def _hardware(report: Report) -> Iterator[tuple[str, str]]:
    if not (machine := report.machine):
        return
    yield "System", machine.os
    yield "CPU", f"{machine.cpu}, {figures.counted(machine.cores, 'core')}"
    tier = f" ({report.tier} tier)" if report.tier else ""
    yield "RAM", figures.capacity(machine.ram_bytes) + tier
    for gpu in machine.gpus:
        memory = "shared memory" if gpu.unified else figures.capacity(gpu.memory_bytes)
        parts = (gpu.name, memory, f"driver {gpu.driver}" if gpu.driver else UNKNOWN)
        yield "GPU", ", ".join(part for part in parts if part != UNKNOWN)
    if far := [each.name for each in report.entrants if each.serving and not each.serving.local]:
        yield "Ran elsewhere", ", ".join(far)


def _models(report: Report) -> Iterator[Row]:
    for each in report.entrants:
        if serving := each.serving:
            model, held = serving.model, serving.residency
            context = (held and held.context) or serving.options.num_ctx
            server = serving.server_version or "OpenAI-compatible"
            if serving.api == "ollama":
                server = f"Ollama {serving.server_version or ''}"
            cells = [
                model.parameter_size,
                model.quantization,
                figures.whole(context if serving.api == "ollama" else None),
                model.digest and model.digest.removeprefix("sha256:")[:12],
                server,
                serving.runtime,
            ]
            yield Row([each.name, *((cell or UNKNOWN)[:28] for cell in cells)], each.index)


def _sampling(report: Report) -> str:
    servings = {each.name: each.serving for each in report.entrants if each.serving}
    others = [
        f"{name} at its server's own"
        if "temperature" in serving.refused
        else f"{name} at {serving.options.temperature:g}"
        for name, serving in servings.items()
        if serving.options.temperature or "temperature" in serving.refused
    ]
    seeded = not any("seed" in serving.refused for serving in servings.values())
    but = f", but for {', '.join(others)}{', seeded' * seeded}" if others else ""
    times = f" Each case was asked {report.plan.repeat} times." * (report.plan.repeat > 1)
    refusals = "".join(
        f" Refused by the server of {name}: {', '.join(serving.refused)}."
        for name, serving in servings.items()
        if serving.refused
    )
    return f"Answers at temperature 0{but}.{times}{refusals}"


def _method(report: Report) -> Iterator[tuple[str, str]]:
    yield (
        "TPS",
        "Tokens after the first chunk, over the time from the first chunk to the last, by our "
        "clock and the server's token count (~ marks an estimate from chunks). Each probe starts "
        "with fresh text, so no cache answers it.",
    )
    if report.suite:
        share, checked = formulas.shares(report.weights), report.suite.checked
        yield (
            "Quality",
            f"Of {figures.counted(report.suite.cases, 'case')}, "
            f"{checked:,} have checks and {report.suite.cases - checked:,} are for the judge. "
            f"To be recommended, an entrant needs {report.plan.needs.min_quality:g}.",
        )
        yield "Sampling", _sampling(report)
        if report.recommendation.basis == "pick":
            yield (
                "Pick",
                "The best Quality less the price of waiting: from a quarter of a second on, each "
                f"doubling of the wait costs {formulas.PRICE_WITHIN} point up to "
                f"{report.plan.needs.patience_s:g} s, and {formulas.PRICE_BEYOND} beyond.",
            )
        yield (
            "Score",
            f"{figures.percent(share.tps)} TPS + {figures.percent(share.ttft)} TTFT + "
            f"{figures.percent(share.quality)} Quality. TPS and TTFT become points on fixed "
            "logarithmic scales, so a Score does not depend on who else ran.",
        )
    yield (
        (VERDICT if report.suite else HARDWARE_FIT).label,
        "Fit rates TPS, TTFT and memory for the machine's tier. Global is 30% fit + 70% Quality, "
        "or fit alone without Quality: EXCELLENT from 80, GOOD from 60, MARGINAL from 40.",
    )
    took = f"took {figures.seconds(report.duration_s)}" if report.duration_s else None
    yield "Run", ", ".join(filter(None, (report.id, report.status, report.mode, took)))
    yield "Hash", report.hash
    yield "Fingerprint", report.fingerprint
