"""`bakeoff doctor`."""

import typer

from bakeoff.app.doctor import examine
from bakeoff.cli import options as opt
from bakeoff.cli.session import with_app
from bakeoff.cli.terminal import tell, tell_json


def doctor(as_json: opt.Json = False) -> None:
    """Check Docker, Ollama, the GPU and the model store, each with its fix."""
    findings = with_app(examine)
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
