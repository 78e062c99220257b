"""The commands that manage the model store."""

from typing import Annotated

import typer

from bakeoff.cli import options as opt
from bakeoff.cli.progress import bar, download_line
from bakeoff.cli.questions import agree, confirm_downloads
from bakeoff.cli.session import with_store
from bakeoff.cli.terminal import console, plain, say, tell_json, tell_table
from bakeoff.engine.provisioning import Provisioner
from bakeoff.library.installed import installed_models, is_chat_model
from bakeoff.library.library import Library
from bakeoff.records.errors import InputError
from bakeoff.records.figures import size
from bakeoff.records.models import Download, ModelInfo
from bakeoff.records.plan import Plan
from bakeoff.records.settings import Settings, read_settings
from bakeoff.runtimes.choice import choose_runtime
from bakeoff.store.database import Store
from bakeoff.telemetry.machine import describe_machine

app = typer.Typer(help="List, pull and delete models.")


@app.callback(invoke_without_command=True)
def list_models(context: typer.Context, as_json: opt.Json = False) -> None:
    if context.invoked_subcommand:
        return
    models = installed_models(read_settings())
    if as_json:
        tell_json(models)
    elif not models:
        say("No models are installed. Try `bakeoff models pull llama3.2:3b`, or `bakeoff demo`.")
    else:
        tell_table(
            ("Model", ">Size", ">Parameters", "Quantization", "Note"),
            (
                (
                    *(m.name, size(m.size_bytes), m.parameter_size or "", m.quantization or ""),
                    _note(m),
                )
                for m in models
            ),
        )


def _note(model: "ModelInfo") -> str:
    if model.bare_prompts:
        return "no chat template"
    return "" if is_chat_model(model) else "not a local chat model"


@app.command()
def pull(
    models: Annotated[list[str], typer.Argument(metavar="MODEL...", help="Or hf:ORG/NAME.")],
    runtime: opt.Runtime = None,
    yes: opt.Yes = False,
) -> None:
    """Download models. One that was cut off goes on where it stopped."""
    from rich.live import Live

    entrants = Plan.model_validate({"entrants": models}).entrants

    async def job(_: object, settings: "Settings") -> None:
        machine = await describe_machine()
        provisioner = Provisioner(
            settings, machine, runtime or "auto", lambda d: confirm_downloads(d, yes), to_chat=False
        )
        await provisioner.agree_on(entrants)
        for entrant in entrants:
            with Live(console=console(stderr=True), transient=True) as live:

                def show(download: Download) -> None:
                    filled = bar(download.completed_bytes, download.total_bytes)
                    live.update(plain(f"{download.name} {filled} {download_line(download)}"))

                await provisioner.fetch(entrant, show)
            say(f"{entrant.label} is installed.")

    with_store(job)


@app.command()
def delete(
    model: str,
    runtime: opt.Runtime = None,
    yes: Annotated[bool, typer.Option("--yes", "-y")] = False,
) -> None:
    """Remove a model from the store, which Ollama itself uses too."""

    async def job(store: "Store", settings: "Settings") -> None:
        if await store.unfinished():
            raise InputError("A run may be using it; cancel that, or wait for it to end.")
        agree(f"Delete {model}?", yes, "Nothing was deleted; add --yes to go ahead.")
        chosen = await choose_runtime(settings, runtime or "auto", await describe_machine())
        await Library(settings, chosen).delete(model)

    with_store(job)
