"""Turning what the user typed, and their files, into a plan."""

import sys
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any

import typer

from bakeoff.app.lifecycle import resolve_suite
from bakeoff.cli.questions import ask
from bakeoff.cli.session import name_of, read_file
from bakeoff.cli.terminal import say
from bakeoff.clients.connect import connect
from bakeoff.engine.judge_choice import default_judge
from bakeoff.library.installed import installed_models, is_chat_model
from bakeoff.records.errors import InputError
from bakeoff.records.figures import size
from bakeoff.records.plan import Judge
from bakeoff.records.settings import Settings
from bakeoff.records.variants import parse_variant
from bakeoff.store.database import Store
from bakeoff_judge.importers.reading import MAX_SUITE_BYTES, read_document, read_suite
from bakeoff_judge.importers.source import at, decode
from bakeoff_judge.suite import Suite


def given(**options: object) -> dict[str, Any]:
    """Only what the user set, so that the rest keeps its default or the plan file's value."""
    return {name: value for name, value in options.items() if value is not None}


def read_plan_file(path: Path, template: str | None) -> dict[str, Any]:
    document = read_document(path.name, read_file(path, MAX_SUITE_BYTES))
    if not isinstance(document, dict):
        raise InputError(f"{path} is not a plan; it needs at least `entrants: [MODEL, ...]`.")
    fields: dict[str, Any] = dict(document)
    if isinstance(suite := fields.get("suite"), str):
        beside = path.parent / suite
        fields["suite"] = named_or_read(str(beside) if beside.is_file() else suite, template)
    return fields


def named_or_read(name: str, template: str | None) -> str | Suite:
    """A file's suite, or else the name, for the store to resolve."""
    path = Path(name)
    # "support v1.2" may be a saved suite's name.
    if not (path.is_file() or path.suffix[1:2].isalpha() or len(path.parts) > 1):
        if template:
            raise InputError(f"--template fills in a file's columns, and {name} is no file.")
        return name
    suite = read_suite(name_of(path), read_file(path, MAX_SUITE_BYTES), template)
    if suite.ignored_columns:
        say(f"Ignored columns of {path.name}: {', '.join(suite.ignored_columns)}.", "yellow")
    return suite


async def load_suite(store: Store, name: str, template: str | None) -> Suite:
    suite = named_or_read(name, template)
    return await resolve_suite(store, suite) if isinstance(suite, str) else suite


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
            for combination in product(*choices)
        ]
    except ValueError as error:
        raise InputError(str(error)) from None
    return [_with_system_file(entrant) for entrant in entrants]


def _with_system_file(entrant: dict[str, str]) -> dict[str, str]:
    """`system=@FILE`, on the command line only: the server reads no path that a plan names."""
    if not entrant.get("system", "").startswith("@"):
        return entrant
    return entrant | {"system": _read_text(Path(entrant["system"][1:]).expanduser()).strip()}


def _read_text(path: Path) -> str:
    content = read_file(path, 10**6)
    with at(path.name):
        return decode(content)


async def chosen_judge(
    store: Store | None, base: Judge | None, prompt_file: Path | None, options: Mapping[str, object]
) -> Judge:
    """The options laid over `base`, or else over the judge that was saved in the dashboard."""
    base = base or (await default_judge(store) if store else Judge())
    fields = base.model_dump()
    if options.get("model", base.model) != base.model:
        fields |= {"endpoint": None, "demo": False}
    if prompt_file:
        fields["prompt"] = _read_text(prompt_file)
    return Judge.model_validate(fields | dict(options))


async def offer_models(settings: Settings, endpoint: str | None, yes: bool) -> list[str]:
    if endpoint:
        async with connect(endpoint, settings) as client:
            models = [await client.describe(model.name) for model in await client.models()]
    else:
        models = installed_models(settings)
    # An OpenAI-compatible server does not say what a model can do, but its name may.
    models = [model for model in models if model.capabilities or "embed" not in model.name]
    names = {model.name: size(model.size_bytes) for model in models if is_chat_model(model)}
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
