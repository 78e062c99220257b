import asyncio
import re
from contextlib import aclosing
from types import SimpleNamespace

from bakeoff.app import feeds as feeds_module
from bakeoff.app.opening import open_store
from bakeoff.records.events import Ended, Lane, Progress, Text
from bakeoff.server import streams
from tests.support.runs import make_run
from tests.support.server import seed, with_store


def append(server, run_id, *events):
    with_store(server.home, lambda store: store.append(run_id, events))


def test_a_stream_cut_at_every_event_loses_and_repeats_nothing(api, plan, scripted):
    scripted.models["right"].tps = 600
    run_id = api.start(plan("right"))
    seen = [(0, {"type": None})]
    while seen[-1][1]["type"] != "ended":
        # The header wins over `after`, which a browser repeats when it reconnects.
        resume = {"params": {"after": 0}, "headers": {"Last-Event-ID": str(seen[-1][0])}}
        seen.append(next(api.events(run_id, **resume)))
    lasting = [each for each in seen[1:] if each[1]["type"] not in ("progress", "text")]
    assert lasting == list(api.events(run_id))
    assert {"progress", "text"} < {event["type"] for _, event in seen}
    done = api.http.get(f"/api/runs/{run_id}/events", params={"after": seen[-1][0]})
    assert done.status_code == 204


def test_the_snapshot_and_the_stream_after_it_are_the_whole_live_state(api):
    seed(api.home, make_run(["a", "b"], run_id="snapshot")[:12])
    append(
        api,
        "snapshot",
        Progress(lanes=(Lane(entrant="a", done=1),)),
        Text(entrant="a", request="1", text="old"),
        Text(entrant="a", request="2", text="Hm", thinking=True),
        Text(entrant="b", request="1", text="Other"),
        Text(entrant="a", request="2", text="Hello"),
        Text(entrant="a", request="2", text=",\n\u2028world"),
        Progress(lanes=(Lane(entrant="a", done=2),)),
    )
    live = api.get("/api/runs/snapshot/live")
    assert (live["status"], live["entrants"]) == ("running", ["a", "b"])
    assert live["progress"]["lanes"][0]["done"] == 2 and live["telemetry"]
    assert [(text["entrant"], text["text"]) for text in live["texts"]] == [
        ("a", "Hm"),
        ("a", "Hello,\n\u2028world"),
        ("b", "Other"),
    ]
    append(api, "snapshot", Text(entrant="a", request="2", text="!"))
    stream = api.events("snapshot", params={"after": live["seq"]})
    assert next(stream)[1]["text"] == "!"
    append(api, "snapshot", Ended(status="cancelled"))
    assert [event["type"] for _, event in stream] == ["ended"]


async def test_many_viewers_share_one_poller_and_each_gets_every_event(settings, monkeypatch):
    monkeypatch.setattr(feeds_module, "POLL_SECONDS", 0.01)
    monkeypatch.setattr(feeds_module, "PAGE", 7)
    events = make_run(run_id="crowd")
    async with open_store(settings.home) as store:
        await store.create(events[:1])
        reads, read = [], store.events_after
        store.events_after = lambda *arguments: reads.append(arguments) or read(*arguments)
        feeds = feeds_module.Feeds(store)

        async def watch():
            async with aclosing(feeds.frames("crowd", 1, ())) as frames:
                text = b"".join([frame async for frame in frames]).decode()
            return [int(seq) for seq in re.findall(r"^id: (\d+)$", text, re.MULTILINE)]

        viewers = asyncio.gather(*(watch() for _ in range(100)))
        await asyncio.sleep(0.05)
        for start in range(1, len(events), 20):
            await store.append("crowd", events[start : start + 20])
            await asyncio.sleep(0.02)
        assert await viewers == [list(range(2, len(events) + 1))] * 100
        assert len(reads) < 100


async def test_a_silent_stream_has_heartbeats(monkeypatch):
    monkeypatch.setattr(streams, "HEARTBEAT_SECONDS", 0.01)
    sent = asyncio.Queue()

    async def silence():
        yield await asyncio.Future()

    app = SimpleNamespace(state=SimpleNamespace(viewers=asyncio.Semaphore()))
    scope = {"type": "http", "method": "GET", "app": app}
    streaming = asyncio.create_task(streams.EventStream(silence())(scope, asyncio.Future, sent.put))
    async with asyncio.timeout(10):
        await sent.get()
        assert (await sent.get())["body"].startswith(b": ping")
    streaming.cancel()
