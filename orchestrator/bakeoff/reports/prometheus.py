"""A machine's figures in Prometheus's text format."""

from collections.abc import Iterator, Mapping, Sequence

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from bakeoff.records.hardware import Reading
from bakeoff.records.history import EntrantSummary, RunSummary
from bakeoff.reports import metric_columns as metrics

MEDIA_TYPE = CONTENT_TYPE_PLAIN_0_0_4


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
    gauges = list(_models(latest))
    for metric in metrics.GPU.values():
        gauges += _gauge("gpu", metric, ["gpu", "name"], gpus)
    return generate_latest(_Snapshot([*(family for family, _ in counts), *gauges]))


def _models(latest: list[tuple[RunSummary, EntrantSummary]]) -> Iterator[Metric]:
    for metric in metrics.ENTRANT.values():
        # Points depend on the suite, so that is a label of theirs.
        labels = ["model", "suite"] if metric.unit == metrics.OF_100 else ["model"]
        sources = [([each.name, run.suite or ""], each) for run, each in latest]
        yield from _gauge("model", metric, labels, sources)
    measured = GaugeMetricFamily(
        "bakeoff_model_last_run_timestamp_seconds", "When these were measured.", labels=["model"]
    )
    for run, each in latest:
        measured.add_metric([each.name], run.created_at.timestamp())
    yield measured


def _gauge(
    subject: str,
    metric: metrics.Metric,
    labels: list[str],
    sources: Sequence[tuple[list[str], object]],
) -> Iterator[Metric]:
    if metric.prometheus:
        name, divisor = metric.prometheus
        text = metric.meaning + " From 0 to 1." * name.endswith("_ratio")
        gauge = GaugeMetricFamily(f"bakeoff_{subject}_{name}", text, labels=labels)
        for values, source in sources:
            if (figure := metrics.read(source, metric.key)) is not None:
                gauge.add_metric(values[: len(labels)], figure / divisor)
        yield gauge
