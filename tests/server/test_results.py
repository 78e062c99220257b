import os
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from bakeoff.app.exporting import export_run
from bakeoff.records.events import Ended, Requeued
from bakeoff.records.plan import Weights
from bakeoff.work.report import build_report
from tests.support.runs import Model, make_run
from tests.support.server import seed, until, with_store

EVENTS = make_run([Model("quick", tps=200, skill=0.4), Model("good", tps=20)], run_id="results")
SPEED = {"tps": 90, "ttft": 5, "quality": 5}


@pytest.fixture(scope="module", autouse=True)
def stored(api):
    seed(api.home, EVENTS)


def test_the_report_is_the_one_that_scoring_builds(api):
    assert api.get("/api/runs/results") == build_report(EVENTS).model_dump(mode="json")
    weighted = build_report(EVENTS, Weights(**SPEED)).model_dump(mode="json")
    assert api.get("/api/runs/results", **SPEED) == weighted != api.get("/api/runs/results")


def test_a_star_changes_the_report_and_history_at_once_but_not_the_rankings(api):
    seed(api.home, make_run([Model("starry", passes=lambda n: False)], run_id="starred"))

    def qualities():
        return (
            api.get("/api/runs/starred")["entrants"][0]["quality"],
            api.get("/api/runs", q="starred")["runs"][0]["entrants"][0]["quality"],
            api.get("/api/leaderboard/results", model="starry")["results"][0]["quality"],
        )

    before, *_ = qualities()
    star = {"entrant": "starry", "case_id": "case-1", "stars": 5}
    assert api.http.put("/api/runs/starred/stars", json=star).status_code == 204
    report, history, ranking = qualities()
    assert report == history > ranking == before
    assert api.get("/api/runs/starred/answers")["rows"][0]["cells"][0]["stars"] == 5
    assert api.get("/api/runs/starred/case", case_id="case-1")["answers"][0]["stars"] == 5

    api.http.put("/api/runs/starred/stars", json=star | {"stars": None})
    assert qualities() == (before,) * 3
    for unknown in ({"entrant": "nobody"}, {"case_id": "nothing"}):
        assert api.http.put("/api/runs/starred/stars", json=star | unknown).status_code == 404


def test_a_report_that_was_kept_is_not_served_once_it_is_out_of_date(api):
    seed(api.home, make_run(run_id="kept"))
    stale = "UPDATE reports SET version = '0', body = '{}' WHERE run_id = 'kept'"
    with_store(api.home, lambda store: store.connection.write(stale))
    assert api.get("/api/runs/kept")["status"] == "done"

    seed(api.home, make_run(run_id="requeued"))
    first = api.get("/api/runs/requeued")
    with_store(api.home, lambda store: store.hand_over("requeued", None, [Requeued()]))
    assert api.get("/api/runs/requeued")["status"] == "queued"
    with_store(api.home, lambda store: store.append("requeued", [Ended(status="cancelled")]))
    last = api.get("/api/runs/requeued")
    assert last["status"] == "done" and last["hash"] != first["hash"]


def test_an_export_is_the_command_lines_file(api):
    response = api.http.get("/api/runs/results/export", params={"format": "csv"} | SPEED)
    expected = export_run(EVENTS, "csv", Weights(**SPEED))
    assert response.content == expected.content
    assert expected.filename in response.headers["content-disposition"]


@pytest.mark.skipif(sys.platform == "win32", reason="reads a POSIX priority")
def test_an_export_gives_way_once_a_run_is_on(api):
    children = psutil.Process(api.process.pid).children
    until(lambda: not children())
    with ThreadPoolExecutor() as pool:
        pdf = pool.submit(api.http.get, "/api/runs/results/export", params={"format": "pdf"})
        (exporter,) = until(children)
        assert exporter.nice() == os.nice(0)
        seed(api.home, make_run(run_id="being-timed")[:5])
        until(lambda: exporter.nice() == 19)
        with_store(api.home, lambda store: store.append("being-timed", [Ended(status="cancelled")]))
        if os.geteuid() == 0:  # Or the tests beside this one would starve it.
            os.setpriority(os.PRIO_PGRP, exporter.pid, 0)
        assert pdf.result().content.startswith(b"%PDF")


def test_two_runs_are_compared(api):
    slower = [Model("quick", tps=100, skill=0.4), Model("good", tps=20)]
    seed(api.home, make_run(slower, run_id="slower"))
    comparison = api.get("/api/compare", before="results", after="slower")
    assert {each["name"]: each["regressed"] for each in comparison["entrants"]} == {
        "quick": True,
        "good": False,
    }


def test_history_is_searched_by_words_and_paged_newest_first(api):
    runs = [make_run([f"Päged{n}", "100%_b"], cases=0, run_id=f"page-{n}") for n in range(3)]
    for day, events in enumerate(runs, start=1):
        events[0] = events[0].model_copy(update={"at": events[0].at.replace(day=day)})
    seed(api.home, *runs)

    def found(**params):
        page = api.get("/api/runs", **params)
        return [run["id"] for run in page["runs"]], page["total"]

    assert found(q="PÄGED", limit=2) == (["page-2", "page-1"], 3)
    assert found(q="päged", limit=2, offset=2) == (["page-0"], 3)
    assert found(q="%_b päged1 4090") == (["page-1"], 1)
    assert found(q="päged", status="failed") == found(q="p%d") == ([], 0)
