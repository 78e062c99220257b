"""A thinking model on real llama-server, in router mode.

SmolLM2 cannot think. A template opens `<think>` for it, and the server's budget closes the tag.
"""

import json
import os
import socket
import subprocess
import time
from contextlib import suppress

import httpx
import psutil
import pytest

from tests.servers.reading import warnings
from tests.support.cli import write_suite

pytestmark = pytest.mark.real

TEMPLATE = r"""
{%- for message in messages -%}
    {{ '<|im_start|>' + message.role + '\n' }}
    {%- if message.reasoning_content -%}
        {{ '<think>' + message.reasoning_content + '</think>' }}
    {%- endif -%}
    {{ message.content + '<|im_end|>\n' }}
{%- endfor -%}
{%- if add_generation_prompt -%}
    {{ '<|im_start|>assistant\n<think>' }}
    {%- if enable_thinking is defined and not enable_thinking -%}{{ '</think>' }}{%- endif -%}
{%- endif -%}
""".strip()
BUDGET = 8


@pytest.fixture
def router(lab, model_store, tmp_path):
    """An HTTP client for a server that offers the small model as "a" and "b"."""
    if not (program := os.environ.get("BAKEOFF_LAB_LLAMA")):
        pytest.skip("needs llama-server, which scripts/lab.py fetches on Linux")
    manifest = next((model_store / "manifests").glob("**/SmolLM2-135M-Instruct/*"))
    layers = json.loads(manifest.read_text())["layers"]
    digest = next(layer["digest"] for layer in layers if layer["mediaType"].endswith(".model"))
    for name in "ab":
        (tmp_path / f"{name}.gguf").symlink_to(model_store / "blobs" / digest.replace(":", "-"))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (tmp_path / "think.jinja").write_text(TEMPLATE)
    options = (
        f"--models-dir . --host 127.0.0.1 --port {port} -c 1024 -np 1 -t 1 --no-webui --offline "
        f"--chat-template-file think.jinja --reasoning-budget {BUDGET}"
    )
    alone = os.environ | {"HOME": str(tmp_path), "LLAMA_CACHE": str(tmp_path / "cache")}
    with (
        subprocess.Popen([program, *options.split()], cwd=tmp_path, env=alone) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as http,
    ):
        try:
            while not is_up(http):
                assert server.poll() is None
                time.sleep(0.05)
            yield http
        finally:
            for child in psutil.Process(server.pid).children(recursive=True):
                child.terminate()
            server.terminate()


def is_up(http):
    with suppress(httpx.TransportError):
        return http.get("/health").is_success
    return False


def test_a_thinker_is_split_turned_off_and_unloaded(cli, router, tmp_path):
    cases = [
        {"id": "essay", "prompt": "Write a long essay about rivers.", "max_tokens": 24},
        {"id": "long", "prompt": "word " * 1500, "max_tokens": 24},
    ]
    suite = ("--suite", write_suite(tmp_path, cases), "--no-judge", "--thinking-tokens", 16)
    # With no /v1, so that the server has to be recognised.
    endpoint = ("--endpoint", router.base_url)
    report = cli.json("run", "a", "b@think=off", *endpoint, *suite, exit_code=1)

    on, off = sorted(report["entrants"], key=lambda entrant: entrant["index"])
    assert (on["think"], off["think"]) == (True, False)
    for entrant in (on, off):
        assert entrant["serving"]["server_version"].startswith("llama.cpp ")
        assert entrant["tps"] and entrant["load_s"]
        assert not warnings(entrant).keys() & {"estimated", "setting_refused", "setting_ignored"}

    found = {(event.entrant, event.case_id): event.sample for event in cli.events("answered")}
    thought, plain = found["a", "essay"], found["b@think=off", "essay"]
    assert thought.thinking and thought.text and thought.ttft_ms < thought.first_answer_ms
    assert BUDGET / 2 <= thought.thinking_tokens <= BUDGET * 2
    assert plain.text and not plain.thinking
    assert "llama-server's -c" in found["a", "long"].failure.message
    assert {each["status"]["value"] for each in router.get("/models").json()["data"]} == {
        "unloaded"
    }
