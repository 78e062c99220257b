import socket
from contextlib import ExitStack

import pytest

from bakeoff.server.limits import LIMITS
from tests.support.server import until

JSON = {"Content-Type": "application/json"}


def send_head(server, line, *headers):
    connection = socket.create_connection(("127.0.0.1", int(server.url.split(":")[2])), timeout=30)
    connection.sendall(
        "\r\n".join([f"{line} HTTP/1.1", "Host: localhost", *headers, "\r\n"]).encode()
    )
    return connection


@pytest.mark.parametrize("path", ["/api/runs", "/api/suites", "/api/shared", "/api/playground"])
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
