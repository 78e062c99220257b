import json

import pytest

from tests.support.scripted import Model, ScriptedServer
from tests.support.server import api, server  # noqa: F401


@pytest.fixture
def install():
    """Puts a model with no weights into a store: enough to be listed, never to be served."""

    def install(store, name, size=1000):
        config = {"digest": f"sha256:{'0' * 64}", "size": size, "mediaType": "config"}
        manifest = store.joinpath("manifests", "registry.ollama.ai", "library", *name.split(":"))
        for path, content in (
            (store / "blobs" / f"sha256-{'0' * 64}", {"capabilities": ["completion"]}),
            (manifest, {"config": config}),
        ):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(content))

    return install


@pytest.fixture
def scripted():
    models = {
        "right": Model(answer={"2+2": "4", "3+3": "6"}, tps=4000),
        "wrong": Model(answer={"2+2": "5", "3+3": "6"}, tps=4000),
        "slow": Model(tps=5),
        "critic": Model(mark=4),
    }
    with ScriptedServer(models) as scripted:
        yield scripted


@pytest.fixture
def plan(scripted):
    def plan(*entrants, **fields):
        cases = [
            {"id": "sums/1", "prompt": "What is 2+2?", "expected": 4},
            {"id": "sums/2", "prompt": "What is 3+3?", "expected": 6},
        ]
        suite = {"name": "sums", "cases": cases}
        return {"entrants": entrants, "endpoint": scripted.url, "suite": suite} | fields

    return plan
