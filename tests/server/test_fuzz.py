"""No request that schemathesis can think of makes the server fail.

Nothing here can reach another host: every address in a body is replaced by the scripted server's,
every download is of a model that is there already, and a slow run keeps the queue from moving.
"""

import json
import os
from contextlib import suppress
from itertools import product

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode

from tests.support.runs import make_run
from tests.support.scripted import Model, ScriptedServer
from tests.support.server import seed, serving

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 3))
INSTALLED = "installed:latest"
ENDLESS = {"stream_pulls"}
WITH_AN_ENDPOINT = {"start_run", "rejudge_run", "save_judge_settings"}


@pytest.fixture
def target(tmp_path, install):
    install(tmp_path / "home" / "models", INSTALLED)
    models = {"slow": Model(tps=0.01), "quick": Model(tokens=3)}
    with ScriptedServer(models) as scripted, serving(tmp_path / "home") as server:
        seed(server.home, make_run(1, 3, run_id="stored", endpoint=scripted.url))
        server.start({"entrants": ["slow"], "endpoint": scripted.url, "speed_only": True})
        yield server, scripted.url


def pinned(value, url):
    if isinstance(value, dict):
        return {k: url if k in ("url", "endpoint") else pinned(v, url) for k, v in value.items()}
    if isinstance(value, list):
        return [pinned(each, url) for each in value]
    return value.replace("endpoint=", "") if isinstance(value, str) else value


def pin(name, body, url):
    if not isinstance(body, dict):
        return body
    fixed = {
        "start_pull": {"name": INSTALLED},
        "start_judge_check": {"judge": {"model": "quick", "endpoint": url}},
    } | {each: {"endpoint": url} for each in WITH_AN_ENDPOINT}
    return pinned(body, url) | fixed.get(name, {})


def attempt(server, url, name, case, on_a_real_run):
    case.body = pin(name, case.body, url)
    if on_a_real_run and "id" in case.path_parameters and name != "delete_run":
        case.path_parameters["id"] = "stored"
    if on_a_real_run and name == "start_run" and isinstance(case.body, dict):
        # Hardly any made-up name is a model's or a suite's, and the other fields need testing too.
        case.body |= {"entrants": ["quick"], "suite": "quick"}
    if on_a_real_run and name == "rejudge_run" and isinstance(case.body, dict):
        case.body |= {"model": "quick", "all_cases": True}
    response = case.call(base_url=server.url, timeout=120)
    assert response.status_code < 500, server.log.read_text()[-3000:]
    if response.status_code >= 400 and response.content and case.method != "HEAD":
        assert isinstance(json.loads(response.content)["detail"], str)
    elif name in ("start_run", "repeat_run", "resume_run", "rejudge_run"):
        run = f"/api/runs/{response.json()['id']}"
        server.http.post(f"{run}/cancel").raise_for_status()
        for view in ("", "/answers", "/plan", "/share"):
            server.get(run + view)
    return response.status_code < 300


def test_schemathesis_finds_no_server_error(target):
    server, url = target
    schema = schemathesis.openapi.from_dict(server.get("/openapi.json"))
    operations = {
        each.ok().definition.raw["operationId"]: each.ok() for each in schema.get_all_operations()
    }
    accepted = set()
    for name, mode in product(sorted(operations.keys() - ENDLESS), GenerationMode):
        cases = operations[name].as_strategy(generation_mode=mode)
        # A plan's is by far the largest schema.
        examples = EXAMPLES * (4 if name == "start_run" else 1)
        # Each export of a real run starts a process.
        real = st.just(False) if name == "export_run" else st.booleans().map(lambda b: not b)

        @settings(
            max_examples=examples, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
        )
        @given(cases, real)
        def fuzz(case, on_a_real_run):
            if attempt(server, url, name, case, on_a_real_run):  # noqa: B023
                accepted.add(name)  # noqa: B023

        # An operation with no parameters has no invalid request.
        with suppress(Unsatisfiable):
            fuzz()
    assert {"start_run", "rejudge_run", "read_run", "stream_playground"} < accepted
    assert "Traceback" not in server.log.read_text()
