"""Every figure, described once. To add a column to the reports, add a row here.

Then `npm run metrics` in frontend/ hands the table to the dashboard.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bakeoff.records.figures import (
    UNKNOWN,
    joules,
    milliseconds,
    number,
    percent,
    points,
    seconds,
    size,
    whole,
)
from bakeoff_judge.grades import CRITERIA

OF_100 = "of 100"


@dataclass(frozen=True)
class Metric:
    # The field that holds it, with dots for one inside another.
    key: str
    label: str
    format: Callable[[Any], str]
    # Empty where the format names the unit, or the figure is a count.
    unit: str = ""
    meaning: str = ""
    # The tables that show it, with spaces between. "brief" is the one that ends a run.
    tables: str = ""
    # The field with its interval or range.
    bounds: str = ""
    # Its heading. Default: the key's last part. Empty: not in the CSV.
    csv: str | None = None
    # Its name, and what divides it into that name's unit.
    prometheus: tuple[str, int] | None = None

    def spell(self, record: object) -> str:
        return self.format(read(record, self.key))

    def with_unit(self, value: float | None) -> str:
        spelled = f"{self.format(value)} {self.unit}".strip().replace(" %", "%")
        return UNKNOWN if value is None else spelled


def read(record: object, key: str) -> Any:
    for name in key.split("."):
        record = None if record is None else getattr(record, name)
    return record


def count(value: int | None) -> str:
    """Of something that seldom happens, so that a column of zeros is left out."""
    return whole(value or None)


def _by_key(*metrics: Metric) -> dict[str, Metric]:
    return {metric.key: metric for metric in metrics}


# fmt: off
# Of an EntrantReport, in the order of the columns.
ENTRANT = _by_key(
    Metric("score", "Score", points, OF_100, "Speed and Quality together.",
           "brief leaderboard", bounds="score_interval", prometheus=("score_ratio", 100)),
    Metric("quality", "Quality", points, OF_100, "Checks passed and the judge's marks.",
           "brief leaderboard", bounds="quality_interval", prometheus=("quality_ratio", 100)),
    Metric("checks", "Checks", points, OF_100, "The pass rate of cases with a check.", "answers"),
    Metric("judge", "Judge", points, OF_100, "The judge's mean mark.", "answers"),
    Metric("tps", "TPS", number, "tok/s", "The tokens that it writes in a second.",
           "brief leaderboard", bounds="tps_spread", prometheus=("tokens_per_second", 1)),
    Metric("server_tps", "Server TPS", number, "tok/s", "TPS by the server's own clock.", "speed"),
    Metric("estimated", "Estimated", str),
    Metric("ttft_ms", "TTFT", milliseconds, "", "The time to the first token, thinking or not.",
           "leaderboard", bounds="ttft_spread", prometheus=("time_to_first_token_seconds", 1000)),
    Metric("first_answer_ms", "First answer", milliseconds, "",
           "The time to the first token that is not thinking.", "speed"),
    Metric("wait_s", "Wait", seconds, "", "The typical time for a whole reply, for one user.",
           "brief leaderboard"),
    Metric("load_s", "Load", seconds, "", "The time to load the model.", "speed",
           prometheus=("load_seconds", 1)),
    Metric("memory_bytes", "Memory", size, "", "What the loaded model takes.", "leaderboard",
           prometheus=("memory_bytes", 1)),
    Metric("gpu_share", "On GPU", percent, "", "The share of the model on the GPU.", "speed"),
    Metric("think", "Thinks", str),
    Metric("thinking_tokens", "Thinking tokens", whole, "",
           "The median for an answer that has any.", "answers"),
    Metric("fit", "Fit", points, OF_100, "How its speed and memory suit this machine.", "speed"),
    Metric("global_score", "Global", points, OF_100, "30% Fit and 70% Quality.", "answers"),
    Metric("counts.cases", "Cases", whole, tables="counts"),
    Metric("counts.graded", "Graded", whole, tables="counts"),
    Metric("counts.ungraded", "Ungraded", count),
    Metric("counts.failed", "Failed", count, "", "Requests; left out of Quality.", "counts"),
    Metric("counts.cut_off", "Cut off", count, "",
           "By the token cap or for repeating itself; graded as they are.", "counts"),
    Metric("counts.ran_out_thinking", "Ran out thinking", count, "",
           "The token cap came before the answer began.", "counts", csv=""),
    Metric("counts.too_slow", "Too slow", count, "", "Counted as wrong in Global.", "counts",
           csv=""),
    Metric("counts.reused", "Reused", count, "", "Answers from earlier runs.", "counts"),
    Metric("counts.starred", "Starred", count, "", "Graded by your stars.", "counts", csv=""),
    Metric("cost.seconds", "Time", seconds, tables="cost", csv="seconds_per_right_answer"),
    Metric("cost.tokens", "Tokens", whole, tables="cost", csv="tokens_per_right_answer"),
    Metric("cost.joules", "Energy", joules, tables="cost", csv="joules_per_right_answer"),
    Metric("cost.joules_per_token", "Energy per token", joules, tables="cost"),
    Metric("cost.energy_source", "Energy from", str),
    *(Metric(f"criteria.{name}", name.title(), points, tables="criteria", csv=f"judge_{name}")
      for name in CRITERIA),
)

# Of one reading, or of the usage over a run.
GPU = _by_key(
    Metric("utilization", "GPU use", whole, "%", "How busy the GPU is.", "telemetry",
           prometheus=("utilization_ratio", 100)),
    Metric("memory_used_bytes", "GPU memory", size, "", "GPU memory in use.", "telemetry",
           prometheus=("memory_used_bytes", 1)),
    Metric("memory_total_bytes", "GPU capacity", size, "", "GPU memory in all.",
           prometheus=("memory_capacity_bytes", 1)),
    Metric("power_watts", "GPU power", whole, "W", "Power that the GPU draws.", "telemetry",
           prometheus=("power_watts", 1)),
    Metric("temperature_c", "GPU temperature", whole, "°C", "The GPU's temperature.", "telemetry",
           prometheus=("temperature_celsius", 1)),
)
HOST = _by_key(
    Metric("cpu", "CPU", whole, "%", tables="telemetry"),
    Metric("ram_used_bytes", "RAM", size, tables="telemetry"),
    Metric("swap_used_bytes", "Swap", size, tables="telemetry"),
)

VERDICT = Metric("verdict", "Verdict", str, "", "How well it suits this machine and this work.")
HARDWARE_FIT = Metric("verdict", "Hardware fit", str, "",
                      "How its speed and memory suit this machine; answers were not tested.")
# fmt: on


def shown_in(table: str, metrics: dict[str, Metric] = ENTRANT) -> list[Metric]:
    return [metric for metric in metrics.values() if table in metric.tables.split()]
