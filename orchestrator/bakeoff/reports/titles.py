"""What a report's figures are called, where that depends on the run."""

from bakeoff.records.report import Report


def verdict_title(report: Report) -> str:
    return "Hardware fit" if report.plan.speed_only else "Verdict"


def telemetry_scope(report: Report) -> str | None:
    if any(each.telemetry and each.telemetry.shared for each in report.entrants):
        return "The entrants were loaded side by side, so memory and power are everyone's together."
    return None
