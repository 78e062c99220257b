import json
import shutil
import socket
import subprocess
from contextlib import suppress
from datetime import UTC, datetime

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from bakeoff.app.metrics import MAX_MODELS, render_metrics
from bakeoff.records.events import Ended, Requeued, Starred
from bakeoff.records.hardware import GpuReading, Reading
from tests.support.runs import Model, make_run
from tests.support.server import seed, until

ODD_NAME = 'odd "name" \\ 日本'
GPUS = Reading(
    gpus=(
        GpuReading(
            index=0,
            name="RTX 4090",
            utilization=50,
            memory_used_bytes=1,
            memory_total_bytes=2,
            power_watts=300,
            temperature_c=60,
        ),
        GpuReading(index=1),
    )
)
needs_prometheus = pytest.mark.skipif(
    not (shutil.which("prometheus") and shutil.which("promtool")),
    reason="Prometheus is not installed",
)


async def samples(store):
    text = (await render_metrics(store.connection, GPUS)).decode()
    return {
        (sample.name.removeprefix("bakeoff_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def on(day):
    return {"run_id": f"day-{day}", "at": datetime(2026, 1, day, tzinfo=UTC)}


async def test_the_latest_measurement_stands_in_base_units_and_unknown_is_absent(store):
    await store.create(make_run([Model("m", tps=50, ttft_ms=250, jitter=0)], cases=0, **on(2)))
    await store.create(make_run([Model("m", tps=10)], **on(1)))
    await store.create(make_run([Model("m", fails_at=0)], **on(3)))
    await store.create(make_run([Model("m", tps=99)], **on(4)), imported=True)
    found = await samples(store)
    assert found["model_tokens_per_second", "m"] == pytest.approx(50)
    assert found["model_time_to_first_token_seconds", "m"] == 0.25
    assert found["gpu_utilization_ratio", "0", "RTX 4090"] == 0.5
    assert not [key for key in found if "quality" in key[0] or key[1] == "1"]


async def test_counts_rise_once_for_each_ending_and_never_fall(store):
    await store.create(make_run([Model("a", fails_at=3), "b"], run_id="faulty"))
    await store.append("faulty", [Starred(entrant="b", case_id="case-1", stars=3)])
    await store.append("faulty", [Requeued()])
    assert (await samples(store))["active_runs", "queued"] == 1
    await store.append("faulty", [Ended(status="cancelled")])
    await store.delete("faulty")
    counts = {key[1]: n for key, n in (await samples(store)).items() if "total" in key[0] and n}
    assert counts == {"incomplete": 1, "cancelled": 1, "entrant": 1, "request": 1}


async def test_labels_are_bounded(store):
    for day in (1, 2):
        await store.create(make_run([f"m{day}-{n}" for n in range(30)], cases=0, **on(day)))
    models = [key[1] for key in await samples(store) if key[0] == "model_tokens_per_second"]
    assert len(models) == MAX_MODELS
    assert sum(name.startswith("m2") for name in models) == 30


@needs_prometheus
async def test_promtool_finds_nothing_wrong(store):
    await store.create(make_run([Model("m", settings={"name": ODD_NAME}), "other"]))
    metrics = await render_metrics(store.connection, GPUS)
    check = subprocess.run(["promtool", "check", "metrics"], input=metrics, capture_output=True)
    assert (check.returncode, check.stdout + check.stderr) == (0, b"")


@needs_prometheus
def test_a_real_prometheus_scrapes_it(api, tmp_path):
    seed(
        api.home,
        make_run([Model("scraped", tps=42, jitter=0)], run_id="scraped", at=datetime.now(UTC)),
    )
    job = {
        "job_name": "bakeoff",
        "scrape_interval": "500ms",
        "authorization": {"credentials_file": str(api.home / "token")},
        "static_configs": [{"targets": [api.url.removeprefix("http://")]}],
    }
    (tmp_path / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    command = ["prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data"]

    def scraped():
        query = {"query": 'bakeoff_model_tokens_per_second{model="scraped"}'}
        with suppress(httpx.HTTPError):
            response = api.http.get(f"http://{address}/api/v1/query", params=query)
            return response.raise_for_status().json()["data"]["result"]

    with subprocess.Popen([*command, f"--web.listen-address={address}"], cwd=tmp_path) as process:
        try:
            assert float(until(scraped)[0]["value"][1]) == pytest.approx(42)
        finally:
            process.kill()
