"""This machine's figures for Prometheus. All but the reading come from history."""

from typing import get_args

from bakeoff.records.events import Ending
from bakeoff.records.hardware import Reading
from bakeoff.reports import prometheus
from bakeoff.store.connection import Connection
from bakeoff.store.counters import FAILURES, read_counters
from bakeoff.store.summaries import count_runs, latest_figures

MEDIA_TYPE = prometheus.MEDIA_TYPE
MAX_MODELS = 50


async def render_metrics(connection: Connection, reading: Reading) -> bytes:
    counters = await read_counters(connection)
    return prometheus.render(
        ended={status: counters[status] for status in get_args(Ending)},
        failures={kind: counters[kind] for kind in FAILURES},
        active={
            "queued": await count_runs(connection, status="queued"),
            "running": await count_runs(connection, status="running"),
        },
        latest=await latest_figures(connection, MAX_MODELS),
        reading=reading,
    )
