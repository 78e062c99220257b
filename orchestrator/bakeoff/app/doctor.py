"""What is right and wrong with this machine's set-up."""

from bakeoff.app.local import LocalApp
from bakeoff.engine.gpu_trial import try_gpu
from bakeoff.records.hardware import Finding
from bakeoff.records.history import hardware_name
from bakeoff.runtimes.choice import diagnose


async def examine(app: LocalApp) -> list[Finding]:
    machine = await app.machine()
    return [
        Finding(name="Machine", ok=True, detail=f"{hardware_name(machine)}, {machine.os}."),
        *await diagnose(app.settings, machine),
        *([await try_gpu(app.settings, machine)] if machine.gpus else []),
        Finding(name="History", ok=True, detail=f"In {app.settings.home}."),
    ]
