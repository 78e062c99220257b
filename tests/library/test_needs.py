"""A model gets an Ollama that suits it, or a message. Both versions are stand-ins unless `real`."""

import pytest

from bakeoff.engine.provisioning import Provisioner
from bakeoff.records.errors import InputError
from bakeoff.records.plan import Entrant
from bakeoff.runtimes.choice import choose_runtime
from bakeoff.runtimes.ollama.release_build import ReleaseOllama
from bakeoff.runtimes.ollama.versions import CURRENT, EMBEDDED
from bakeoff.runtimes.protocol import ServerSpec
from bakeoff.telemetry.machine import describe_machine
from tests.support.cli import Cli
from tests.support.ollamas import stand_in
from tests.support.stores import WEIGHTLESS, WITH_JINJA, add_model

MODELS = {
    "plain": ({}, WEIGHTLESS),
    "requires": ({"requires": "0.31.0"}, WEIGHTLESS),
    "renderer": ({"renderer": "qwen3.8"}, WEIGHTLESS, None),
    "jinja": ({}, WITH_JINJA, None),
    "future": ({"requires": "0.99.0"}, WEIGHTLESS),
    "base": ({}, WEIGHTLESS, None),
    "bare": ({}, WEIGHTLESS, b"{{ .Prompt }}"),
}
NAMES = [f"{model}:1b" for model in MODELS]
SPEED = ("--speed-only", "--runtime", "process")


@pytest.fixture
def cli(tmp_path):
    """With the older version as the user's own."""
    stand_in(EMBEDDED, *NAMES).write(tmp_path / "bin")
    cli = Cli(tmp_path / "home", PATH=tmp_path / "bin")
    for model, parts in MODELS.items():
        add_model(cli.home / "models", f"library/{model}/1b", *parts)
    return cli


@pytest.fixture
async def announced(settings, releases, tmp_path, monkeypatch):
    """The downloads that a run of one model would ask for."""
    stand_in(EMBEDDED).write(tmp_path / "bin")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    releases.publish(CURRENT, stand_in(CURRENT))

    async def announce(name, **options):
        asked = []
        provisioner = Provisioner(
            settings, await describe_machine(), "process", asked.extend, **options
        )
        await provisioner.agree_on([Entrant(model=name)])
        assert all(download.total_bytes for download in asked)
        return [download.name for download in asked]

    return announce


async def test_each_model_runs_on_an_ollama_that_suits_it(cli, releases):
    releases.publish(CURRENT, stand_in(CURRENT, *NAMES))
    await ReleaseOllama(cli.home, CURRENT, rocm=False).install(lambda _: None)
    cli("run", *NAMES[:4], *SPEED)
    assert {event.entrant: event.serving.server_version for event in cli.events("served")} == {
        "plain:1b": EMBEDDED,
        **dict.fromkeys(NAMES[1:4], CURRENT),
    }


@pytest.mark.parametrize(
    ("entrant", "exit_code", "said"),
    [
        ("future:1b", 2, "needs Ollama 0.99.0 or newer by its own account; install the newest"),
        (f"jinja:1b@ollama={EMBEDDED}", 2, "was asked for; leave out @ollama="),
        ("base:1b", 2, "has no chat template, so it would get bare prompts; name an instruct"),
        ("bare:1b", 2, "has no chat template"),
        ("jinja:1b", 1, f"needs a newer Ollama than {EMBEDDED}. Ollama {CURRENT} could not be"),
    ],
)
def test_a_model_that_no_ollama_at_hand_suits_is_refused_with_the_way_out(
    cli, entrant, exit_code, said
):
    assert said in " ".join(cli("run", entrant, *SPEED, exit_code=exit_code).stderr.split())
    assert not cli.events("served")


def test_the_list_marks_models_with_no_template(cli):
    marked = [line for line in cli("models").stdout.splitlines() if "no chat template" in line]
    assert [line.split()[0] for line in marked] == ["bare:1b", "base:1b"]


async def test_a_model_that_only_the_new_layout_lists_needs_the_ollama_that_wrote_it(
    announced, settings
):
    entry = settings.ollama_models / "manifests-v2" / "ollama.com" / "library" / "new" / "1b"
    entry.parent.mkdir(parents=True)
    add_model(settings.ollama_models, "library/new/1b", {}, WEIGHTLESS).rename(entry)
    with pytest.raises(InputError, match=r"needs Ollama 0\.40\.0 or newer to find it"):
        await announced("new:1b")


@pytest.mark.parametrize("model", ["plain", "requires", "renderer", "jinja"])
async def test_the_newer_ollama_is_announced_with_the_model(announced, shelf, tmp_path, model):
    add_model(tmp_path / "registry", "library/a/b", *MODELS[model])
    name = shelf.publish("new:1b", tmp_path / "registry")
    newer = [f"Ollama {CURRENT}"]
    assert await announced(name) == [name, *(newer if model != "plain" else [])]
    only_stored = await announced(name, to_chat=False)
    assert only_stored == [name, *(newer if model in ("requires", "renderer") else [])]


async def test_a_registry_that_refuses_an_old_puller_is_heard_beforehand(
    announced, shelf, tmp_path
):
    add_model(tmp_path / "registry", "library/a/b", {}, WEIGHTLESS)
    name = shelf.publish("new:1b", tmp_path / "registry")
    shelf.least_ollama["/v2/library/new/manifests/1b"] = "0.30.4"
    assert await announced(name) == [name, f"Ollama {CURRENT}"]
    shelf.least_ollama["/v2/library/new/manifests/1b"] = "0.99.0"
    with pytest.raises(InputError, match=f"too new for Ollama {CURRENT}; install the newest"):
        await announced(name)


@pytest.mark.real
async def test_a_real_endpoint_is_never_sent_bare_prompts_or_a_model_too_new_for_it(
    ollama, cli, settings
):
    runtime = await choose_runtime(settings, "process", await describe_machine())
    async with runtime.serve(ServerSpec("run-1", "user's", store=cli.home / "models")) as server:
        assert not (await server.client.describe("renderer:1b")).bare_prompts
        url = server._instance.url()
        for model, said in (("jinja", "bare prompts"), ("requires", "needs Ollama 0.31.0")):
            refusal = cli("run", f"{model}:1b", "--speed-only", "--endpoint", url, exit_code=2)
            refusal = " ".join(refusal.stderr.split())
            assert said in refusal and f"runs {EMBEDDED}; upgrade it" in refusal
