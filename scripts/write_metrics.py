"""Hands the table of metrics to the dashboard, whose build cannot import Python."""

import json
from pathlib import Path

from bakeoff.reports import metric_columns as metrics
from bakeoff.work.context.report_blocks import STEP

TARGET = Path(__file__).parents[1] / "frontend/src/metrics.json"
TABLES = {
    "ENTRANT": metrics.ENTRANT,
    "STEP": STEP,
    "GPU": metrics.GPU,
    "HOST": metrics.HOST,
    "VERDICTS": {"graded": metrics.VERDICT, "ungraded": metrics.HARDWARE_FIT},
}


def describe(metric: metrics.Metric) -> dict[str, object]:
    texts = {name: getattr(metric, name) for name in ("key", "label", "unit", "meaning", "bounds")}
    return texts | {"format": metric.format.__name__, "tables": metric.tables.split()}


def as_json() -> str:
    tables = (
        f'  "{name}": {{\n'
        + ",\n".join(f'    "{key}": {json.dumps(describe(each))}' for key, each in table.items())
        + "\n  }"
        for name, table in TABLES.items()
    )
    return "{\n" + ",\n".join(tables) + "\n}\n"


if __name__ == "__main__":
    TARGET.write_text(as_json(), encoding="utf-8", newline="\n")
