"""The commands that manage the model store."""

from typing import Annotated

import typer

from bakeoff.app.local import LocalApp
from bakeoff.app.models import agree_to_pull, delete_model
from bakeoff.cli import options as opt
from bakeoff.cli.progress import bar, download_line
from bakeoff.cli.questions import agree
from bakeoff.cli.session import with_app
from bakeoff.cli.terminal import console, plain, say, tell_json, tell_table
from bakeoff.records.figures import size
from bakeoff.records.models import Download, ModelInfo
from bakeoff.records.plan import Plan

app = typer.Typer(help="List, pull and delete models.")


@app.callback(invoke_without_command=True)
def list_models(context: typer.Context, as_json: opt.Json = False) -> None:
    if context.invoked_subcommand:
        return
    models = with_app(lambda app: app.models(), reading=True).models
    if as_json:
        tell_json([each.model for each in models])
    elif not models:
        say("No models are installed. Try `bakeoff models pull llama3.2:3b`, or `bakeoff demo`.")
    else:
        tell_table(
            ("Model", ">Size", ">Parameters", "Quantization", "Note"),
            (
                (
                    *(m.name, size(m.size_bytes), m.parameter_size or "", m.quantization or ""),
                    _note(m, chat),
                )
                for m, chat in ((each.model, each.chat) for each in models)
            ),
        )


def _note(model: ModelInfo, chat: bool) -> str:
    if model.bare_prompts:
        return "no chat template"
    return "" if chat else "not a local chat model"


@app.command()
def pull(
    models: Annotated[list[str], typer.Argument(metavar="MODEL...", help="Or hf:ORG/NAME.")],
    runtime: opt.Runtime = None,
    yes: opt.Yes = False,
) -> None:
    """Download models. One that was cut off goes on where it stopped."""
    from rich.live import Live

    entrants = Plan.model_validate({"entrants": models}).entrants

    async def job(app: LocalApp) -> None:
        fetch = await agree_to_pull(app.settings, entrants, runtime or "auto", app.confirm)
        for entrant in entrants:
            with Live(console=console(stderr=True), transient=True) as live:

                def show(download: Download) -> None:
                    filled = bar(download.completed_bytes, download.total_bytes)
                    live.update(plain(f"{download.name} {filled} {download_line(download)}"))

                await fetch(entrant, show)
            say(f"{entrant.label} is installed.")

    with_app(job, yes)


@app.command()
def delete(
    model: str,
    runtime: opt.Runtime = None,
    yes: Annotated[bool, typer.Option("--yes", "-y")] = False,
) -> None:
    """Remove a model from the store, which Ollama itself uses too."""

    async def job(app: LocalApp) -> None:
        agree(f"Delete {model}?", yes, "Nothing was deleted; add --yes to go ahead.")
        await delete_model(app.store, app.settings, model, runtime or "auto")

    with_app(job)
