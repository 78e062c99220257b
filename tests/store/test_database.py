import sqlite3
from contextlib import closing

import pytest

from bakeoff import __version__
from bakeoff.app.lifecycle import requeue
from bakeoff.app.opening import open_store
from bakeoff.app.recovery import recover
from bakeoff.records.errors import BakeoffError, InputError
from bakeoff.records.events import Ended, Text
from tests.support.runs import make_run


async def test_events_come_back_as_they_went_in(settings):
    events = make_run(texts=["<script>", "日本語 \0 '; DROP TABLE runs; --"])
    async with open_store(settings.home) as store:
        assert await store.create(events)
        assert not await store.create(events)
    async with open_store(settings.home) as store:
        assert await store.events(events[0].run_id) == events


async def test_live_text_is_dropped_at_the_end_and_its_numbers_are_not_used_again(settings):
    planned = make_run()[0]
    async with open_store(settings.home) as store:
        await store.create([planned, Text(entrant="a", request="1", text="Hi")])
        await store.append(planned.run_id, [Ended(status="cancelled")])
        await requeue(store, planned.run_id)
        stored = await store.events_after(planned.run_id, 0, 10)
    assert [(e.seq, e.type) for e in stored] == [(1, "planned"), (3, "ended"), (4, "requeued")]


async def test_only_runs_whose_owner_has_died_are_marked_interrupted(settings):
    async with open_store(settings.home) as store:
        for run_id in ("alive", "dead"):
            await store.create(make_run(run_id=run_id)[:5])
        await store.connection.write("UPDATE runs SET owner = 'gone' WHERE id = 'dead'")
        assert await recover(store, settings) == ["dead"]
        assert (await store.events("dead"))[-1].status == "interrupted"
        for refused in (requeue(store, "alive"), store.delete("alive")):
            with pytest.raises(InputError, match="cancel it"):
                await refused


async def test_a_database_from_a_newer_release_is_refused_untouched(settings):
    settings.home.mkdir()
    path = settings.home / "history.db"
    with closing(sqlite3.connect(path)) as newer:
        newer.executescript("CREATE TABLE future (x); PRAGMA user_version = 999")
    before = path.read_bytes()
    with pytest.raises(BakeoffError, match="newer bakeoff"):
        async with open_store(settings.home):
            pass
    assert (path.read_bytes(), list(settings.home.iterdir())) == (before, [path])


async def test_a_damaged_database_is_named_and_left_alone(settings):
    settings.home.mkdir()
    (settings.home / "history.db").write_text("not a database, but something of value" * 50)
    with pytest.raises(BakeoffError, match=r"history\.db: file is not a database"):
        async with open_store(settings.home):
            pass
    assert (settings.home / "history.db").read_text().startswith("not a database")


async def test_what_another_release_derived_is_made_again(settings):
    async with open_store(settings.home) as store:
        await store.create(make_run(run_id="older"))
        await store.connection.write("UPDATE reports SET version = '0.0.1'")
        await store.connection.write("UPDATE results SET score = -1")
    async with open_store(settings.home) as store:
        assert await store.connection.rows("SELECT version FROM reports") == [(__version__,)]
        assert not await store.connection.rows("SELECT 1 FROM results WHERE score < 0")
