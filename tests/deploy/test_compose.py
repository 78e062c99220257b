"""The Compose stack on a real engine, built from the real Dockerfile on stand-in base images."""

import json
import os
import secrets
import subprocess
import sys
from dataclasses import dataclass

import httpx
import pytest

from scripts.lab_images import BASE_IMAGE, COMPOSE, ROOT, import_base_image
from tests.support.lab import SMALL, snapshot

pytestmark = [pytest.mark.real, pytest.mark.timeout(900)]

STAND_INS = {
    "services": {
        "orchestrator": {
            "build": {"args": {"NODE_IMAGE": BASE_IMAGE, "PYTHON_IMAGE": BASE_IMAGE, "FONTS": ""}},
            "healthcheck": {"interval": "2s"},
            # Models then get one thread, and leave a core to the viewer that keeps reconnecting.
            "cpus": 1,
        },
        "nginx": {"image": BASE_IMAGE, "healthcheck": {"interval": "2s"}},
    }
}
CASES = [{"id": f"sum-{n}", "prompt": f"What is {n} + 2?", "expected": n + 2} for n in range(2)]


@dataclass
class Stack:
    project: str
    environment: dict
    override: os.PathLike

    def compose(self, *arguments):
        files = ["-f", ROOT / "compose.yaml", "-f", self.override]
        command = [COMPOSE, "-p", self.project, *files, *arguments]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
        return done.stdout.strip()

    def client(self):
        """As a user logs in: the token is the one that the server made for itself."""
        token = self.compose("exec", "-T", "orchestrator", "bakeoff", "token")
        return httpx.Client(
            base_url=f"http://{self.compose('port', 'nginx', '8080')}",
            headers={"Authorization": f"Bearer {token}"},
            timeout=120,
            trust_env=False,
        )


@pytest.fixture(scope="module")
def stack(lab, docker_engine, model_store, tmp_path_factory):
    if sys.platform != "linux" or not (lab / "compose-ready").exists():
        pytest.skip("needs Linux, and scripts/lab.py without --no-compose")
    override = tmp_path_factory.mktemp("compose") / "stand-ins.json"
    override.write_text(json.dumps(STAND_INS))
    environment = os.environ | {"OLLAMA_MODELS": str(model_store), "BAKEOFF_PORT": "0"}
    if os.environ.get("DOCKER_HOST", "").startswith("unix://"):
        environment["BAKEOFF_DOCKER_SOCKET"] = os.environ["DOCKER_HOST"].removeprefix("unix://")
    stack = Stack(f"bakeoff-test-{secrets.token_hex(4)}", environment, override)
    import_base_image()
    try:
        stack.compose("up", "--build", "--wait", "--wait-timeout", "180")
        yield stack
    finally:
        print(stack.compose("logs", "--tail", "40"))
        stack.compose("down", "--volumes", "--rmi", "local")


@pytest.fixture(scope="module")
def http(stack):
    with stack.client() as client:
        yield client


def events(http, run_id, after=None):
    headers = {"Last-Event-ID": str(after)} if after else {}
    with http.stream("GET", f"/api/runs/{run_id}/events", headers=headers) as response:
        for line in response.raise_for_status().iter_lines():
            if line.startswith("id: "):
                seq = int(line[4:])
            elif line.startswith("data: "):
                yield seq, json.loads(line[6:])


def test_the_dashboard_is_on_loopback_and_the_api_needs_the_token(http):
    assert http.base_url.host == "127.0.0.1"
    stranger = {"Authorization": ""}
    assert "/assets/" in http.get("/", headers=stranger).text
    assert http.get("/api/runs", headers=stranger).status_code == 401
    assert http.get("/metrics", headers=stranger).status_code == 401

    token = {"token": http.headers["Authorization"].split()[1]}
    for origin, status in ((str(http.base_url).rstrip("/"), 204), ("http://other.example", 403)):
        login = http.post("/api/login", json=token, headers=stranger | {"Origin": origin})
        assert login.status_code == status
    http.cookies.clear()


def test_a_run_streams_through_nginx_as_it_happens_and_survives_every_cut(
    stack, http, docker_engine, model_store
):
    before = snapshot(model_store)
    plan = {
        "entrants": [SMALL, f"{SMALL}@ctx=1024"],
        "suite": {"name": "sums", "cases": CASES},
        "judge": None,
        "max_tokens": 24,
    }
    run_id = http.post("/api/runs", json=plan).raise_for_status().json()["id"]
    of_run = {"label": f"bakeoff.run={run_id}"}

    # One viewer hangs up after every event, until the first entrant is timed. Then it stays.
    seen, siblings = [], []
    while not seen or seen[-1][1]["type"] != "ended":
        for seq, event in events(http, run_id, seen[-1][0] if seen else None):
            seen.append((seq, event))
            if event["type"] == "served":
                siblings += docker_engine.containers.list(filters=of_run, ignore_removed=True)
            if not any(event["type"] == "timed" for _, event in seen):
                break

    report = http.get(f"/api/runs/{run_id}").json()
    assert report["status"] == "done", report
    assert [entrant["tps"] > 0 for entrant in report["entrants"]] == [True, True]

    # Each `served` arrived while its container was still there, so nothing held it back.
    served = [event["serving"]["instance"] for _, event in seen if event["type"] == "served"]
    assert len(set(served)) >= 2
    assert [container.id[:12] for container in siblings] == served
    for container in siblings:
        assert list(container.attrs["NetworkSettings"]["Networks"]) == [f"{stack.project}_default"]
        assert not any(container.ports.values())
        mounts = [(mount["Source"], mount["RW"]) for mount in container.attrs["Mounts"]]
        assert sorted(mounts) == [
            (str(model_store / name), False) for name in ("blobs", "manifests")
        ]

    numbers = [seq for seq, _ in seen]
    assert numbers == sorted(set(numbers))
    lasting = [(seq, event) for seq, event in seen if event["type"] not in ("progress", "text")]
    assert lasting == list(events(http, run_id))
    assert {"progress", "text", "telemetry"} <= {event["type"] for _, event in seen}

    assert not docker_engine.containers.list(all=True, filters=of_run)
    assert snapshot(model_store) == before
    assert http.get(f"/api/runs/{run_id}/export?format=pdf").content.startswith(b"%PDF")

    stack.compose("up", "--force-recreate", "--no-deps", "--wait", "orchestrator")
    assert http.get(f"/api/runs/{run_id}").json()["hash"] == report["hash"]


@pytest.mark.parametrize(
    ("vendor", "asks_for"), [("nvidia", "utility"), ("amd", "/dev/kfd"), ("intel", "/dev/dri")]
)
def test_a_gpu_file_merges_into_the_stack(stack, vendor, asks_for):
    merged = stack.compose("-f", ROOT / f"compose.{vendor}.yaml", "config", "--format", "json")
    assert asks_for in json.dumps(json.loads(merged)["services"]["orchestrator"])
