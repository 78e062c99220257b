"""What `bakeoff doctor` says. A finding is not ok only if it spoils or prevents a run."""

import os
import shutil
from collections.abc import Sequence

from bakeoff.records.figures import counted, size
from bakeoff.records.hardware import Finding, Gpu, Machine
from bakeoff.records.settings import Settings
from bakeoff.runtimes.ollama.executables import own_ollama
from bakeoff.runtimes.ollama.in_container import DockerRuntime
from bakeoff.runtimes.ollama.model_store import (
    can_write,
    find_store,
    model_manifests,
    nearest_folder,
)
from bakeoff.runtimes.places import docker_engine
from bakeoff.runtimes.places.docker_engine import NoEngineError, leading_vendor
from bakeoff.runtimes.protocol import Runtime
from bakeoff.scoring.warnings import MEND_NVIDIA

_INSTALL = "Install Ollama from https://ollama.com/download."
_USE_INTEGRATED = "Ollama uses most integrated GPUs only with OLLAMA_IGPU_ENABLE=1."
_DRIVERS = {
    "nvidia": "Update NVIDIA's driver.",
    "amd": "Update AMD's driver; a card that ROCm does not list needs HSA_OVERRIDE_GFX_VERSION.",
    "intel": "Install Intel's Vulkan driver.",
    "apple": "Use an Ollama that is built for Apple silicon.",
}
_OWN_BUILD = "If the Ollama above is your own, get the build from https://ollama.com/download."
_LOW_DISK_BYTES = 5 * 10**9


def examine(settings: Settings, machine: Machine, runtime: Runtime) -> list[Finding]:
    return [
        _docker(machine, runtime),
        _ollama(runtime),
        _gpu(machine, runtime),
        _store(settings, runtime),
    ]


def way_onto_gpu(cards: Sequence[Gpu]) -> str:
    """For a model that ran on the CPU. With no card, there are only integrated graphics."""
    return f"{_DRIVERS[cards[0].vendor]} {_OWN_BUILD}" if cards else _USE_INTEGRATED


def _docker(machine: Machine, runtime: Runtime) -> Finding:
    instead = "Each model gets a private Ollama process instead."
    try:
        engine = docker_engine.find_engine()
    except NoEngineError as error:
        return Finding(name="Docker", ok=True, detail=f"{error.detail} {instead}", fix=error.fix)
    found = f"Version {engine.info.get('ServerVersion')}."
    if runtime.kind == "docker":
        return Finding(name="Docker", ok=True, detail=f"{found} Each model gets a container.")
    toolkit = "For containers, install the NVIDIA Container Toolkit and restart Docker."
    return Finding(
        name="Docker",
        ok=True,
        detail=f"{found} {runtime.why} {instead}",
        fix=toolkit if any(gpu.vendor == "nvidia" for gpu in machine.gpus) else None,
    )


def _ollama(runtime: Runtime) -> Finding:
    if isinstance(runtime, DockerRuntime):
        return Finding(name="Ollama", ok=True, detail=f"From the image {runtime.image}.")
    if not (own := own_ollama()):
        detail = f"A private Ollama {runtime.version}, which the first run downloads."
        return Finding(name="Ollama", ok=True, detail=detail)
    executable, version = own
    if not version:
        return Finding(name="Ollama", ok=False, detail=f"{executable} does not run.", fix=_INSTALL)
    if version != runtime.version:
        detail = f"{executable} is too old ({version}), so a private {runtime.version} is used."
        return Finding(name="Ollama", ok=True, detail=detail, fix=_INSTALL)
    return Finding(name="Ollama", ok=True, detail=f"Version {version}, at {executable}.")


def _gpu(machine: Machine, runtime: Runtime) -> Finding:
    if machine.nvidia_failed and not machine.gpus:
        detail = "nvidia-smi is installed, but lists no GPU, so models run on the CPU."
        return Finding(name="GPU", ok=False, detail=detail, fix=MEND_NVIDIA)
    if not machine.gpus:
        return Finding(
            name="GPU",
            ok=True,
            detail="None was found, so models run on the CPU.",
            fix="If there is one, install its driver; with Compose, add its maker's file. "
            f"{_USE_INTEGRATED}",
        )
    names = ", ".join(gpu.name for gpu in machine.gpus)
    if isinstance(runtime, DockerRuntime) and not runtime.gpu_vendor:
        return Finding(
            name="GPU",
            # Ollama passes most integrated GPUs by in any case.
            ok=all(gpu.unified for gpu in machine.gpus),
            detail=f"{names}: containers cannot reach it.",
            fix=f"Add compose.{leading_vendor(machine)}.yaml to Compose.",
        )
    return Finding(name="GPU", ok=True, detail=f"{names}.")


def _store(settings: Settings, runtime: Runtime) -> Finding:
    store = find_store(settings)
    folder = nearest_folder(store)
    elsewhere = "set OLLAMA_MODELS to a folder of your own."
    if not (folder.is_dir() and os.access(folder, os.R_OK | os.X_OK)):
        detail = f"{store} cannot be read."
        return Finding(name="Store", ok=False, detail=detail, fix=f"Get access, or {elsewhere}")
    free = shutil.disk_usage(folder).free
    detail = f"{store}: {counted(len(model_manifests(store)), 'model')}, {size(free)} free."
    if runtime.kind == "process" and not can_write(store):
        fix = f"Add models with `ollama pull`, or {elsewhere}"
        return Finding(name="Store", ok=True, detail=f"{detail} You may only read it.", fix=fix)
    fix_space = "Free some space before you download a model." if free < _LOW_DISK_BYTES else None
    return Finding(name="Store", ok=True, detail=detail, fix=fix_space)
