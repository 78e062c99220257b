"""`bakeoff doctor`."""

import typer

from bakeoff.cli import options as opt
from bakeoff.cli.session import with_store
from bakeoff.cli.terminal import tell, tell_json
from bakeoff.engine.gpu_trial import try_gpu
from bakeoff.records.hardware import Finding
from bakeoff.records.history import hardware_name
from bakeoff.records.settings import Settings
from bakeoff.runtimes.choice import diagnose
from bakeoff.telemetry.machine import describe_machine


def doctor(as_json: opt.Json = False) -> None:
    """Check Docker, Ollama, the GPU and the model store, each with its fix."""

    async def job(_: object, settings: "Settings") -> list[Finding]:
        machine = await describe_machine()
        findings = await diagnose(settings, machine)
        if machine.gpus:
            findings.append(await try_gpu(settings, machine))
        return [
            Finding(name="Machine", ok=True, detail=f"{hardware_name(machine)}, {machine.os}."),
            *findings,
            Finding(name="History", ok=True, detail=f"In {settings.home}."),
        ]

    findings = with_store(job)
    if as_json:
        tell_json(findings)
    else:
        for finding in findings:
            mark, style = ("ok  ", "") if finding.ok else ("FAIL", "red")
            tell(f"{mark} {finding.name:<8} {finding.detail}", style)
            if finding.fix:
                tell(f"{'':14}{finding.fix}", "dim")
    if not all(finding.ok for finding in findings):
        raise typer.Exit(1)
