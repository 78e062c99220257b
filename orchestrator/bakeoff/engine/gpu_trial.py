"""Whether a model really lands on the GPU: `bakeoff doctor` loads one as a run would."""

from filelock import FileLock

from bakeoff.engine.provisioning import Provisioner
from bakeoff.library.installed import installed_models, is_chat_model
from bakeoff.library.suggested import SUGGESTIONS
from bakeoff.records.errors import BakeoffError, OutsideError
from bakeoff.records.hardware import Finding, Machine
from bakeoff.records.models import Residency
from bakeoff.records.plan import Entrant
from bakeoff.records.sample import Message, Options, Request
from bakeoff.records.settings import Settings
from bakeoff.runtimes.ollama.findings import way_onto_gpu
from bakeoff.runtimes.protocol import Runtime, ServerSpec
from bakeoff.store.locks import try_to_take

_CONTEXT = 512


async def try_gpu(settings: Settings, machine: Machine) -> Finding:
    """With the smallest chat model that is installed. It downloads nothing."""
    models = list(filter(is_chat_model, installed_models(settings)))
    if not models:
        return _untried("no chat model is installed", SUGGESTIONS[0].name)
    name = min(models, key=lambda model: model.size_bytes or 0).name
    lock = FileLock(settings.home / "run.lock")
    if not try_to_take(lock):
        return _finding(True, "Not tried, since a run is using the GPU.")
    try:
        runtime = await Provisioner(settings, machine, "auto", None).runtime(Entrant(model=name))
        if not await runtime.is_ready():
            return _untried(f"{runtime.program} {runtime.version} is not downloaded yet", name)
        residency = await _answer_once(runtime, name)
    except BakeoffError as error:
        return _finding(False, f"{name} did not run. {error}")
    finally:
        lock.release()
    if residency.gpu_bytes >= residency.size_bytes > 0:
        return _finding(True, f"{name} answered from the GPU.")
    if residency.gpu_bytes:
        share = f"{residency.gpu_bytes / residency.size_bytes:.0%}"
        fix = "Close what else uses the GPU's memory, or choose smaller models."
        return _finding(True, f"{name} answered with only {share} of it on the GPU.", fix)
    cards = [gpu for gpu in machine.gpus if not gpu.unified or gpu.vendor != "amd"]
    return _finding(not cards, f"{name} ran on the CPU.", way_onto_gpu(cards))


async def _answer_once(runtime: Runtime, name: str) -> Residency:
    """A kernel that does not suit the card fails only when it first runs, not at the load."""
    request = Request(
        model=name,
        messages=(Message(role="user", content="Say hello."),),
        max_tokens=2,
        options=Options(num_ctx=_CONTEXT),
    )
    async with runtime.serve(ServerSpec("doctor", "trial")) as server:
        await server.load(request)
        failure = (await server.client.chat(request)).failure
        residency = await server.client.residency(name)
    if failure or not residency:
        raise OutsideError(failure.message if failure else "It did not stay in memory.")
    return residency


def _untried(because: str, model: str) -> Finding:
    fix = f"Run `bakeoff run {model} --speed-only`, and then this again."
    return _finding(True, f"Not tried, since {because}.", fix)


def _finding(ok: bool, detail: str, fix: str | None = None) -> Finding:
    return Finding(name="GPU test", ok=ok, detail=detail, fix=fix)
