"""Which runtime to use, what a dead run left behind, and what is wrong with the set-up."""

import asyncio
import sys
from contextlib import suppress

from bakeoff.records.errors import OutsideError
from bakeoff.records.hardware import Finding, Machine
from bakeoff.records.plan import RuntimeChoice
from bakeoff.records.settings import Settings
from bakeoff.runtimes.ollama.findings import examine
from bakeoff.runtimes.ollama.in_container import DockerRuntime
from bakeoff.runtimes.ollama.in_process import ProcessRuntime
from bakeoff.runtimes.places import docker_engine
from bakeoff.runtimes.places.container import remove_abandoned_containers
from bakeoff.runtimes.places.docker_engine import NoEngineError
from bakeoff.runtimes.places.leases import abandoned_leases
from bakeoff.runtimes.places.process import end_abandoned_processes
from bakeoff.runtimes.protocol import Runtime


async def choose_runtime(settings: Settings, wanted: RuntimeChoice, machine: Machine) -> Runtime:
    return await asyncio.to_thread(_choose, settings, wanted, machine)


async def remove_leftovers(settings: Settings) -> int:
    """Remove the servers of this installation's dead owners, and count them."""
    count = await asyncio.to_thread(end_abandoned_processes, settings.home)
    if abandoned_leases(settings.home, "docker"):
        # While the engine is down its containers hold nothing, and their leases can wait.
        with suppress(OutsideError):
            count += await asyncio.to_thread(
                lambda: remove_abandoned_containers(docker_engine.find_engine(), settings.home)
            )
    return count


async def diagnose(settings: Settings, machine: Machine) -> list[Finding]:
    runtime = await choose_runtime(settings, "auto", machine)
    return await asyncio.to_thread(examine, settings, machine, runtime)


def _choose(settings: Settings, wanted: RuntimeChoice, machine: Machine) -> Runtime:
    if wanted == "process":
        return ProcessRuntime(settings, machine.gpus, "The process runtime was asked for.")
    if wanted == "auto" and sys.platform == "darwin":
        return ProcessRuntime(settings, machine.gpus, "Docker on macOS cannot use the GPU.")

    try:
        engine = docker_engine.find_engine()
    except NoEngineError as error:
        if wanted == "docker":
            raise
        return ProcessRuntime(settings, machine.gpus, error.detail)
    obstacle = engine.gpu_obstacle(machine)
    # Inside a container, a process would meet the same obstacle.
    if obstacle and wanted == "auto" and not engine.own_container:
        return ProcessRuntime(settings, machine.gpus, obstacle)
    why = f"{obstacle} Models run on the CPU." if obstacle else "A Docker engine answers."
    return DockerRuntime(settings, machine, engine, why)
