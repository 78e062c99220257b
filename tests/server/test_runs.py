import psutil
import pytest

from bakeoff.app.limits import LIMITS
from tests.support.runs import make_run
from tests.support.server import seed, serving, until, with_store


def status(server, run_id):
    return server.get(f"/api/runs/{run_id}/live")["status"]


def await_text(server, run_id):
    next(server.events(run_id, params={"types": "text"}))


def test_a_run_is_measured_graded_repeated_and_deleted(api, plan, scripted):
    run_id = api.start(plan("wrong", "right"))
    report = api.finish(run_id)
    assert report["status"] == "done"
    assert {each["name"]: each["quality"] for each in report["entrants"]} == {
        "right": 100,
        "wrong": 50,
    }
    (listed,) = api.get("/api/runs", q=run_id)["runs"]
    assert [each["score"] for each in listed["entrants"]] == [
        each["score"] for each in report["entrants"]
    ]

    again = api.http.post(f"/api/runs/{run_id}/again").json()["id"]
    assert again != run_id
    assert api.finish(again)["fingerprint"] == report["fingerprint"]

    assert api.http.delete(f"/api/runs/{run_id}").status_code == 204
    assert api.http.get(f"/api/runs/{run_id}").status_code == 404
    assert api.get("/api/runs", q=run_id) == {"runs": [], "total": 0}


def test_a_missing_or_embedding_model_of_the_store_is_refused_before_a_run(server, install):
    store = server.home / "models"
    install(store, "embedder:1b")
    next(store.glob("blobs/*")).write_text('{"capabilities": ["embedding"]}')
    for name, words in {"embedder:1b": "not a local chat", "embeder:1b": "did you mean"}.items():
        assert words in server.http.post("/api/runs", json={"entrants": [name]}).json()["detail"]
    assert server.get("/api/runs")["total"] == 0


@pytest.mark.parametrize(
    ("fields", "code", "words"),
    [
        ({"entrants": []}, 422, "entrants"),
        ({"entrants": ["a", "a"]}, 422, "entered twice"),
        ({"entrants": ["a@image=alpine"]}, 422, "not a setting"),
        ({"image": "alpine"}, 422, "image"),
        ({"suite": "../suite.csv"}, 404, "no suite"),
        ({"suite": {"name": "s", "cases": [{"prompt": " "}]}}, 422, "prompt is empty"),
        ({"endpoint": "file:///suite.csv"}, 422, "endpoint"),
        ({"entrants": ["a@kv=q8_0"]}, 400, "already running"),
        ({"entrants": ["right", "wrogn"]}, 404, "did you mean wrong"),
        ({"judge": {"model": "critik", "all_cases": True}}, 404, "did you mean critic"),
        ({"entrants": ["a@quant=q 8"]}, 422, "write it like q8_0"),
    ],
)
def test_a_plan_that_is_wrong_is_refused_at_once(api, plan, fields, code, words):
    before = api.get("/api/runs")["total"]
    response = api.http.post("/api/runs", json=plan("right") | fields)
    assert (response.status_code, api.get("/api/runs")["total"]) == (code, before)
    assert words in response.json()["detail"]


def test_runs_wait_in_a_bounded_queue_behind_one_worker(server, plan):
    first = server.start(plan("slow"))
    await_text(server, first)
    waiting = [server.start(plan("right")) for _ in range(LIMITS.queued_runs)]
    assert server.http.post("/api/runs", json=plan("right")).status_code == 429
    assert [run["id"] for run in server.get("/api/system")["queue"]] == [first, *waiting]
    assert server.get(f"/api/runs/{waiting[2]}/live")["queue_position"] == 3
    assert len(psutil.Process(server.process.pid).children()) == 1
    assert server.http.delete(f"/api/runs/{first}").status_code == 409

    for run_id in waiting[1:]:
        assert server.http.post(f"/api/runs/{run_id}/cancel").json()["status"] == "cancelled"
    server.http.post(f"/api/runs/{first}/cancel")
    assert server.finish(first)["status"] == "cancelled"
    assert server.finish(waiting[0])["status"] == "done"


