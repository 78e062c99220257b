"""Turning what the user typed, and their files, into a plan."""

import sys
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any

import typer

from bakeoff.app.files import read_text, unused_parts, with_system_file
from bakeoff.app.models import chat_models
from bakeoff.cli.questions import ask
from bakeoff.cli.terminal import say
from bakeoff.records.errors import InputError
from bakeoff.records.figures import size
from bakeoff.records.plan import LOGGED, Judge
from bakeoff.records.settings import Settings
from bakeoff.records.variants import parse_variant
from bakeoff_judge.suite import Suite


def given(**options: object) -> dict[str, Any]:
    """Only what the user set, so that the rest keeps its default or the plan file's value."""
    return {name: value for name, value in options.items() if value is not None}


def noting_ignored(suite: str | Suite) -> str | Suite:
    for note in unused_parts(suite):
        say(note, "yellow")
    return suite


def own_prompts(prompts: list[str]) -> Suite:
    return Suite.model_validate({"name": "prompt", "cases": [{"prompt": p} for p in prompts]})


def vary(models: list[str], variations: list[str]) -> list[dict[str, str]]:
    """Each model once for every combination of `SETTING=A,B,...`."""
    try:
        choices = []
        for variation in variations:
            setting, _, values = variation.partition("=")
            if not values:
                raise ValueError("write --vary like ctx=2048,8192")
            choices.append([parse_variant(f"_@{setting}={value}") for value in values.split(",")])
        entrants = [
            {key: value for part in combination for key, value in part.items()}
            | parse_variant(model)
            for model in models
            for combination in (product(*choices) if model != LOGGED else [()])
        ]
    except ValueError as error:
        raise InputError(str(error)) from None
    return [with_system_file(entrant) for entrant in entrants]


def chosen_judge(base: Judge, prompt_file: Path | None, options: Mapping[str, object]) -> Judge:
    """The options laid over `base`."""
    fields = base.model_dump()
    if options.get("model", base.model) != base.model:
        fields |= {"endpoint": None, "demo": False}
    if prompt_file:
        fields["prompt"] = read_text(prompt_file)
    return Judge.model_validate(fields | dict(options))


async def offer_models(settings: Settings, endpoint: str | None, yes: bool) -> list[str]:
    names = {model.name: size(model.size_bytes) for model in await chat_models(settings, endpoint)}
    if not names:
        raise InputError("Name a model, as in `bakeoff run llama3.2:3b`, or try `bakeoff demo`.")
    if yes:
        return list(names)
    if not sys.stdin.isatty():
        raise InputError(f"Name some models, or add --yes for all of {', '.join(names)}.")
    numbered = {str(number): name for number, name in enumerate(names, start=1)}
    for number, name in numbered.items():
        say(f"{number:>3}  {name}  {names[name]}")
    reply = ask(lambda: typer.prompt("Which ones (such as 1 3)", default="all", err=True))
    picks = str(reply).replace(",", " ").split()
    return list(names) if picks == ["all"] else [numbered.get(pick, pick) for pick in picks]
