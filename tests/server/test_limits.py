import json
import socket
from contextlib import ExitStack

import pytest

from bakeoff.app.limits import LIMITS
from bakeoff.server.listening import MAX_CONNECTIONS
from tests.support.caps import cap, needs_caps
from tests.support.runs import make_run
from tests.support.server import seed, serving, until

pytestmark = needs_caps

JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def silent():
    """A port that takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"127.0.0.1:{listener.getsockname()[1]}"


@pytest.fixture(scope="module")
def api(tmp_path_factory, silent):
    """Every limit is tried on one server, under caps that hold for all of them together."""
    home = tmp_path_factory.mktemp("capped") / "home"
    with serving(home, env={"HTTPS_PROXY": f"http://{silent}"}) as server:
        cap(server.process.pid, megabytes=800, seconds=40)
        yield server
        assert server.process.poll() is None
    assert "Traceback" not in server.log.read_text()


def send_head(server, line, *headers):
    connection = socket.create_connection(("127.0.0.1", int(server.url.split(":")[2])), timeout=30)
    connection.sendall(
        "\r\n".join([f"{line} HTTP/1.1", "Host: localhost", *headers, "\r\n"]).encode()
    )
    return connection


@pytest.mark.parametrize(
    "path", ["/api/runs", "/api/suites", "/api/shared", "/api/playground", "/api/login"]
)
def test_a_body_that_says_it_is_too_large_is_refused_unread(api, path):
    with send_head(api, f"POST {path}", f"Content-Length: {10**10}") as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_body_in_chunks_is_held_to_the_same_limit(api):
    chunks = (b" " * 100_000 for _ in range(LIMITS.request_bytes // 100_000 + 1))
    response = api.http.put("/api/judge", content=chunks, headers=JSON)
    assert response.status_code == 413
    assert "2" in response.json()["detail"] and "MB" in response.json()["detail"]


def test_an_upload_in_chunks_is_held_to_its_limit(api):
    def chunks():
        yield b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n'
        yield from (b"x" * 10**6 for _ in range(LIMITS.suite_bytes // 10**6 + 3))

    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    assert api.http.post("/api/suites", content=chunks(), headers=headers).status_code == 413


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"[" * 70 + b"]" * 70, "levels deep"),
        (b"[" * 1_000_000, "levels deep"),
        (b'{"entrants": ["a"], "budget_s": NaN}', "not valid JSON"),
        (b'{"entrants": ["\\ud800"]}', "not valid JSON"),
        (b"\xff\xfe", "not valid JSON"),
    ],
    ids=["deep", "bottomless", "nan", "surrogate", "bytes"],
)
def test_json_that_could_not_be_stored_is_refused(api, body, words):
    response = api.http.post("/api/runs", content=body, headers=JSON)
    assert response.status_code == 400
    assert words in response.json()["detail"]


@pytest.mark.parametrize(
    ("path", "megabytes"), [("/api/runs", LIMITS.suite_bytes // 10**6), ("/api/shared", 100)]
)
def test_json_that_would_fill_the_memory_is_refused(api, path, megabytes):
    body = b"[" + b"[]," * (megabytes * 10**6 // 3) + b"0]"
    assert "brackets" in api.http.post(path, content=body, headers=JSON).json()["detail"]


@pytest.mark.parametrize(
    ("plan", "limit"),
    [
        ({"entrants": ["a"] * 1_000_000}, "32"),
        ({"entrants": ["a"], "suite": {"name": "s", "cases": [{"prompt": "p"}] * 500_000}}, "20"),
        ({"entrants": ["a"], "suite": {"name": "s", "cases": [0] * 5_000_000}}, "cases.0"),
    ],
    ids=["entrants", "cases", "faults"],
)
def test_a_plan_with_too_much_in_it_is_refused(api, plan, limit):
    response = api.http.post("/api/runs", content=json.dumps(plan), headers=JSON)
    assert response.status_code == 422
    assert limit in response.json()["detail"] and len(response.text) < 1000


def test_waiting_runs_are_bounded(api, scripted):
    scripted.fail("stall")
    plan = {"entrants": ["slow"], "endpoint": scripted.url, "speed_only": True}
    runs = [api.start(plan)]
    until(lambda: api.get("/api/system")["queue"])
    while (response := api.http.post("/api/runs", json=plan)).status_code == 201:
        runs.append(response.json()["id"])
        assert len(runs) <= LIMITS.queued_runs + 1
    assert response.status_code == 429
    for run_id in reversed(runs):
        api.http.post(f"/api/runs/{run_id}/cancel")
    assert api.finish(runs[0])["status"] == "cancelled"


def test_waiting_downloads_are_bounded(api):
    names = [f"model-{n}" for n in range(LIMITS.queued_pulls + 1)]
    replies = [api.http.post("/api/pulls", json={"name": name}) for name in names]
    assert [reply.is_success for reply in replies[:-1]] == [True] * LIMITS.queued_pulls
    assert replies[-1].status_code == 429
    for name in reversed(names[:-1]):
        api.http.delete("/api/pulls", params={"name": name}).raise_for_status()


def test_waiting_exports_are_bounded(api):
    seed(api.home, make_run(run_id="exported"))
    # The first holds up the rest, which are quick to refuse when their turn comes.
    names = ["exported", *["absent"] * LIMITS.queued_exports]
    with ExitStack() as stack:
        asked = [
            stack.enter_context(send_head(api, f"GET /api/runs/{name}/export?format=csv"))
            for name in names
        ]
        statuses = sorted(int(connection.recv(100).split()[1]) for connection in asked)
    assert statuses == [200, *[404] * (LIMITS.queued_exports - 1), 429]


def test_connections_are_bounded(api):
    with ExitStack() as stack:
        for _ in range(MAX_CONNECTIONS):
            stack.enter_context(socket.create_connection(("127.0.0.1", api.http.base_url.port)))
        until(lambda: api.http.get("/healthz").status_code == 503)
    until(lambda: api.http.get("/healthz").status_code == 200)


def test_viewers_are_bounded_and_a_seat_is_freed_by_leaving(api):
    def status():
        with api.http.stream("GET", "/api/pulls/events") as response:
            return response.status_code

    with ExitStack() as viewers:
        for _ in range(LIMITS.viewers):
            viewers.enter_context(send_head(api, "GET /api/pulls/events")).recv(1)
        assert status() == 429
        assert api.http.get("/healthz").status_code == 200
    until(lambda: status() == 200)


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/api/nothing", 404),
        ("PATCH", "/api/runs", 405),
        ("GET", "/api/runs/nothing", 404),
        ("GET", "/api/runs?limit=501", 422),
        ("GET", "/api/runs?offset=99999999999999999999", 422),
        ("GET", "/api/runs/x?tps=0&ttft=0&quality=0", 400),
        ("GET", "/api/runs/x?tps=nan&ttft=1&quality=1", 422),
        ("GET", "/api/runs/x?tps=1", 400),
    ],
)
def test_every_error_is_one_line(api, method, path, status):
    response = api.http.request(method, path)
    assert response.status_code == status
    assert list(response.json()) == ["detail"]
    assert len(response.json()["detail"].splitlines()) == 1