def test_a_worker_that_dies_interrupts_its_run_which_can_be_resumed(api, plan, scripted):
    run_id = api.start(plan("slow"))
    await_text(api, run_id)
    (worker,) = psutil.Process(api.process.pid).children()
    worker.kill()
    assert api.finish(run_id)["status"] == "interrupted"

    scripted.models["slow"].tps = 4000
    assert api.http.post(f"/api/runs/{run_id}/resume").status_code == 202
    assert api.finish(run_id)["status"] == "done"


def test_a_server_that_is_stopped_stops_its_worker_and_ends_its_runs(tmp_path, plan):
    with serving(tmp_path / "home") as server:
        runs = [server.start(plan("slow")), server.start(plan("right"))]
        await_text(server, runs[0])
        (worker,) = psutil.Process(server.process.pid).children()
    assert not worker.is_running()
    ends = [with_store(server.home, lambda store, id=id: store.events(id))[-1] for id in runs]
    assert [end.status for end in ends] == ["interrupted", "interrupted"]
    assert "Traceback" not in server.log.read_text()


def test_dead_runs_and_lost_summaries_are_recovered_at_start(tmp_path):
    home = tmp_path / "home"
    seed(home, make_run(run_id="dead")[:-5], make_run(run_id="whole"))
    with_store(home, lambda store: store.connection.write("DELETE FROM summaries"))
    orphan = "UPDATE runs SET owner = 'gone' WHERE id = 'dead'"
    with_store(home, lambda store: store.connection.write(orphan))
    with serving(home) as server:
        listed = {run["id"]: run["status"] for run in server.get("/api/runs")["runs"]}
        assert listed == {"dead": "interrupted", "whole": "done"}
        assert server.get("/api/leaderboard/results")["total"] == 4


def test_a_command_lines_run_can_be_cancelled_and_its_death_is_noticed(api):
    seed(api.home, make_run(run_id="from-a-shell")[:-5])
    api.http.post("/api/runs/from-a-shell/cancel")
    assert with_store(api.home, lambda store: store.state("from-a-shell")).cancel
    assert status(api, "from-a-shell") == "running"

    orphan = "UPDATE runs SET owner = 'gone' WHERE id = 'from-a-shell'"
    with_store(api.home, lambda store: store.connection.write(orphan))
    assert api.finish("from-a-shell")["status"] == "interrupted"


def test_the_saved_judge_serves_plans_that_name_none_and_another_can_take_over(api, plan):
    suite = {"name": "open", "cases": [{"prompt": "Why is the sky blue?"}]}
    saved = api.http.put("/api/judge", json={"model": "critic", "prompt": "Be strict."}).json()
    assert saved["default_prompt"] != saved["judge"]["prompt"] == "Be strict."
    judged = api.start(plan("right", suite=suite))
    unjudged = api.start(plan("right", suite=suite, judge=None))
    api.http.put("/api/judge", json={})
    assert api.finish(judged)["judge"]["model"] == "critic"
    assert api.finish(unjudged)["entrants"][0]["judge"] is None

    misspelt = api.http.post(f"/api/runs/{unjudged}/judge", json={"model": "critik"})
    assert (misspelt.status_code, api.get(f"/api/runs/{unjudged}")["status"]) == (404, "done")
    api.http.post(f"/api/runs/{unjudged}/judge", json={"model": "critic"}).raise_for_status()
    assert api.finish(unjudged)["entrants"][0]["judge"] == pytest.approx(75, abs=1)


def test_a_judge_is_checked_in_the_background(api, scripted):
    scripted.models["critic"].mark = lambda conversation: 5 if "GOOD" in conversation else 2
    pairs = [{"prompt": f"Question {n}", "better": "GOOD", "worse": "poor one"} for n in range(6)]
    trial = {"judge": {"model": "critic", "endpoint": scripted.url}, "pairs": pairs}
    assert api.http.post("/api/judge/check", json=trial).json()["state"] == "running"
    until(lambda: api.get("/api/judge/check")["state"] != "running")
    audit = api.get("/api/judge/check")["audit"]
    assert (audit["right"], audit["longer_right"], audit["trusted"]) == (6, 0, True)

    trial["judge"]["model"] = "absent"
    api.http.post("/api/judge/check", json=trial)
    assert "absent" in until(lambda: api.get("/api/judge/check")["error"])
