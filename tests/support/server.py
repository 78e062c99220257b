"""The real `bakeoff serve`, on a free port, with a data folder of its own.

    seed(home, make_run(), make_run(run_id="other"))      # before it starts, or while it runs
    with serving(home) as server:                         # or import the `server` fixture
        server.url, server.http.get("/api/runs")          # `http` carries the token, if needed
        report = server.finish(server.start(plan))

Unless `env` says otherwise it finds no Docker engine and no models, and every request that it
makes beyond loopback goes to a closed port.
"""

import asyncio
import json
import os
import re
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

from bakeoff.app.opening import open_store


@dataclass
class Server:
    url: str
    home: Path
    process: subprocess.Popen
    http: httpx.Client
    log: Path

    @property
    def token(self):
        return (self.home / "token").read_text()

    @property
    def sharing_token(self):
        return (self.home / "sharing-token").read_text()

    def get(self, path, **params):
        return self.http.get(path, params=params).raise_for_status().json()

    def start(self, plan):
        response = self.http.post("/api/runs", json=plan)
        assert response.status_code == 201, response.text
        return response.json()["id"]

    def events(self, run_id, **options):
        """Each event with its sequence number, as it happens, until the run has ended."""
        with self.http.stream("GET", f"/api/runs/{run_id}/events", **options) as response:
            yield from messages(response.raise_for_status())

    def finish(self, run_id):
        """The report, once the run has ended."""
        list(self.events(run_id, params={"types": "ended"}))
        return self.get(f"/api/runs/{run_id}")


def messages(response):
    """The id and the parsed data of each server-sent event."""
    fields = {}
    for line in response.iter_lines():
        name, _, value = line.partition(": ")
        if line:
            fields[name] = value
            continue
        if "data" in fields:
            yield int(fields["id"]) if "id" in fields else None, json.loads(fields["data"])
        fields = {}


def until(condition, seconds=60):
    """What `condition` returns, once that is true."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return result


def with_store(home, use):
    """Awaits `use(store)` in a thread, as the caller's may have an event loop (Playwright's)."""

    async def run():
        async with open_store(home) as store:
            return await use(store)

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, run()).result()


def seed(home, *runs, imported=False):
    """Store these lists of events. One that has not ended stays alive, owned by this process."""

    async def create(store):
        for events in runs:
            assert await store.create(events, imported=imported)

    with_store(home, create)


@contextmanager
def serving(home, *arguments, env=None):
    home = Path(home)
    home.parent.mkdir(parents=True, exist_ok=True)
    log = home.with_name(f"{home.name}.log")
    command = [Path(sys.executable).with_name("bakeoff"), "serve", "--port", "0", *arguments]
    with socket.socket() as closed, log.open("w") as output:
        closed.bind(("127.0.0.1", 0))
        environment = _isolated(home, closed.getsockname()[1]) | (env or {})
        process = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
        try:
            port = until(lambda: _port(process, log))
            url = f"http://127.0.0.1:{port}"
            with httpx.Client(base_url=url, timeout=120, trust_env=False, verify=False) as http:
                server = Server(url, home, process, http, log)
                if http.get("/api/pulls").status_code == 401:
                    token = environment.get("BAKEOFF_TOKEN") or server.token
                    http.headers["Authorization"] = f"Bearer {token}"
                yield server
        finally:
            process.terminate()
            try:
                process.wait(60)
            finally:
                process.kill()


@pytest.fixture
def server(tmp_path):
    with serving(tmp_path / "home") as server:
        yield server


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    """One server for a folder's tests that do not mind each other's runs."""
    with serving(tmp_path_factory.mktemp("api") / "home") as shared:
        yield shared
    assert "Traceback" not in shared.log.read_text()


def _isolated(home, closed_port):
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not re.match(r"BAKEOFF_|OLLAMA_|DOCKER_|\w+_PROXY$", name.upper())
    }
    proxy = f"http://127.0.0.1:{closed_port}"
    return inherited | {
        "BAKEOFF_HOME": str(home),
        "OLLAMA_MODELS": str(home / "models"),
        "DOCKER_HOST": f"tcp://127.0.0.1:{closed_port}",
        "HTTP_PROXY": proxy,
        "HTTPS_PROXY": proxy,
        "NO_PROXY": "127.0.0.1,localhost",
    }


def _port(process, log):
    assert process.poll() is None, log.read_text()
    found = re.search(r"is at http://\S+:(\d+)\n", log.read_text())
    return found and found[1]
