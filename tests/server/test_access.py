import os
import subprocess
import sys
from pathlib import Path

import httpx
import psutil
import pytest

from bakeoff.records.errors import InputError
from bakeoff.server.tokens import load_tokens
from tests.support.runs import make_run
from tests.support.server import seed, serving


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("guarded") / "home", "--host", "0.0.0.0") as server:
        yield server


@pytest.fixture
def stranger(guarded):
    with httpx.Client(base_url=guarded.url, trust_env=False, verify=False) as http:
        yield http


def operations(server):
    return [
        (method.upper(), path.replace("{id}", "x").replace("{name}", "x"))
        for path, methods in server.get("/openapi.json")["paths"].items()
        for method in methods
    ]


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_by_default_it_listens_on_loopback_only(api):
    sockets = psutil.Process(api.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.parametrize("host", ["localhost:9", "127.0.0.1", "[::1]:8377", "LOCALHOST"])
def test_loopback_names_need_no_token(api, host):
    assert api.http.get("/api/runs", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize("path", ["/api/runs", "/metrics", "/"])
@pytest.mark.parametrize(
    "host", ["example.test", "localhost.example.test", "127.0.0.1.example.test", "a@localhost", "["]
)
def test_any_other_name_for_loopback_is_refused(api, host, path):
    response = api.http.get(path, headers={"Host": host})
    assert response.status_code == 403
    assert "--require-token" in response.json()["detail"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://example.test"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_are_refused_even_with_the_token(api, guarded, headers):
    for server in (api, guarded):
        for method in ("GET", "POST", "OPTIONS"):
            response = server.http.request(method, "/api/runs", headers=headers)
            assert response.status_code == 403
            assert not any(name.startswith("access-control") for name in response.headers)


def test_the_dashboards_own_origin_is_let_in(api):
    headers = {"Origin": api.url, "Sec-Fetch-Site": "same-origin"}
    assert api.http.get("/api/runs", headers=headers).status_code == 200


def test_a_proxy_that_speaks_for_another_machine_needs_the_token(api):
    relayed = {"X-Forwarded-For": "127.0.0.1, 192.0.2.7"}
    assert api.http.get("/api/runs", headers=relayed).status_code == 401
    assert api.http.get("/api/runs", headers=relayed | bearer(api.token)).status_code == 200
    assert api.http.get("/api/runs", headers={"X-Forwarded-For": "127.0.0.1"}).status_code == 200


def test_on_any_other_address_every_operation_needs_the_token(guarded, stranger):
    for headers in ({}, bearer("x" * 43), {"Authorization": "Bearer é".encode("latin-1")}):
        let_in = {
            operation
            for operation in operations(guarded)
            if stranger.request(*operation, headers=headers).status_code != 401
        }
        assert let_in == {("GET", "/healthz"), ("POST", "/api/login")}


def test_the_sharing_token_can_only_submit_runs(guarded, stranger):
    let_in = {
        operation
        for operation in operations(guarded)
        if stranger.request(*operation, headers=bearer(guarded.sharing_token)).status_code != 403
    }
    assert let_in == {("GET", "/healthz"), ("POST", "/api/login"), ("POST", "/api/shared")}
    assert stranger.post("/api/login", json={"token": guarded.sharing_token}).status_code == 401


@pytest.mark.parametrize("token", [None, "wrong"])
def test_a_share_that_is_refused_asks_for_the_sharing_token(api, guarded, token):
    seed(api.home, make_run(1, 0, run_id=f"shy-{token}".lower()))
    share = {"url": guarded.url, "token": token}
    refused = api.http.post(f"/api/runs/shy-{token}/share".lower(), json=share)
    assert "`bakeoff token --sharing`" in refused.json()["detail"]


def test_logging_in_sets_a_cookie_that_is_not_the_token(guarded, stranger):
    assert stranger.post("/api/login", json={"token": "wrong"}).status_code == 401
    cookie = stranger.post("/api/login", json={"token": guarded.token}).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie and guarded.token not in cookie
    assert stranger.get("/api/runs", headers={"Host": "127.0.0.1"}).status_code == 200


def test_tokens_are_private_to_their_user_and_in_no_log(guarded):
    assert guarded.token not in guarded.log.read_text()
    assert "bakeoff token" in guarded.log.read_text()
    if sys.platform != "win32":
        modes = {
            (guarded.home / name).stat().st_mode & 0o777 for name in ("token", "sharing-token")
        }
        assert modes == {0o600}


def test_the_token_command_shows_the_token_of_the_first_start(guarded):
    command = [Path(sys.executable).with_name("bakeoff"), "token", "--url", "https://box.test/"]
    env = os.environ | {"BAKEOFF_HOME": str(guarded.home), "BAKEOFF_TOKEN": ""}
    shown = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
    assert shown.stdout.strip() == guarded.token
    assert f"https://box.test/#token={guarded.token}" in shown.stderr


def test_a_guessable_token_is_refused(settings):
    with pytest.raises(InputError, match="at least 16"):
        load_tokens(type(settings)(home=settings.home, token="secret"))


def test_every_reply_forbids_foreign_scripts_and_framing(api, stranger):
    for response in (api.http.get("/"), api.http.get("/api/nothing"), stranger.get("/api/runs")):
        policy = response.headers["content-security-policy"]
        assert "script-src 'self';" in policy and "frame-ancestors 'none'" in policy


def test_a_port_that_is_taken_is_one_line_with_the_remedy(api, tmp_path):
    command = [Path(sys.executable).with_name("bakeoff"), "serve", "--port", api.url.split(":")[2]]
    env = os.environ | {"BAKEOFF_HOME": str(tmp_path)}
    failed = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)
    assert failed.returncode == 1
    assert "--port" in failed.stderr and "Traceback" not in failed.stderr
