"""Sharing and logging in through our nginx.conf, from one network namespace to another."""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.cli import COMMAND, Cli
from tests.support.server import until

ROOT = Path(__file__).parents[2]
HUB = "http://192.0.2.1:8080"
# The hub's namespace has no Docker to resolve the name, and no /nginx-tmp.
LOCAL = {"orchestrator:8377": "127.0.0.1:8377", "/nginx-tmp": "{folder}"}
BROWSER = """
import json, sys, httpx
with httpx.Client(base_url=sys.argv[1], trust_env=False) as http:
    replies = [http.request(**request) for request in json.load(sys.stdin)]
print(json.dumps([(reply.status_code, reply.text) for reply in replies]))
"""


class Machine:
    """A network namespace with nothing in it but loopback, and a data folder."""

    def __init__(self, stack, home):
        self._stack = stack
        self.env = Cli(home, NO_PROXY="*", no_proxy="*").env
        holder = ["unshare", "--net", "sh", "-c", "ip link set lo up && echo && exec cat"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = stack.enter_context(subprocess.Popen(holder, **pipes))
        assert process.stdout.readline()
        self.pid = process.pid

    def run(self, *command, exit_code=0, input="", **env):
        done = subprocess.run(
            self._inside(command), env=self.env | env, input=input, capture_output=True, text=True
        )
        assert done.returncode == exit_code, done.stdout + done.stderr
        return done

    def keep_running(self, *command):
        self._stack.enter_context(_running(self._inside(command), self.env))

    def browse(self, *requests):
        """The status and text of each reply, with cookies kept from one to the next."""
        done = self.run(sys.executable, "-c", BROWSER, HUB, input=json.dumps(requests))
        return json.loads(done.stdout)

    def _inside(self, command):
        return ["nsenter", f"--target={self.pid}", "--net", *map(str, command)]


@contextmanager
def _running(command, env):
    with subprocess.Popen(command, env=env) as process:
        try:
            yield
        finally:
            process.terminate()


def get(path, **options):
    return {"method": "GET", "url": path, **options}


def post(path, body=None, origin=HUB):
    return {"method": "POST", "url": path, "json": body, "headers": {"Origin": origin}}


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    tools = all(map(shutil.which, ("nginx", "ip", "unshare", "nsenter")))
    if not tools or subprocess.run(["unshare", "--net", "true"]).returncode:
        pytest.skip("needs nginx, and root on Linux for network namespaces")
    folder = tmp_path_factory.mktemp("machines")
    config = (ROOT / "nginx/nginx.conf").read_text()
    for old, new in LOCAL.items():
        assert old in config
        config = config.replace(old, new.format(folder=folder))
    (folder / "nginx.conf").write_text(config)
    with ExitStack() as stack:
        hub, laptop = Machine(stack, folder / "hub"), Machine(stack, folder / "laptop")
        hub.run(*f"ip link add wire type veth peer name wire netns {laptop.pid}".split())
        for number, machine in enumerate((hub, laptop), 1):
            machine.run("ip", "address", "add", f"192.0.2.{number}/24", "dev", "wire")
            machine.run("ip", "link", "set", "wire", "up")
        hub.keep_running(COMMAND, "serve", "--require-token")

        hub.keep_running("nginx", "-e", "stderr", "-g", "user root;", "-c", folder / "nginx.conf")
        ports = (":8080", ":8377")
        until(lambda: all(port in hub.run("ss", "-ltn").stdout for port in ports))
        token, sharing = (
            hub.run(COMMAND, "token", *option).stdout.strip() for option in ((), ("--sharing",))
        )
        yield SimpleNamespace(laptop=laptop, token=token, sharing=sharing)


def test_a_browser_on_another_machine_logs_in_and_out(network):
    steps = [
        (get("/healthz"), 200),
        (get("/api/runs"), 401),
        (get("/api/runs", headers={"Host": "localhost", "X-Forwarded-For": "127.0.0.1"}), 401),
        (post("/api/login", {"token": network.sharing}), 401),
        (post("/api/login", {"token": network.token}, origin="http://other.example"), 403),
        (post("/api/login", {"token": network.token}), 204),
        (get("/api/runs"), 200),
        (post("/api/logout"), 204),
        (get("/api/runs"), 401),
    ]
    replies = network.laptop.browse(*(request for request, _ in steps))
    assert [status for status, _ in replies] == [status for _, status in steps]


def test_a_run_is_shared_with_the_sharing_token_which_reads_nothing(network):
    laptop = network.laptop
    laptop.run(COMMAND, "import", ROOT / "tests/store/format-1/run.json")
    share = (COMMAND, "share", "run-0001", "--to", HUB)
    assert "bakeoff token --sharing" in laptop.run(*share, exit_code=1).stderr
    for options in ((), ("--with-text",)):
        said = laptop.run(*share, *options, BAKEOFF_SHARE_TOKEN=network.sharing).stderr
        assert f"Shared run-0001 with {HUB}" in said

    (refused, _), (_, received) = laptop.browse(
        *(
            get("/api/runs/run-0001", headers={"Authorization": f"Bearer {token}"})
            for token in (network.sharing, network.token)
        )
    )
    assert refused == 403
    own = laptop.run(COMMAND, "show", "run-0001", "--json").stdout
    sent, kept = (
        [(each["name"], each["score"]) for each in json.loads(report)["entrants"]]
        for report in (own, received)
    )
    assert sent == kept
