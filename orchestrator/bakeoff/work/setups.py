"""Everything about a run that can move its figures, spelled for a list of what changed."""

from bakeoff.records import figures
from bakeoff.records.events import Serving
from bakeoff.records.plan import Entrant
from bakeoff.records.run import Run
from bakeoff.scoring.memory_use import gpu_share
from bakeoff_judge.record import digest

Setup = dict[str, str | None]


def run_setup(run: Run) -> Setup:
    found: Setup = {"bakeoff version": run.planned.version, "Mode": run.mode}
    if machine := run.machine:
        drivers = dict.fromkeys(gpu.driver for gpu in machine.gpus if gpu.driver)
        found |= {
            "Operating system": machine.os,
            "CPU": f"{machine.cpu}, {figures.counted(machine.cores, 'core')}",
            "RAM": figures.capacity(machine.ram_bytes),
            "GPU": ", ".join(gpu.name for gpu in machine.gpus) or None,
            "GPU driver": ", ".join(drivers) or None,
        }
    if run.suite:
        plan, cases = run.planned.plan, figures.counted(len(run.suite.cases), "case")
        more = dict.fromkeys(plan.growing_caps or (), ", or more if needed")
        found |= {
            "Suite": f"{cases} (#{run.planned.suite_hash!s:.8})",
            "Token cap": f"{plan.max_tokens}{more.get('max_tokens', '')}",
            "Thinking tokens": f"{plan.thinking_tokens}{more.get('thinking_tokens', '')}",
            "Repeats": str(plan.repeat),
        }
    if run.seated:
        found["Judge"] = f"{run.seated.judge.model} (#{run.seated.key:.8})"
    return found


def entrant_setup(entrant: Entrant, serving: Serving | None) -> Setup:
    if not serving:
        return {}
    facts = {
        "Runtime": serving.runtime,
        "API": serving.api,
        "Ollama version" if serving.api == "ollama" else "Server version": serving.server_version,
        "Model digest": serving.model.digest and serving.model.digest.removeprefix("sha256:")[:12],
        "Quantization": serving.model.quantization,
        "Share on the GPU": serving.residency and figures.percent(gpu_share(serving.residency)),
        "Thinking": serving.think,
        "KV cache": entrant.kv,
        "Flash attention": entrant.flash,
        "System prompt": entrant.system and f"#{digest(entrant.system)[:4]}",
        **serving.options.model_dump(),
    }
    for setting in serving.refused:
        facts["Thinking" if setting == "think" else setting] = "refused"
    return {what: _spell(value) for what, value in facts.items()}


def _spell(value: object) -> str | None:
    if isinstance(value, bool):
        return "on" if value else "off"
    return None if value is None else str(value).removesuffix(".0" if type(value) is float else "")
