import json

import pytest

from bakeoff.app.sharing import receive_run, send_run
from bakeoff.archives.archive import write_archive
from bakeoff.archives.redaction import redact
from bakeoff.records.errors import BakeoffError, InputError
from bakeoff.records.events import Round
from bakeoff.records.history import Selection
from bakeoff.records.plan import Judge, Weights
from bakeoff.store.results import list_boards, list_results
from bakeoff.work.report import build_report
from bakeoff.work.summaries import REMOTE_HARDWARE
from tests.support.runs import LAPTOP, Model, make_run
from tests.support.server import seed, serving


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("hub") / "home", "--require-token") as server:
        yield server


async def results(store, **selection):
    return await list_results(store.connection, Selection(**selection), "score", 100, 0)


async def test_two_installations_share_to_a_third_which_ranks_them(api, hub):
    desk = make_run([Model("shared:1b", tps=200)], run_id="desk")
    seed(api.home, desk)
    share = {"url": hub.url, "token": hub.sharing_token}
    assert api.http.post("/api/runs/desk/share", json=share).json() == {"id": "desk", "new": True}
    lap = write_archive(make_run([Model("shared:1b", tps=20)], machine=LAPTOP, run_id="laptop"))
    assert (await send_run(lap, hub.url, hub.sharing_token)).new
    assert not (await send_run(lap, hub.url, hub.sharing_token)).new

    (board,) = hub.get("/api/leaderboard", model="shared:1b")
    ranked = hub.get("/api/leaderboard/results", board=board["board"]["key"])["results"]
    assert [(each["rank"], each["run_id"]) for each in ranked] == [(1, "desk"), (2, "laptop")]
    assert ranked[0]["score"] == build_report(desk).entrants[0].score
    machines = [each["name"] for each in hub.get("/api/leaderboard/hardware", model="shared:1b")]
    assert machines == [each["hardware"] for each in ranked]
    assert {"name": "shared:1b", "results": 2} in hub.get("/api/leaderboard/models")
    assert hub.get("/api/compare", before="desk", after="laptop")["changes"]

    assert hub.get("/api/leaderboard/results", own=True)["total"] == 0
    assert "shared:1b" not in hub.http.get("/metrics").text
    for action in ("resume", "again"):
        assert "elsewhere" in hub.http.post(f"/api/runs/desk/{action}").json()["detail"]


def test_what_is_previewed_is_sent_and_holds_nothing_private_unless_asked(api, hub):
    seed(api.home, make_run(private=True, texts=["a private answer"], run_id="private"))
    preview = api.get("/api/runs/private/share")
    for private in ("boxes of 12 eggs", "a private answer", "workbench"):
        assert private not in preview["content"]
        assert private in api.get("/api/runs/private/share", keep_text=1, keep_host=1)["content"]
    assert hub.http.get("/api/runs/private").status_code == 404

    api.http.post("/api/runs/private/share", json={"url": hub.url, "token": hub.sharing_token})
    assert hub.get("/api/runs/private")["hash"] == json.loads(preview["content"])["hash"]


async def test_a_share_that_fails_says_why(hub, scripted):
    archive = write_archive(make_run(run_id="unwanted"))
    with pytest.raises(BakeoffError, match="needs its sharing token"):
        await send_run(archive, hub.url, None)
    with pytest.raises(BakeoffError, match="unlike a bakeoff server"):
        await send_run(archive, scripted.url, None)
    scripted.stop()
    with pytest.raises(BakeoffError, match="Cannot reach"):
        await send_run(archive, scripted.url, None)
    with pytest.raises(InputError, match="not a URL"):
        await send_run(archive, "hub", None)


def test_an_edited_file_is_refused(hub):
    archive = write_archive(make_run(run_id="edited"))
    edited = archive.replace(b"RTX 4090", b"RTX 3060")
    response = hub.http.post("/api/shared", content=edited)
    assert response.status_code == 400 and "checksum" in response.json()["detail"]
    assert hub.http.get("/api/runs/edited").status_code == 404


async def test_a_run_is_never_overwritten_and_an_unfinished_one_is_refused(store):
    own = make_run(run_id="taken")
    await store.create(own)
    assert not (await receive_run(store, write_archive(own))).new
    with pytest.raises(InputError, match="never overwritten"):
        await receive_run(store, write_archive(make_run(run_id="taken", seed=2)))
    assert await store.events("taken") == own
    with pytest.raises(InputError, match="had not ended"):
        await receive_run(store, write_archive(make_run(run_id="halfway")[:-1]))


async def test_a_run_with_figures_that_no_machine_gives_is_refused_whole(store):
    events = make_run(run_id="absurd")
    report = build_report(events)
    absurd = LAPTOP.model_copy(update={"ram_bytes": 10**400})
    events[1] = events[1].model_copy(update={"machine": absurd})
    with pytest.raises(InputError, match="no run"):
        await receive_run(store, write_archive(events, report))
    assert not await store.connection.rows("SELECT * FROM events")


async def test_shared_runs_whose_rubrics_differ_stay_apart_without_their_text(store):
    for word in ("kind", "harsh"):
        events = make_run([Model("m")], run_id=word, judge=Judge(prompt=f"Be {word}."))
        await store.create(redact(events), imported=True)
    assert len(await list_boards(store.connection, Selection(), 100, 0)) == 2
    assert len(await results(store, model="M:latest")) == 2


async def test_only_comparable_results_share_a_board(store):
    kinds = [
        {},
        {"machine": LAPTOP, "weights": Weights(tps=1, ttft=0, quality=0)},
        {"cases": 30},
        {"judge": None},
        {"judge_trusted": False},
        {"judge": "other:7b"},
        {"judge": Judge(prompt="Be kind.")},
        {"max_tokens": 64},
        {"cases": 0},
        {"sweep": True},
    ]
    for number, kind in enumerate(kinds):
        await store.create(make_run([Model("m")], run_id=f"kind-{number}", **kind))
    by_board = [
        sorted(each.run_id[-1] for each in await results(store, board=entry.board.key))
        for entry in await list_boards(store.connection, Selection(), 100, 0)
    ]
    assert sorted(map("".join, by_board)) == ["01", "2", "34", "5", "6", "7", "8"]
    scores = {each.run_id: each.score for each in await results(store)}
    assert scores["kind-1"] == pytest.approx(scores["kind-0"], abs=10)


async def test_failed_and_partial_results_are_listed_last_with_the_reason(store):
    models = [Model("dead", fails_at=0), Model("far", serving={"local": False})]
    await store.create(make_run(models, judge=None, open_cases=0))
    short = make_run([Model("short", skill=1)], judge=None, open_cases=0, run_id="short")
    short.insert(2, Round(entrants=("short",), case_ids=("case-1", "case-2")))
    await store.create(
        [each for each in short if getattr(each, "case_id", "case-1") in short[2].case_ids]
    )
    (entry,) = await list_boards(store.connection, Selection(), 100, 0)
    far, partial, dead = await results(store, board=entry.board.key)
    assert (far.rank, far.hardware) == (1, REMOTE_HARDWARE)
    assert (partial.rank, partial.quality) == (None, None) and "2 of the 20" in partial.unranked
    assert dead.rank is None and "memory" in dead.unranked

    await store.delete("short")
    assert len(await results(store)) == 2
