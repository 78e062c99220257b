"""A machine's figures in Prometheus's text format."""

from collections.abc import Iterator, Mapping, Sequence

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from bakeoff.records.hardware import Reading
from bakeoff.records.history import EntrantSummary, RunSummary

MEDIA_TYPE = CONTENT_TYPE_PLAIN_0_0_4

# By metric: the field that holds it, what divides that into base units, and the help text.
_SPEED = {
    "tokens_per_second": ("tps", 1, "Median generation speed."),
    "time_to_first_token_seconds": ("ttft_ms", 1000, "Median time to the first token."),
    "load_seconds": ("load_s", 1, "Time taken to load the model."),
    "memory_bytes": ("memory_bytes", 1, "Memory that the loaded model takes."),
}
_GRADES = {
    "quality_ratio": ("quality", 100, "Quality, from 0 to 1."),
    "score_ratio": ("score", 100, "Score, from 0 to 1."),
}
_GPU = {
    "utilization_ratio": ("utilization", 100, "How busy the GPU is, from 0 to 1."),
    "memory_used_bytes": ("memory_used_bytes", 1, "GPU memory in use."),
    "memory_capacity_bytes": ("memory_total_bytes", 1, "GPU memory in all."),
    "power_watts": ("power_watts", 1, "Power that the GPU draws."),
    "temperature_celsius": ("temperature_c", 1, "The GPU's temperature."),
}


class _Snapshot(Collector):
    def __init__(self, metrics: list[Metric]) -> None:
        self._metrics = metrics

    def collect(self) -> list[Metric]:
        return self._metrics


def render(
    ended: Mapping[str, int],
    failures: Mapping[str, int],
    active: Mapping[str, int],
    latest: list[tuple[RunSummary, EntrantSummary]],
    reading: Reading,
) -> bytes:
    counts = (
        (CounterMetricFamily("bakeoff_runs", "Runs that have ended.", labels=["status"]), ended),
        (CounterMetricFamily("bakeoff_failures", "Failures in runs.", labels=["kind"]), failures),
        (GaugeMetricFamily("bakeoff_active_runs", "Runs yet to end.", labels=["status"]), active),
    )
    for family, by_label in counts:
        for label, count in by_label.items():
            family.add_metric([label], count)
    gpus = [([str(gpu.index), gpu.name or ""], gpu) for gpu in reading.gpus]
    gauges = [*_models(latest), *_gauges("gpu", _GPU, ["gpu", "name"], gpus)]
    return generate_latest(_Snapshot([*(family for family, _ in counts), *gauges]))


def _models(latest: list[tuple[RunSummary, EntrantSummary]]) -> Iterator[Metric]:
    yield from _gauges("model", _SPEED, ["model"], [([each.name], each) for _, each in latest])
    graded = [([each.name, run.suite or ""], each) for run, each in latest]
    yield from _gauges("model", _GRADES, ["model", "suite"], graded)
    measured = GaugeMetricFamily(
        "bakeoff_model_last_run_timestamp_seconds", "When these were measured.", labels=["model"]
    )
    for run, each in latest:
        measured.add_metric([each.name], run.created_at.timestamp())
    yield measured


def _gauges(
    subject: str,
    table: dict[str, tuple[str, int, str]],
    labels: list[str],
    sources: Sequence[tuple[list[str], object]],
) -> Iterator[Metric]:
    for name, (field, divisor, text) in table.items():
        gauge = GaugeMetricFamily(f"bakeoff_{subject}_{name}", text, labels=labels)
        for values, source in sources:
            if (figure := getattr(source, field)) is not None:
                gauge.add_metric(values, figure / divisor)
        yield gauge
